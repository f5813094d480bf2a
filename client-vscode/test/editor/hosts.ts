/** Tests setting up, pausing and following another agent. These tests share the editor of budget.test.ts. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";

import { TEST_RUN, workedOn } from "./conversation";
import { withClaude } from "./harness/claude";
import { assertHolds } from "./harness/holds";
import type { Body } from "./harness/suite";
import type { Window } from "./harness/window";
import { RULE } from "./shop";

async function propose(window: Window, change: string): Promise<void> {
  await window.opens("Make this change", async () => {
    await window.opens("Claude Code", async () => {
      await window.opens("Which agent?", () => window.command("ctxls: Set Up Another Agent"));
      await window.pick("Claude Code");
    });
    await window.pick(change);
    await window.editorOf("ctxls-setup:").getByText("@@").first().waitFor();
  });
}

export const HOSTS: Record<string, Body> = {
  "a pause from the status bar leaves the agent's output alone until ctxls is resumed": async (
    window,
    editor,
  ) => {
    const agent = await workedOn(window, editor, "Take a break");

    await window.statusBar.click();
    await window.pick("Pause ctxls");
    await window.hooksStatus.getByText("ctxls paused").waitFor();
    assert.equal(agent.shell(30_000, "pytest -v", TEST_RUN), TEST_RUN);

    await window.hooksStatus.getByRole("button").press("Enter");
    await window.hooksStatus.waitFor({ state: "hidden" });
    assert.ok(agent.shell(36_000, "pytest -v", TEST_RUN).length < TEST_RUN.length / 4);
  },

  "a failing hook shows in the status bar until it works again": async (window, { root, codeServer }) => {
    const hook = (input: string) => execFileSync(codeServer.launcher, ["hook", "vscode"], { input, env: {} });
    await window.serverReady();

    hook("{");
    await window.hooksStatus.getByText("ctxls hook failed").click();
    await window.notification("vscode (read)").waitFor();

    hook(JSON.stringify({ hook_event_name: "Stop", session_id: "1", cwd: path.join(root, "shop") }));
    await window.hooksStatus.waitFor({ state: "hidden" });
  },

  "the real Claude Code is set up once the change has been seen; its budget moves and its compaction appears":
    async (window, editor) => {
      const servers = path.join(editor.root, "home/.claude.json");
      const total = (figure: string) => window.budget.locator(".total", { hasText: figure }).waitFor();
      await window.serverReady();
      await propose(window, "Set up for all my projects");
      await window.pick("Cancel");
      // Closing the diff moves the focus, which would dismiss the palette.
      await window.editorOf("ctxls-setup:").waitFor({ state: "detached" });
      await propose(window, "Set up for all my projects");
      assert.ok(!existsSync(servers));
      await window.pick("Apply");
      await window.notification("Claude Code is set up.").waitFor();
      assertHolds(readFileSync(servers, "utf8"), "bin/ctxls");
      await window.expand("Timeline");

      await withClaude(editor, async (ask) => {
        await ask(`Tidy the shop. ${RULE}`, 31_000);
        await window.budget.getByRole("button", { name: "Claude Code · Tidy the shop" }).waitFor();
        await total("31,000");
        await ask("Go on.", 40_000, 45_000);
        await total("45,000");

        const requests = await ask("Finish it.", 50_000, 90_000, 26_000);

        assertHolds(requests.at(-1), "The user and the assistant worked on a shop.", RULE);
        await total("26,000");
        await window.budget.getByText("compactions: 1").waitFor();
        await window.row("Timeline", "Compaction after turn 5").filter({ hasText: "64,000 freed" }).waitFor();
      });

      await propose(window, "Remove from all my projects");
      await window.pick("Apply");
      await window.notification("ctxls is removed from Claude Code.").waitFor();
      assert.doesNotMatch(readFileSync(servers, "utf8"), /bin\/ctxls/);
      await window.collapse("Timeline");
    },
};
