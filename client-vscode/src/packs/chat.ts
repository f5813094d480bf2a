/** Sends packs to VS Code's chat, which extensions reach only through its commands. */

import * as vscode from "vscode";

const OPEN = "workbench.action.chat.open";
const INPUT_SCHEME = "chatSessionInput";
const SUBMIT_TIMEOUT_MS = 10_000;

export async function chatIsAvailable(): Promise<boolean> {
  const disabled = vscode.workspace.getConfiguration("chat").get<boolean>("disableAIFeatures", false);
  return !disabled && (await vscode.commands.getCommands(true)).includes(OPEN);
}

export async function attach(file: vscode.Uri): Promise<void> {
  await vscode.commands.executeCommand(OPEN, { attachFiles: [file] });
}

/** Submits `prompt` with the file attached. That replaces what the user was typing, so it is put back afterwards. */
export async function submit(file: vscode.Uri, prompt: string): Promise<void> {
  await attach(file);
  const boxes = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === INPUT_SCHEME);
  const drafts = new Map(boxes.map((box) => [box, box.getText()]));
  const emptied = nextEmptied();
  await vscode.commands.executeCommand(OPEN, { query: prompt });
  const box = [...drafts.values()].some(Boolean) ? await emptied : undefined;
  const draft = box && drafts.get(box);
  if (draft && draft !== prompt) {
    await vscode.commands.executeCommand(OPEN, { query: draft, isPartialQuery: true });
  }
}

/** Resolves with the chat box that empties next, as it does when a request is accepted. */
function nextEmptied(): Promise<vscode.TextDocument | undefined> {
  return new Promise((resolve) => {
    const finish = (box?: vscode.TextDocument) => {
      clearTimeout(timer);
      listener.dispose();
      resolve(box);
    };
    const timer = setTimeout(finish, SUBMIT_TIMEOUT_MS);
    const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === INPUT_SCHEME && document.getText() === "") {
        finish(document);
      }
    });
  });
}
