/** Tests the Task panel. These tests share the editor of panels.test.ts. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";

import { assertHolds } from "./harness/holds";
import { Hooked } from "./harness/hooked";
import type { Body } from "./harness/suite";
import { IN_TOTAL, RULE, SHOP } from "./shop";
import { inOrder, press, shows, walkTo } from "./sidebar";

export const DRAFT_TASK: Record<string, Body> = {
  "the mouse edits the task that packs carry": async (window, { root }) => {
    const row = (label: string) => window.row("Task", label);
    await window.serverReady();
    await window.panel("Task").getByRole("button", { name: "Set Goal" }).click();
    await window.answer("Goal", "Add discounts");
    for (const step of ["Write the test", "Tell the team", "Apply the discount"]) {
      await window.addStep(step);
    }
    await press(row("Write the test"), "Start Step");
    await shows(row("Write the test"), "current");
    await row("Tell the team").dragTo(row("Apply the discount"));
    await inOrder(window, "Task", ["Write the test", "Apply the discount", "Tell the team"]);
    await row("Write the test").getByRole("checkbox").click();
    await shows(row("Apply the discount"), "current");

    await window.addConstraint("Use floats.");
    await press(row("Use floats."), "Edit Step or Constraint");
    await window.answer("Edit the constraint", RULE);
    await press(row(RULE), "Make Constraint Project-Wide");
    await shows(row(RULE), "project");
    await press(row(RULE), "Remove from Task");
    await row(RULE).waitFor({ state: "detached" });
    await window.notification("Removed").getByRole("button", { name: "Undo" }).click();
    await shows(row(RULE), "project");

    await window.goTo("cart.py", IN_TOTAL);
    const pack = await window.copyPack("Cart.total");
    assertHolds(pack, "Add discounts", "Apply the discount", RULE);
    assert.doesNotMatch(pack, /Use floats/);

    await window.goTo("tax.py", "return round");
    await window.opens("What is the note about?", () => row("Notes").click());
    await window.pick("The code at the cursor");
    await window.answer("Add a note", "Tax comes last");
    await press(row("Tax comes last"), "Pin Note");
    await shows(row("Tax comes last"), "pinned");
    writeFileSync(path.join(root, "shop/shop/tax.py"), SHOP["shop/tax.py"].replace("round(", "round(0 + "));
    await shows(row("Tax comes last"), "stale");
    await press(row("Tax comes last"), "Remove Note");
    await row("Tax comes last").waitFor({ state: "detached" });

    await window.command("ctxls: End Task");
    await window.page.getByRole("dialog").getByRole("button", { name: "End Task" }).click();
    await row("Set a goal…").waitFor();
    await press(row(RULE), "Remove from Task");
    await window.panel("Task").getByRole("button", { name: "Set Goal" }).waitFor();
    await window.clearNotifications();
  },
};

export const AGENT_TASK: Record<string, Body> = {
  "the keyboard alone edits an agent's task, which the agent is then told": async (window, editor) => {
    const { keyboard } = window.page;
    const row = (label: string) => window.row("Task", label);
    const lines = window.panel("Task").getByRole("treeitem");
    const [mistake, added] = ["Never mind the typo.", "Keep the receipts short."];
    const agent = new Hooked(editor);
    await window.serverReady();
    agent.prompt("Add coupons.\nrule: Never round a coupon.");
    await row("Never round a coupon.").waitFor();
    await shows(lines, /Prompt 1 · told \d/);
    for (const step of ["Read", "Write", "Check"]) {
      await window.commandByKeys("ctxls: Add Step");
      await window.answer("Add a step", step);
    }

    await walkTo(window, "Task", "Check");
    await keyboard.press("Alt+ArrowUp");
    await inOrder(window, "Task", ["Read", "Check", "Write"]);
    await keyboard.press("Alt+ArrowUp");
    await inOrder(window, "Task", ["Check", "Read", "Write"]);
    await keyboard.press("Alt+ArrowDown");
    await inOrder(window, "Task", ["Read", "Check", "Write"]);
    await keyboard.press("Delete");
    await row("Check").waitFor({ state: "detached" });
    await keyboard.press("Control+Z");
    await inOrder(window, "Task", ["Read", "Check", "Write"]);
    await walkTo(window, "Task", "Read");
    await keyboard.press("Space");
    await shows(row("Steps"), "1 of 3 done");
    await walkTo(window, "Task", "Phase");
    await window.opens("Phase", () => keyboard.press("Enter"));
    await window.pickByKeys("execute");
    await shows(row("Phase"), "execute");
    await window.commandByKeys("ctxls: Add Decision");
    await window.answer("Record a decision", "Coupons are codes");
    await window.commandByKeys("ctxls: Add Rejected Approach");
    await window.answer("Record a rejected approach", "Paper vouchers");
    await window.answer("Why was it rejected?", "They get lost");
    await window.commandByKeys("ctxls: Add Constraint");
    await window.answer("Add a constraint", mistake);
    await walkTo(window, "Task", mistake);
    await keyboard.press("F2");
    await window.answer("Edit the constraint", added);
    await row(added).waitFor();
    await shows(lines, "This panel · not told yet");

    const told = agent.prompt();
    assertHolds(told, added, "Coupons are codes", "Paper vouchers");
    assert.ok(!told.includes(mistake));
    await shows(lines, /This panel · told \d/);
    await window.clearNotifications();
  },

  "a suggestion stands apart and binds nobody, until one click confirms or withdraws it": async (
    window,
    editor,
  ) => {
    const row = (label: string) => window.row("Task", label);
    const [kept, withdrawn, edited] = [
      "Never round a refund.",
      "Never email a customer.",
      "Always log a refund.",
    ];
    const agent = new Hooked(editor);
    const pack = () => agent.ctxls("context", "scoped", "add_tax", "--conversation", `claude:${agent.id}`);
    await window.serverReady();
    await window.collapse("Context");
    agent.prompt(`Add returns. ${kept} ${withdrawn} ${edited}`);
    await shows(row("Suggestions"), "3, not binding");
    await shows(row("Constraints"), "add…");
    await shows(row(kept), "Prompt 1");
    assert.ok(!pack().includes(kept));

    await press(row(kept), "Confirm Suggestion");
    await shows(row("Constraints"), /Constraints\s*1$/);
    await press(row(withdrawn), "Withdraw Suggestion");
    await window.notification("Withdrew").getByRole("button", { name: "Add as Constraint" }).waitFor();
    await window.clearNotifications();
    await inOrder(window, "Task", ["Constraints", kept, "Suggestions", edited]);
    await window.opens("Edit the suggestion", () => press(row(edited), "Edit Step or Constraint"));
    await window.answer("Edit the suggestion", "Log every refund.");
    await row("Suggestions").waitFor({ state: "detached" });

    assertHolds(pack(), kept, "Log every refund.");
    const [binding, lifted] = agent.prompt().split("No longer in force:");
    assertHolds(binding, "binding", kept, "Log every refund.");
    assertHolds(lifted, withdrawn);
    await window.expand("Context");
  },

  "what the user is typing survives the agent's edits, and stays with its conversation": async (
    window,
    editor,
  ) => {
    const { keyboard } = window.page;
    const [first, second] = [new Hooked(editor), new Hooked(editor)];
    const editTask = (...edit: string[]) =>
      first.ctxls("task", ...edit, "--conversation", `claude:${first.id}`);
    await window.serverReady();
    first.prompt("Add refunds.");
    editTask("start", "Draft");
    await window.opens("Edit the step", () => press(window.row("Task", "Draft"), "Edit Step or Constraint"));
    await keyboard.press("End");
    await keyboard.type(" the refund");
    editTask("rename", "Draft", "Sketch");
    await window.row("Task", "Sketch").waitFor();
    await keyboard.type(" form\n");
    await inOrder(window, "Task", ["Sketch", "Draft the refund form"]);

    await window.opens("Add a constraint", () => window.taskButton("Add Constraint"));
    await keyboard.type("Refund only ");
    second.prompt("Fix the footer. Never use tables.");
    await window.row("Task", "Never use tables.").waitFor();
    await keyboard.type("paid orders.\n");
    await window.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await window.command("ctxls: Add Decision");
    await window.answer("Record a decision", "Use a grid");
    await window.row("Task", "Use a grid").waitFor();

    assert.ok(!second.prompt().includes("Refund only"));
    assertHolds(first.prompt(), "Refund only paid orders.");
  },
};
