/** Takes docs/images/sidebar.png: `npm run screenshot`. */

import path from "node:path";

import { EXTENSION } from "./harness/places";
import { editorSuite } from "./harness/suite";
import { EDIT, IN_TOTAL, RULE, SHOP } from "./shop";

const REPLY = "I have Cart.total with its caller and its test, and will keep to your two constraints.";

editorSuite(
  "screenshot",
  {
    folders: { shop: SHOP },
    chat: true,
    settings: { "workbench.colorTheme": "Dark Modern", "editor.fontSize": 15 },
    screen: { viewport: { width: 1440, height: 1080 }, deviceScaleFactor: 1.5 },
  },
  {
    "the sidebar after a pack is sent": async (window, { model }) => {
      await window.serverReady();
      await window.openChat();
      await window.command("ctxls: Set Goal");
      await window.answer("Goal", "Add discounts to the cart");
      for (const step of ["Write the failing test", "Apply the discount", "Show it on the receipt"]) {
        await window.addStep(step);
      }
      await window.row("Task", "Write the failing test").getByRole("checkbox").click();
      await window.addConstraint(RULE);
      await window.addConstraint("Don't change the public API.");
      await window.goTo("cart.py", IN_TOTAL);
      await window.addLine(EDIT);
      await window.row("Context", "charge_customer").waitFor();
      model.script({ text: REPLY });

      await window.page.keyboard.press("Control+Alt+J");

      await window.chatReply(REPLY);
      await window.budget.locator(".items li").waitFor();
      await window.page.screenshot({ path: path.join(EXTENSION, "../docs/images/sidebar.png") });
    },
  },
);
