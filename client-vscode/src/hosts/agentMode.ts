/** Gives agent mode what it needs beyond the hooks in the manifest: its instructions, and `ctxls` in its terminal. */

import { existsSync } from "node:fs";
import path from "node:path";

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import type { Server } from "../server/server";
import { messageOf } from "../plainText";

export function attachAgentMode(
  server: Server,
  focus: Focus,
  terminals: vscode.EnvironmentVariableCollection,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  terminals.description = vscode.l10n.t("Adds the ctxls command");

  async function offerCommand(): Promise<void> {
    const { launcher } = await server.request("ctxls/hosts", {});
    const exists = existsSync(launcher);
    if (exists) {
      // Last, so that a ctxls of the user's own wins. A login shell may reset PATH before its integration starts.
      const options = { applyAtProcessCreation: true, applyAtShellIntegration: true };
      terminals.append("PATH", path.delimiter + path.dirname(launcher), options);
    } else {
      terminals.clear();
    }
    await vscode.commands.executeCommand("setContext", "ctxls.inTerminal", exists);
  }

  return vscode.Disposable.from(
    server.onDidChangeLifecycle(({ name }) => {
      if (name === "running") {
        offerCommand().catch((error: unknown) => log.warn(`Terminals lack ctxls: ${messageOf(error)}`));
      }
    }),
    focus.onDidChangeState(() => {
      const { status } = focus.state;
      if (status) {
        void vscode.commands.executeCommand("setContext", "ctxls.paused", status.paused);
      }
    }),
  );
}
