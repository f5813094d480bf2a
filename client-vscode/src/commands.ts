import * as vscode from "vscode";

import { messageOf, oneLine, withoutIcons, withoutLinks } from "./plainText";

export function showError(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) {
    void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
  }
}

/** Ends the command quietly when the user dismisses a question. */
export async function requireAnswer<T>(question: Thenable<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) {
    throw new vscode.CancellationError();
  }
  return answer;
}

/** Makes a quick pick's item from untrusted text, in which no icon is drawn. */
export function plainItem(label: string, description?: string, detail?: string): vscode.QuickPickItem {
  const plain = (text?: string) => text && withoutIcons(oneLine(text));
  return { label: plain(label) ?? "", description: plain(description), detail: plain(detail) };
}

/** Registers each handler as `ctxls.NAME`. One that fails shows its message as it is. */
export function registerCommands(handlers: Record<string, (...args: never[]) => unknown>): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(`ctxls.${name}`, async (...args: never[]) => {
        try {
          await handler(...args);
        } catch (error) {
          showError(error);
        }
      }),
    ),
  );
}
