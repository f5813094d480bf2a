/** Warns once as each of a host's compactions nears. */

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import { describeCompactionOutlook, exact, nearsCompaction } from "../figures";
import type { Budget } from "../protocol";
import { withoutLinks } from "../plainText";

export const WARNING_SETTING = "ctxls.compactionWarning";
const WARNED = "warnedOfCompactions";
const REMEMBERED = 50;

export function isNearCompaction(budget: Budget): boolean {
  return nearsCompaction(budget, vscode.workspace.getConfiguration().get(WARNING_SETTING, 0) / 100);
}

async function warn(budget: Budget): Promise<void> {
  const { host = "", total, compactsAt } = budget;
  const figures = [exact(total ?? 0), exact(compactsAt ?? 0, "estimated")];
  const text = budget.windowIsGuess
    ? vscode.l10n.t(
        "{0} may soon compact: it holds {1} tokens, and with the usual window compacts at {2}.",
        host,
        ...figures,
      )
    : vscode.l10n.t("{0} will soon compact: it holds {1} tokens, and compacts at {2}.", host, ...figures);
  const actions = new Map([
    [vscode.l10n.t("Check the Task"), "ctxls.task.focus"],
    [vscode.l10n.t("Show Budget"), "ctxls.budget.focus"],
  ]);
  const message = withoutLinks(`${text} ${describeCompactionOutlook(budget)}`);
  const command = actions.get((await vscode.window.showWarningMessage(message, ...actions.keys())) ?? "");
  if (command) {
    await vscode.commands.executeCommand(command);
  }
}

/** `memory` keeps a reloaded window from warning again. */
export function warnOfCompaction(focus: Focus, memory: vscode.Memento): vscode.Disposable {
  function check(): void {
    const { budget } = focus.state;
    if (budget && isNearCompaction(budget)) {
      const past = budget.marks?.filter(({ kind }) => kind === "compaction").length ?? 0;
      const [nextCompaction, warned] = [
        `${budget.conversation ?? ""} ${past}`,
        memory.get<string[]>(WARNED, []),
      ];
      if (!warned.includes(nextCompaction)) {
        void memory.update(WARNED, [...warned, nextCompaction].slice(-REMEMBERED));
        void warn(budget);
      }
    }
  }
  return vscode.Disposable.from(
    focus.onDidChangeState(check),
    vscode.workspace.onDidChangeConfiguration(check),
  );
}
