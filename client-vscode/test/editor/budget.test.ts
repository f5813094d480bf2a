/** Tests the Budget panels, the status bar and the Timeline, in one window. */

import { BUDGET } from "./budget";
import { editorSuite } from "./harness/suite";
import { HOSTS } from "./hosts";
import { SHOP } from "./shop";
import { TIMELINE } from "./timeline";

editorSuite("conversations", { folders: { shop: SHOP } }, { ...BUDGET, ...TIMELINE, ...HOSTS });
