/** A conversation that fires the real hook program with Claude Code's events, and writes its transcript. */

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import path from "node:path";

import type { Editor } from "./editor";

interface HookReply {
  additionalContext?: string;
  updatedToolOutput?: { stdout: string };
}

export class Hooked {
  readonly id = randomUUID();
  readonly transcript: string;
  readonly folder: string;
  private records = 0;

  constructor(
    private readonly editor: Editor,
    folder = "shop",
  ) {
    this.folder = path.join(editor.root, folder);
    this.transcript = path.join(editor.root, "home/.claude/projects/p", `${this.id}.jsonl`);
    mkdirSync(path.dirname(this.transcript), { recursive: true });
  }

  /** Returns what the hook gives the agent. */
  fire(event: string, fields: object = {}): HookReply {
    const where = { session_id: this.id, cwd: this.folder, transcript_path: this.transcript };
    const reply = execFileSync(this.editor.codeServer.launcher, ["hook", "claude"], {
      input: JSON.stringify({ hook_event_name: event, ...where, ...fields }),
      env: { HOME: path.join(this.editor.root, "home"), CLAUDE_PROJECT_DIR: this.folder, CLAUDECODE: "1" },
      encoding: "utf8",
    });
    return (JSON.parse(reply || "{}") as { hookSpecificOutput?: HookReply }).hookSpecificOutput ?? {};
  }

  /** Runs ctxls as from the agent's shell, and returns its output. */
  ctxls(...args: string[]): string {
    const { codeServer, root } = this.editor;
    const env = { HOME: path.join(root, "home") };
    return execFileSync(codeServer.launcher, args, { cwd: this.folder, env, encoding: "utf8" });
  }

  /** Returns what the hook adds to the prompt. */
  prompt(text = "Go on."): string {
    this.write("user", text);
    return this.fire("UserPromptSubmit", { prompt: text }).additionalContext ?? "";
  }

  /** Ends a turn, at which the host says how large its window is. Until then ctxls has only a guess. */
  stop(window = 200_000): void {
    this.fire("Stop", { context_window: { context_window_size: window } });
  }

  /** Records the model's answer to a request of `tokens`. */
  reply(tokens: number, block: object = { type: "text", text: "Done." }): void {
    const cached = Math.floor(tokens * 0.9);
    const usage = { input_tokens: tokens - cached, cache_read_input_tokens: cached, output_tokens: 5 };
    const message = { id: `m${this.records}`, role: "assistant", model: "claude-sonnet-4-5", usage };
    this.record({ type: "assistant", message: { ...message, content: [block] } });
  }

  /** Records a call that no hook sees. */
  call(tokens: number, name: string, input: object, result: string): void {
    const id = `t${this.records}`;
    this.reply(tokens, { type: "tool_use", id, name, input });
    this.write("user", [{ type: "tool_result", tool_use_id: id, content: result }]);
  }

  /** Runs a command whose output passes through the hook. Returns what the model gets. */
  shell(tokens: number, command: string, stdout: string): string {
    const [tool_input, tool_response] = [{ command }, { stdout, stderr: "", interrupted: false }];
    const { updatedToolOutput } = this.fire("PostToolUse", { tool_name: "Bash", tool_input, tool_response });
    const shown = updatedToolOutput?.stdout ?? stdout;
    this.call(tokens, "Bash", tool_input, shown);
    return shown;
  }

  writeCompaction(summary = "The user and the agent worked on the shop."): void {
    this.record({ type: "system", subtype: "compact_boundary", compactMetadata: { trigger: "auto" } });
    this.write("user", summary, { isCompactSummary: true });
  }

  /** Returns what the hook then tells the agent. */
  compact(summary?: string): string {
    this.writeCompaction(summary);
    return this.fire("SessionStart", { source: "compact" }).additionalContext ?? "";
  }

  private write(role: string, content: unknown, fields: object = {}): void {
    this.record({ type: role, message: { role, content }, ...fields });
  }

  private record(fields: object): void {
    const place = { uuid: `u${this.records + 1}`, parentUuid: this.records ? `u${this.records}` : null };
    this.records++;
    const record = { sessionId: this.id, timestamp: new Date().toISOString(), ...place, ...fields };
    appendFileSync(this.transcript, `${JSON.stringify(record)}\n`);
  }
}
