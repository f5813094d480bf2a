/** Delivers a pack to chat, the clipboard, a preview or an attached agent. */

import * as vscode from "vscode";

import { exact } from "../figures";
import type { PackResult, Via } from "../protocol";
import type { Server } from "../server/server";
import { messageOf, withoutLinks } from "../plainText";
import { attach, submit } from "./chat";
import { PackFiles, SCHEME } from "./files";

/**
 * The prompt names nothing from the repository, whose words must not arrive as the user's.
 * The `[ctxls]` mark keeps it out of the record of their prompts.
 */
export function promptFor(contents: string): string {
  return (
    `[ctxls] Attached is a ctxls pack: ${contents} and my task. ` +
    "Use it instead of reading that code again, and keep to the task's constraints. " +
    "Acknowledge it in one line and wait for my request."
  );
}

export class Delivery implements vscode.Disposable {
  readonly files = new PackFiles();
  private readonly provider = vscode.workspace.registerFileSystemProvider(SCHEME, this.files, {
    isReadonly: true,
    isCaseSensitive: true,
  });

  constructor(
    private readonly server: Server,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async preview(file: vscode.Uri): Promise<void> {
    await vscode.window.showTextDocument(file, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  async copy(pack: PackResult, preamble?: string): Promise<void> {
    await vscode.env.clipboard.writeText(pack.text);
    const copied = vscode.l10n.t(
      "Copied the pack for {0} ({1} tokens).",
      pack.title,
      exact(pack.tokens, pack.source),
    );
    void vscode.window.showInformationMessage(withoutLinks(preamble ? `${preamble} ${copied}` : copied));
    await this.record(pack, "clipboard");
  }

  /** Without a prompt, the pack joins the message that the user is writing. */
  async toChat(pack: PackResult, prompt?: string): Promise<void> {
    // Chat reads an attachment when it builds the request, so one that is removed unsent is not counted.
    const file = this.files.add(pack, () => void this.record(pack, "chat"));
    await (prompt ? submit(file, prompt) : attach(file));
  }

  /** Queues the pack for that attached agent's next prompt. */
  async post({ folder, id, title }: PackResult, conversation: string, scopes: string[]): Promise<void> {
    const { inline } = await this.server.request("ctxls/post", { folder, id, conversation, scopes });
    const message = inline
      ? vscode.l10n.t("The pack for {0} goes with your next prompt to the agent.", title)
      : vscode.l10n.t(
          "The pack for {0} is too long for a prompt, so your next one tells the agent where to read it.",
          title,
        );
    void vscode.window.showInformationMessage(withoutLinks(message));
  }

  dispose(): void {
    this.provider.dispose();
  }

  /** A pack that cannot be counted in the budget has still been delivered, so that is only logged. */
  private async record({ folder, id, title }: PackResult, via: Via): Promise<void> {
    try {
      await this.server.request("ctxls/recordSent", { folder, id, via });
    } catch (error) {
      this.log.warn(`The pack for ${title} is missing from the budget: ${messageOf(error)}`);
    }
  }
}
