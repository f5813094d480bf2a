/** Tells the server the model's window. VS Code does not say which model its chat is using. */

import * as vscode from "vscode";

import { registerCommands } from "../commands";
import { compact, parseWindow } from "../figures";
import type { ModelParams } from "../protocol";
import type { Server } from "../server/server";
import { withoutIcons } from "../plainText";

const CHOICE = "model";

/** Absent or partial in some of VS Code's forks. */
const lm = (vscode as { lm?: Partial<typeof vscode.lm> }).lm;

/** Returns the chat models on offer, smallest window first. */
async function availableModels(): Promise<{ name: string; window: number }[]> {
  const models = await Promise.resolve(lm?.selectChatModels?.()).catch(() => []);
  return (models ?? [])
    .map(({ name, maxInputTokens }) => ({ name, window: maxInputTokens }))
    .filter(({ window }) => window > 0)
    .sort((a, b) => a.window - b.window);
}

/** Returns the model with the median window: the list also holds small utility models and rare giants. */
async function assumedModel(): Promise<ModelParams> {
  const models = await availableModels();
  return { ...models[Math.floor(models.length / 2)], assumed: true };
}

async function askWindow(): Promise<ModelParams | undefined> {
  const text = await vscode.window.showInputBox({
    title: vscode.l10n.t("Context window"),
    prompt: vscode.l10n.t("The model's window, in tokens"),
    placeHolder: "200k",
    validateInput: (value) =>
      parseWindow(value)
        ? undefined
        : vscode.l10n.t("Give a size of at least 1,000, such as 128000, 200k or 1M."),
  });
  return text ? { window: parseWindow(text) } : undefined;
}

/** Returns the user's choice; `null` to go back to assuming; `undefined` when dismissed. */
async function askModel(): Promise<ModelParams | null | undefined> {
  type Item = vscode.QuickPickItem & { choose: () => ModelParams | null | Promise<ModelParams | undefined> };
  const items = availableModels().then((models): Item[] => [
    ...models.map((model) => ({
      label: withoutIcons(model.name),
      description: vscode.l10n.t("{0} tokens", compact(model.window)),
      choose: () => model,
    })),
    { label: `$(edit) ${vscode.l10n.t("Type a window size…")}`, choose: askWindow },
    {
      label: `$(discard) ${vscode.l10n.t("Automatic")}`,
      description: vscode.l10n.t("ctxls's settings, else a mid-sized model"),
      choose: () => null,
    },
  ]);
  const picked = await vscode.window.showQuickPick(items, {
    title: vscode.l10n.t("Which model do you chat with?"),
  });
  return picked?.choose();
}

export function trackModel(server: Server, memory: vscode.Memento): vscode.Disposable {
  let latest = 0;
  async function report(): Promise<void> {
    const turn = ++latest;
    const model = memory.get<ModelParams>(CHOICE) ?? (await assumedModel());
    if (turn === latest) {
      server.notify("ctxls/didChangeModel", model);
    }
  }
  const reportIfRunning = () => {
    if (server.lifecycle.name === "running") {
      void report();
    }
  };
  const listeners = [
    server.onDidChangeLifecycle(reportIfRunning),
    registerCommands({
      async chooseModel() {
        const model = await askModel();
        if (model !== undefined) {
          await memory.update(CHOICE, model ?? undefined);
          await report();
        }
      },
    }),
  ];
  lm?.onDidChangeChatModels?.(reportIfRunning, undefined, listeners);
  return vscode.Disposable.from(...listeners);
}
