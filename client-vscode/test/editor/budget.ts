/** Tests the Budget and Budget Items panels, and the status bar. These tests share the editor of budget.test.ts. */

import assert from "node:assert/strict";

import { HOSTILE, workedOn } from "./conversation";
import { eventually } from "./harness/eventually";
import { assertHolds } from "./harness/holds";
import { Hooked } from "./harness/hooked";
import type { Body } from "./harness/suite";
import type { Window } from "./harness/window";
import { IN_TOTAL } from "./shop";

const ITEMS = "Budget Items";

async function sum(window: Window, ...parts: string[]): Promise<number> {
  const figures = await Promise.all(parts.map((part) => window.figure(part)));
  return figures.reduce((total, figure) => total + figure);
}

function item(window: Window, text: string | RegExp) {
  return window.panel(ITEMS).getByRole("treeitem").filter({ hasText: text }).first();
}

export const BUDGET: Record<string, Body> = {
  "with no conversation, the budget counts what is sent against the window that the user gives": async (
    window,
  ) => {
    await window.serverReady();
    await window.budget.getByText("Nothing has been sent yet.").waitFor();
    await window.budget.getByRole("button", { name: "Choose model" }).click();
    await window.pick("Type a window size…");
    await window.answer("Context window", "200k");
    await window.budget.getByText("of 140,000 tokens").waitFor();
    await window.statusBar.getByText("0% of 140k").waitFor();

    await window.goTo("cart.py", IN_TOTAL);
    await window.copyPack("Cart.total");
    await window.budget.getByRole("button", { name: "Sent", exact: true }).click();
    await eventually(async () => {
      const sent = `${await window.figure("sent")} · Cart.total`;
      assertHolds(await item(window, "Cart.total").innerText(), sent, "clipboard");
    });

    await window.resetBudget();
    await window.panel(ITEMS).getByText("The largest items").waitFor();
    await window.collapse(ITEMS);
    await window.command("View: Close All Editors");
  },

  "by mouse: zones and layers add up to the reported total, and each item opens what it names": async (
    window,
    editor,
  ) => {
    const agent = await workedOn(window, editor, "Use the mouse");
    await window.statusBar.getByText(/~\d+% of ~/).waitFor();
    agent.stop();
    await window.budget.getByText("20% · reported", { exact: true }).waitFor();
    await window.statusBar.getByText("20% of 140k").waitFor();
    assert.equal(await sum(window, "system", "requirements", "tools", "history", "unattributed"), 28_000);
    await window.budget.getByRole("button", { name: "By layer" }).click();
    assert.equal(await sum(window, "fixed", "active", "archive", "tools_ref", "unattributed"), 28_000);
    await window.budget.getByRole("button", { name: "By zone" }).click();
    assert.ok((await window.figure("saved")) > 3000);
    assertHolds(await window.budget.locator("[data-part=saved]").innerText(), "estimated", "~");
    await window.budget.getByRole("slider").hover({ position: { x: 2, y: 20 } });
    await window.budget.getByText("Turn 1 of 5: 20,000").waitFor();

    await window.budget.getByRole("button", { name: "Waste" }).click();
    await item(window, "read 2 times").waitFor();
    await window.divideSidebar([250, 330, 0]);
    await item(window, "read 2 times").click();
    await window.editorOf("shop/cart.py").waitFor();
    await item(window, "make storefront").click();
    await window.editorOf("ctxls-output:").getByText("compiled module 7 of").waitFor();
    await item(window, "pytest -v").click();
    await window.editorOf("ctxls-output:").getByText("test_zone_7 PASSED").waitFor();
    await window.command("View: Close All Editors");
    await window.collapse(ITEMS);
  },

  "by keyboard: the chart is read turn by turn, and the waste is opened": async (window, editor) => {
    const { keyboard } = window.page;
    const agent = await workedOn(window, editor, "Use the keys");
    agent.compact();
    agent.reply(9000);
    agent.call(9500, "Bash", { command: "make again" }, "warning: slow rule\n".repeat(900));
    agent.reply(15_000);
    await window.budget.getByText("compactions: 1").waitFor();
    await window.budget.getByText("Turn 8 of 8").waitFor();

    await window.commandByKeys("Focus on Budget View");
    await window.tabTo("By layer");
    await keyboard.press("Enter");
    await window.budget.locator("[data-part=archive]").waitFor();
    await keyboard.press("Shift+Tab");
    await keyboard.press("Space");
    await window.budget.locator("[data-part=history]").waitFor();
    await window.tabTo("Tokens by turn");
    await keyboard.press("PageUp");
    await window.budget.getByText("Turn 5 of 8: 28,000, then a compaction").waitFor();
    agent.reply(16_000);
    await window.budget.getByText("Turn 5 of 9").waitFor();
    await keyboard.press("ArrowRight");
    await window.budget.getByText("Turn 6 of 9: 9,000").waitFor();

    await window.tabTo("Waste");
    await keyboard.press("Enter");
    await window.arrowTo("make again");
    await keyboard.press("Enter");
    await window.editorOf("ctxls-output:").getByText("slow rule").first().waitFor();
    await window.command("View: Close All Editors");
    await window.collapse(ITEMS);
  },

  "the picker holds a conversation or a sub-agent, and then follows the active one again": async (
    window,
    editor,
  ) => {
    const first = await workedOn(window, editor, "Held one");
    first.fire("SubagentStart", { agent_id: "scout", agent_type: "Explore" });
    const second = new Hooked(editor);
    second.prompt("Busy one");
    await window.budget.getByText("has recorded no usage yet").waitFor();
    second.reply(33_000);
    await window.budget.getByRole("button", { name: "Busy one" }).click();
    await window.pickByKeys("Claude Code sub-agent");
    await window.budget.getByRole("button", { name: "Claude Code sub-agent" }).click();
    await window.pickByKeys("Held one");
    await window.panel("Budget").getByText("not following").waitFor();

    second.prompt();
    second.reply(34_000);
    first.reply(29_000);
    await window.budget.locator(".total", { hasText: "29,000" }).waitFor();

    await window.opens("Show which conversation?", () => window.commandByKeys("ctxls: Show Conversation"));
    await window.pickByKeys("The active conversation");
    await window.budget.locator(".total", { hasText: "34,000" }).waitFor();
  },

  "each compaction is warned of once, and the setting applies at once": async (window, editor) => {
    const warning = window.notification("Claude Code will soon compact");
    const agent = await workedOn(window, editor, "Fill up");
    agent.stop();
    agent.reply(160_000);
    await window.budget.getByText("over the ceiling").waitFor();
    assert.equal(await warning.count(), 0);

    editor.codeServer.setMachineSettings({ "ctxls.compactionWarning": 85 });
    await warning.filter({ hasText: "160,000" }).waitFor();
    await window.clearNotifications();
    agent.reply(163_000);
    await window.statusBar.getByText("116% of 140k, compacts soon").waitFor();
    assert.equal(await warning.count(), 0);

    agent.compact();
    agent.reply(162_000);
    await warning.filter({ hasText: "162,000" }).waitFor();
    editor.codeServer.setMachineSettings({ "ctxls.compactionWarning": 0 });
    await window.statusBar.getByText("compacts soon").waitFor({ state: "detached" });
    await window.clearNotifications();
  },

  "markup in a prompt, a command or its output stays text, and the webview can load nothing": async (
    window,
    editor,
  ) => {
    await window.serverReady();
    const agent = new Hooked(editor);
    agent.prompt(HOSTILE);
    agent.shell(9000, `echo '${HOSTILE}'`, `${HOSTILE}\n`.repeat(900));
    agent.reply(10_000);

    await window.budget.getByRole("button", { name: HOSTILE }).click();
    await window.page.locator(".quick-input-list").getByText("(bug) **[a]").waitFor();
    assert.equal(await window.page.locator(".quick-input-list .codicon-bug").count(), 0);
    await window.page.keyboard.press("Escape");
    await window.expand(ITEMS);
    await window.expand("Timeline");
    await item(window, `echo '${HOSTILE}`).waitFor();
    await window.panel("Timeline").getByText("Trimmed echo").click();
    await window.editorOf("Original").getByText("<img").first().waitFor();
    await window.command("ctxls: Search Timeline for a Phrase");
    await window.answer("Search for a phrase", HOSTILE);
    await window.panel("Timeline").getByText(`“${HOSTILE}” is in the window.`).waitFor();

    assert.equal(
      await window.page.locator('.pane :is(.codicon-bug, img, [data-href*="showLog"]):visible').count(),
      0,
    );
    assert.equal(await window.budget.locator("img, a").count(), 0);
    const refused = await window.budget.locator("body").evaluate(
      (body) =>
        new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          body.appendChild(Object.assign(new Image(), { src: "data:image/png," })).remove();
        }),
    );
    assert.equal(refused, "img-src");
    await window.command("ctxls: Clear Timeline Search and Filter");
    await window.row("Timeline", "Trimmed echo").waitFor();
    await window.panel("Timeline").getByText("is in the window").waitFor({ state: "hidden" });
    await window.command("View: Close All Editors");
    await window.collapse(ITEMS);
    await window.collapse("Timeline");
  },
};
