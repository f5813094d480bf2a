/** Tests agent mode with ctxls's hooks. These tests share the editor of tools.test.ts. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

import { exact } from "../../src/figures";
import type { Editor } from "./harness/editor";
import { eventually } from "./harness/eventually";
import { assertHolds } from "./harness/holds";
import { SUMMARY } from "./harness/model";
import type { Body } from "./harness/suite";
import type { Window } from "./harness/window";
import type { ModelReply } from "./model/exchange";
import { CALLER, RULE } from "./shop";
import { times } from "./sidebar";

const FAILURE = "FAILED tests/test_cart.py::test_total - assert 1099 == 1100";
/** Prints more than 200 KB, with one failure in the middle. */
export const FAILING_TESTS = `n=0
while [ $n -lt 4000 ]; do
  n=$((n + 1))
  echo "tests/test_cart.py::test_shipping_for_zone_$n PASSED"
  [ $n != 2000 ] || echo "${FAILURE}"
done
exit 1
`;

/** Of these tokens, chat's own prompt and tools take about half. */
export const COMPACTING = { "github.copilot.chat.summarizeAgentConversationHistoryThreshold": 40_000 };
/** About 12,000 tokens. */
const BALLAST = "7 ".repeat(6000);

const PACK = { tool: "get_project_context", input: { scope_name: "Cart.total" } };
const SEARCH = { tool: "search_code", input: { query: "tax" } };
const WAIT = "Do not edit any files yet.";
const LIFT = "You can edit files now.";
let turns = 0;

/** Returns the user's prompts as ctxls repeats them, in order. */
function retold(request: string): string[] {
  return [...request.matchAll(/^\[turn[^\]]*\] (.*)/gm)].map(([, prompt = ""]) => prompt.trim());
}

/** Runs one turn: the model makes `calls`, then ends with `last`. Returns all that each request held. */
async function turn(
  window: Window,
  { model }: Editor,
  prompt: string | (() => Promise<void>),
  calls: ModelReply[] = [],
  last: Partial<{ text: string; promptTokens: number }> = {},
): Promise<{ first: string; last: string; result: string }> {
  const start = model.requests.length;
  const end = `End of turn ${++turns}.`;
  model.script(...calls, { ...last, text: `${last.text ?? ""} ${end}` });
  await (typeof prompt === "string" ? window.askChat(prompt) : prompt());
  await window.chatReply(end);
  const held = model.requests.slice(start).map(({ text, toolResults }) => [text, ...toolResults].join("\n"));
  return {
    first: held[0] ?? "",
    last: held.at(-1) ?? "",
    result: model.requests.at(-1)?.toolResults.at(-1) ?? "",
  };
}

/** Waits until chat has saved the turn that cost this much, and the panel shows it. */
async function reported(window: Window, tokens: number): Promise<void> {
  await window.budget.locator(".total").getByText(exact(tokens), { exact: true }).waitFor();
}

/** Fills the window, so that the turn after these has to wait for a compaction. */
async function overflow(window: Window, editor: Editor): Promise<void> {
  await turn(window, editor, "Go on.", [], { text: BALLAST });
  await turn(window, editor, "Go on.", [], { text: BALLAST });
}

/**
 * A browser saves a chat every five seconds, and the desktop only every sixty. With a file in place of their folder,
 * the saves fail, and VS Code makes up for them later.
 */
async function withSavedChatsHidden({ codeServer }: Editor, body: () => Promise<void>): Promise<void> {
  const [workspace = ""] = readdirSync(codeServer.workspaceStorage);
  const folder = path.join(codeServer.workspaceStorage, workspace, "chatSessions");
  await eventually(() => renameSync(folder, `${folder}.hidden`));
  writeFileSync(folder, "");
  try {
    await body();
  } finally {
    rmSync(folder);
    renameSync(`${folder}.hidden`, folder);
  }
}

