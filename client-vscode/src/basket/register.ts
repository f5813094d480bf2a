/** Wires the Context panel to the basket, the cursor's pack and what the agent holds. */

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import { registerPackCommands } from "../packs/commands";
import { Delivery } from "../packs/delivery";
import { registerLenses } from "../packs/lenses";
import { drawContext } from "../panels/context";
import { Tree } from "../panels/tree";
import type { Server } from "../server/server";
import { dropInto, registerAdding } from "./addCommands";
import { Baskets } from "./baskets";
import { registerBasketCommands } from "./commands";
import { registerHeldCommands } from "./heldItems";
import { offerProblems } from "./problems";

export function registerContext(
  server: Server,
  focus: Focus,
  memory: vscode.Memento,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const delivery = new Delivery(server, log);
  const baskets = new Baskets(server, memory);
  const tree = new Tree("ctxls.context", { dragAndDropController: dropInto(baskets) });
  return vscode.Disposable.from(
    delivery,
    baskets,
    tree,
    drawContext(tree, focus, baskets),
    registerPackCommands(server, focus, delivery),
    registerAdding(server, focus, baskets),
    registerBasketCommands(server, focus, baskets, delivery, tree),
    registerHeldCommands(server, focus, delivery),
    offerProblems(),
    registerLenses(server, delivery),
  );
}
