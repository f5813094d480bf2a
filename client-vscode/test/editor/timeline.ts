/** Tests the Timeline. These tests share the editor of budget.test.ts. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";

import { FAILED, workedOn } from "./conversation";
import { eventually } from "./harness/eventually";
import { REPOSITORY, VOCABULARY } from "./harness/places";
import type { Body } from "./harness/suite";
import type { Window } from "./harness/window";

const OWN_AGENT = `
from ctxls import ChatMemory

memory = ChatMemory(window_tokens=8000, conversation="own")
for turn in range(30):
    memory.append({"role": "user", "content": f"Look at aisle {turn}."})
    memory.build()
    memory.append({"role": "assistant", "content": f"Aisle {turn} has tea and rice. " * 40})
memory.close()
`;

async function shows(window: Window, ...expected: string[]): Promise<void> {
  const labels = window.panel("Timeline").locator(".monaco-list-row .label-name");
  await eventually(async () => assert.deepEqual(await labels.allInnerTexts(), expected));
}

async function press(window: Window, name: string): Promise<void> {
  const header = window.panel("Timeline").locator(".pane-header");
  await header.hover();
  await header.getByRole("button", { name }).click();
}

async function showsBothOutputs(window: Window): Promise<void> {
  await window.editorOf("Trimmed").getByText(FAILED.slice(0, 30)).first().waitFor();
  await window.editorOf("Original").getByText("test_zone_7 PASSED").waitFor();
  assert.equal(await window.editorOf("Trimmed").getByText("test_zone_7 PASSED").count(), 0);
  await window.command("View: Close All Editors");
}

export const TIMELINE: Record<string, Body> = {
  "by mouse: the Timeline follows the agent, is filtered, and opens a trim beside its original": async (
    window,
    editor,
  ) => {
    const agent = await workedOn(window, editor, "Click through time");
    await window.expand("Timeline");
    await window.row("Timeline", "Trimmed pytest").click();
    await showsBothOutputs(window);

    agent.compact();
    agent.reply(8000);
    await window.row("Timeline", "Compaction after turn 5").filter({ hasText: "20,000 freed" }).waitFor();

    await press(window, "Filter Timeline by Kind");
    const picker = window.page.locator(".quick-input-widget");
    for (const kind of ["Trims", "Injections"]) {
      await picker.getByText(kind, { exact: true }).click();
    }
    await picker.getByRole("button", { name: "OK" }).click();
    await shows(window, "Compaction after turn 5");

    await press(window, "Search Timeline for a Phrase");
    await window.answer("Search for a phrase", "never said");
    await window.panel("Timeline").getByText("is not in this conversation").waitFor();
    await window.row("Timeline", "Show the whole timeline").click();
    await window.row("Timeline", "Trimmed pytest").waitFor();
    await window.collapse("Timeline");
  },

  "a ChatMemory's slides are marked, and each opens what it compressed": async (window, { root }) => {
    await window.serverReady();
    execFileSync(path.join(REPOSITORY, ".venv/bin/python"), ["-c", OWN_AGENT], {
      cwd: path.join(root, "shop"),
      env: { HOME: path.join(root, "home"), CTXLS_OFFLINE: "1", TIKTOKEN_CACHE_DIR: VOCABULARY },
    });

    await window.budget.getByText("Turn 30 of 30").waitFor();
    await window.budget.getByText(/^slides: \d/).waitFor();
    await window.expand("Timeline");
    await window.panel("Timeline").getByText("Slide at turn").first().click();
    await window.editorOf("Original").getByText("has tea and rice").first().waitFor();
    await window.command("View: Close All Editors");
    await window.collapse("Timeline");
  },

  "by keyboard: a search says when a phrase or a file left the window, and long lists are paged": async (
    window,
    editor,
  ) => {
    const { keyboard } = window.page;
    const agent = await workedOn(window, editor, "Type through time");

    await window.commandByKeys("ctxls: Search Timeline for a Phrase");
    await window.answer("Search for a phrase", "Compiled module 399");
    await window.panel("Timeline").getByText("is in the window").waitFor();
    agent.compact();
    agent.reply(8000);
    await window.panel("Timeline").getByText("left the window after turn 5").waitFor();
    await shows(window, "Left after turn 5", "Entered at turn 4");
    await window
      .panel("Timeline")
      .getByText(/in the result of .*make storefront/)
      .first()
      .waitFor();

    await window.commandByKeys("ctxls: Search Timeline for a File");
    await window.answer("Search for a file", "shop/cart.py");
    await shows(window, "Left after turn 5", "Entered at turn 2");

    await window.commandByKeys("ctxls: Clear Timeline Search and Filter");
    await window.arrowTo("Trimmed pytest");
    await keyboard.press("Enter");
    await showsBothOutputs(window);

    for (let turn = 7; turn <= 120; turn++) {
      agent.reply(8000 + turn);
    }
    await window.opens("Show these kinds of event", () =>
      window.commandByKeys("ctxls: Filter Timeline by Kind"),
    );
    await keyboard.type("Turns");
    await window.page.locator(".quick-input-list .monaco-list-row").nth(1).waitFor({ state: "detached" });
    await keyboard.press("ArrowDown");
    await keyboard.press("Space");
    await keyboard.press("Enter");
    await window.panel("Timeline").getByText("Only: 9 kinds of event").waitFor();
    await window
      .panel("Timeline")
      .getByText(/^Turn \d/)
      .first()
      .waitFor();
    await keyboard.press("Home");
    await window.arrowTo("Turn 120");
    await keyboard.press("End");
    await window.row("Timeline", "Show earlier events").waitFor();
    await keyboard.press("Enter");
    await eventually(async () => {
      await keyboard.press("End");
      assert.equal(await window.row("Timeline", "Turn 1").count(), 1);
    });
    await window.commandByKeys("ctxls: Clear Timeline Search and Filter");
    await window.panel("Timeline").getByText("Only:").waitFor({ state: "hidden" });
    await window.collapse("Timeline");
  },
};