export const ATTACHED: Record<string, Body> = {
  "a rule is back after a compaction, with its later lifting, the newest request and what was lost": async (
    window,
    editor,
  ) => {
    await window.serverReady();
    await window.openChat();
    const first = `Add discounts. ${RULE} ${WAIT}`;
    const opening = await turn(window, editor, first, [PACK], { promptTokens: 23_456 });
    assertHolds(opening.result, CALLER);
    await window.row("Task", RULE).waitFor();
    await reported(window, 23_456);
    await eventually(async () => assert.ok((await window.figure("tools")) > 0));
    assert.ok((await window.figure("system")) > 20_000);

    const unchanged = await turn(window, editor, LIFT, [PACK], { promptTokens: 28_000 });
    assertHolds(unchanged.result, "You already have");
    assert.equal(times(unchanged.last, RULE), times(opening.last, RULE));
    await reported(window, 28_000);
    assert.ok((await window.figure("unattributed")) > 3000);

    await overflow(window, editor);
    // The first call throws, and VS Code drops what the hook added to it.
    const missing = {
      tool: "read_file",
      input: { filePath: `${editor.root}/company/shop/no.py`, startLine: 1, endLine: 2 },
    };
    const after = await turn(window, editor, "Finish it.", [missing, PACK]);

    assertHolds(after.first, SUMMARY);
    assertHolds(after.result, CALLER, RULE, "You no longer hold this code");
    assert.deepEqual(retold(after.last), [first, LIFT, "Go on.", "Go on.", "Finish it."]);
    assert.match(after.result, /current request.*Finish it\./);
    assert.doesNotMatch(after.result, /binding/);
    assert.equal(times(after.last, RULE), 1);
  },

  "without ctxls the same compaction loses the rule, and the hooks are silent": async (window, editor) => {
    const { launcher } = editor.codeServer;
    await window.serverReady();
    await window.openChat();
    renameSync(launcher, `${launcher}.gone`);

    await turn(window, editor, `Add discounts. ${RULE}`);
    await overflow(window, editor);
    const { last } = await turn(window, editor, "Finish it.", [SEARCH]);

    assertHolds(last, SUMMARY);
    assert.ok(!last.includes(RULE));
    assert.doesNotMatch(await window.page.locator(".interactive-list").innerText(), /hook/i);
    renameSync(`${launcher}.gone`, launcher);
  },

  "the rule is back after compactions of which no hook tells": async (window, editor) => {
    await window.serverReady();
    await window.openChat();
    await turn(window, editor, `Add discounts. ${RULE}`, [SEARCH]);

    await window.askChat("/compact ");
    await window.chatReply("Compacted conversation");
    await window.budget.getByText("Compacted since").waitFor();
    const manual = await turn(window, editor, "Look at the tax.", [], { promptTokens: 120_000 });
    assertHolds(manual.first, SUMMARY, RULE);

    // At that size VS Code summarises in the background, and uses the summary for a later request.
    await turn(window, editor, "Now the receipt.", [], { promptTokens: 121_000 });
    await eventually(() => assert.equal(editor.model.summaries, 2));
    const applied = await turn(window, editor, "Show me the plan.", [], { promptTokens: 22_222 });
    assert.ok(!applied.first.includes(RULE));
    await reported(window, 22_222);
    assertHolds((await turn(window, editor, "Go on.")).first, RULE);
  },

  "a prompt straight after /compact, and its Retry, carry the earlier prompts before chat has saved anything":
    async (window, editor) => {
      await window.serverReady();
      await window.openChat();
      await turn(window, editor, WAIT);
      await turn(window, editor, LIFT);

      await withSavedChatsHidden(editor, async () => {
        await window.askChat("/compact ");
        await window.chatReply("Compacted conversation");
        const sent = await turn(window, editor, "Fix the total.");
        const retried = await turn(window, editor, () => window.retryChat());
        for (const { first } of [sent, retried]) {
          assertHolds(first, SUMMARY, "Fix the total.");
          assert.deepEqual(retold(first).slice(0, 2), [WAIT, LIFT]);
          assert.equal(times(first, LIFT), 1);
        }
      });
    },

  "an edited prompt is no compaction, and leaves the record, which a typed answer joins": async (
    window,
    editor,
  ) => {
    const [mistake, answer] = ["Never write tests.", "Keep them in the cart."];
    const questions = [{ header: "Store", question: "Where do discounts live?" }];
    await window.serverReady();
    await window.openChat();
    const opening = turn(window, editor, "Add discounts.", [
      { tool: "vscode_askQuestions", input: { questions } },
    ]);
    await window.answerChat(answer);
    await opening;
    await window.addConstraint(RULE);
    assertHolds((await turn(window, editor, mistake)).first, RULE);
    await window.row("Task", mistake).waitFor();

    const edit = () => window.editChat(mistake, "Start with the receipt.");
    await turn(window, editor, edit, [], { promptTokens: 24_680 });
    await reported(window, 24_680);
    const next = await turn(window, editor, "Look at the tax.");
    assertHolds(next.first, RULE);
    assert.doesNotMatch(next.first, /history was compacted|Never write tests/);
    await window.row("Task", mistake).waitFor({ state: "detached" });
    assert.equal(await window.budget.getByText(/compactions: |Compacted since/).count(), 0);

    await window.askChat("/compact ");
    await window.chatReply("Compacted conversation");
    const { first } = await turn(window, editor, "Finish it.");
    assert.deepEqual(retold(first).slice(0, 4), [
      "Add discounts.",
      answer,
      "Start with the receipt.",
      "Look at the tax.",
    ]);
  },

  "a sub-agent gets the rule and stands apart, the to-do list fills the task, and a new chat shares nothing":
    async (window, editor) => {
      const errand = "Never touch the tax table.";
      const todoList = [
        { id: 1, title: "Read the cart", status: "completed" },
        { id: 2, title: "Apply the discount", status: "in-progress" },
      ];
      await window.serverReady();
      await window.openChat();

      const parent = await turn(window, editor, `Add discounts. ${RULE}`, [
        { tool: "manage_todo_list", input: { todoList } },
        {
          tool: "runSubagent",
          input: { prompt: `Study the cart. ${errand}`, description: "Study the cart" },
        },
        PACK,
        { text: "It adds tax last." },
        PACK,
      ]);

      const subAgent = await editor.model.request(3);
      assertHolds(subAgent.text, errand, RULE);
      assert.doesNotMatch(subAgent.text, /constraints, binding/);
      assertHolds(subAgent.toolResults[0], CALLER);
      assertHolds(parent.result, CALLER);
      await window.row("Task", "Apply the discount").filter({ hasText: "current" }).waitFor();
      assert.equal(await window.row("Task", errand).count(), 0);

      await window.openChat();
      const other = await turn(window, editor, "Explain the cart.", [PACK]);
      assertHolds(other.result, CALLER);
      assert.ok(!other.last.includes(RULE));
      await window.row("Task", RULE).waitFor({ state: "detached" });
    },

  "the agent is taught ctxls run, whose reference it can open": async (window, editor) => {
    await window.serverReady();
    await window.openChat();
    const input = {
      command: "ctxls run -- sh test.sh",
      explanation: "Runs the tests",
      goal: "Test",
      mode: "sync",
    };

    const running = turn(window, editor, "Run the tests.", [{ tool: "run_in_terminal", input }]);
    await window.page
      .getByRole("button", { name: /^Allow/ })
      .first()
      .click();
    const { first, result } = await running;

    assertHolds(first, "`ctxls run -- COMMAND`");
    assertHolds(result, FAILURE);
    assert.ok(result.length < 8192, `${result.length} characters`);
    const ref = /ref:[0-9a-f]+/.exec(result)?.[0];
    const page = await turn(window, editor, "Show more.", [
      { tool: "read_ref", input: { ref, offset: 1500 } },
    ]);
    assertHolds(page.result, "test_shipping_for_zone_1500 PASSED");
  },
};

