/** Tests agent mode calling ctxls by itself, and with its hooks. The folder is not its repository's top level. */

import assert from "node:assert/strict";

import { exact } from "../../src/figures";
import { ATTACHED, COMPACTING, FAILING_TESTS, SET_UP, setUp } from "./attached";
import type { Scene } from "./harness/editor";
import { assertHolds } from "./harness/holds";
import { PROMPT_TOKENS } from "./harness/model";
import { editorSuite } from "./harness/suite";
import { CALLER, EDIT, RULE, SHOP } from "./shop";
import { startEditing } from "./sidebar";

/** This module is several times what chat shows a model inline. */
const LONG_MODULE = Array.from(
  { length: 300 },
  (_, n) => `def shipping_for_zone_${n}(weight):\n    return weight * ${n} + ${n * 7}\n`,
).join("\n\n");

const SCENE: Scene = {
  folders: { "company/shop": { ...SHOP, "test.sh": FAILING_TESTS, "shop/shipping.py": LONG_MODULE } },
  chat: true,
  settings: COMPACTING,
};

editorSuite("tools", SCENE, {
  "agent mode gets packs, corrects a wrong scope and updates the task": async (window, { model }) => {
    await startEditing(window);
    model.script(
      { tool: "get_project_context", input: { scope_name: "Cart.totl" } },
      { tool: "get_project_context", input: { mode: "scoped", scope_name: "Cart.total" } },
      { tool: "get_project_context", input: { mode: "full", scope_name: "shop/shipping.py" } },
      { tool: "update_task", input: { task: "Add discounts", current_step: "Write the failing test" } },
      { tool: "search_code", input: { query: "where is the customer charged" } },
    );

    await window.askChat("Add discounts to the cart.");

    assertHolds((await model.request(0)).text, RULE);
    const [mistake, scoped, full = "", task, hits] = (await model.request(5)).toolResults;
    assertHolds(mistake, "Cart.totl", "Cart.total");
    assertHolds(scoped, EDIT, CALLER);
    assertHolds(full, "shop/shipping.py", "shipping_for_zone_0", "more definitions");
    assert.ok(full.length <= 8192, `${full.length} characters`);
    assertHolds(task, "Write the failing test");
    assertHolds(hits, "shop/checkout.py", "charge_customer");
    await window.row("Task", "Add discounts").waitFor();
    await window.row("Task", "Write the failing test").waitFor();
    await window.budget.getByText(exact(PROMPT_TOKENS), { exact: true }).first().waitFor();
  },

  ...ATTACHED,
});

editorSuite("tools from set-up", { ...SCENE, before: setUp }, SET_UP);
