import * as vscode from "vscode";

import { messageOf, withoutLinks } from "./text";

export function showError(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) {
    void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
  }
}

/** Registers each handler as `ctxls.NAME`. One that fails shows its message as it is. */
export function registerCommands(handlers: Record<string, (argument: never) => unknown>): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(`ctxls.${name}`, async (argument: never) => {
        try {
          await handler(argument);
        } catch (error) {
          showError(error);
        }
      }),
    ),
  );
}