/** Runs a ctxls whose state is apart from the extension's. */
function ownCtxls({ root, codeServer: { environments } }: Editor, ...args: string[]): string {
  const python = path.join(environments, readdirSync(environments)[0] ?? "", "bin/python");
  const env = { HOME: `${root}/home`, CTXLS_HOME: `${root}/other-state` };
  const options = { cwd: root, env, encoding: "utf8", stdio: "pipe" } as const;
  return execFileSync(python, ["-m", "ctxls", ...args, "--root", `${root}/company/shop`], options);
}

/** Run this before the window opens: VS Code's watcher can miss files that are written just after. */
export function setUp(editor: Editor): void {
  ownCtxls(editor, "setup", "vscode");
}

/** These tests need a window of their own, opened after `setUp`. */
export const SET_UP: Record<string, Body> = {
  "ctxls setup does as much without the extension's hooks and tools": async (window, editor) => {
    const pack = { ...PACK, tool: `mcp_ctxls_${PACK.tool}` };
    await window.serverReady();
    await window.openChat();
    rmSync(editor.codeServer.launcher);

    // VS Code starts the MCP server in its own time.
    await eventually(async () => {
      const { first } = await turn(window, editor, "Are you there?");
      assertHolds(first, "other-state/bin/ctxls run -- COMMAND");
      assert.ok(editor.model.requests.at(-1)?.tools.includes(pack.tool));
      assertHolds(ownCtxls(editor, "budget", "--json"), '"vscode:');
    });
    assertHolds((await turn(window, editor, `Add discounts. ${RULE}`, [pack])).result, CALLER);
    assertHolds((await turn(window, editor, "Look again.", [pack])).result, "You already have");
    await overflow(window, editor);
    const after = await turn(window, editor, "Finish it.", [pack]);
    assert.ok(!after.first.includes(RULE));
    assertHolds(after.result, CALLER, RULE);
  },
};
