/** The budget's total in the status bar. */

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import { compact, describeWindow, exact, overCeiling } from "../figures";
import type { Budget } from "../protocol";
import type { Server } from "../server/server";

interface Look {
  text: string;
  tooltip: string;
  alert?: "warning" | "error";
}

function budgetLook(budget: Budget, indexing: boolean): Look {
  const { total, ceiling, sent, staged, source, covers } = budget;
  const over = overCeiling(budget);
  const icon = indexing ? "loading~spin" : over ? "warning" : "package";
  return {
    text: `$(${icon}) ${source === "estimated" ? "~" : ""}${compact(total)} ${ceiling === null ? "tokens" : `/ ${compact(ceiling)}`}`,
    tooltip: `ctxls: ${exact(sent)} tokens sent and ${exact(staged)} staged, ${source}.\n${describeWindow(budget)}\n${covers}`,
    alert: over ? "warning" : undefined,
  };
}

export function statusBar(server: Server, focus: Focus): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("budget", vscode.StatusBarAlignment.Right, 50);
  item.name = "ctxls Budget";
  item.command = "ctxls.budget.focus";

  function look(): Look {
    const { budget, status } = focus.state;
    if (server.lifecycle.name === "failed") {
      return { text: "$(error) ctxls", tooltip: server.lifecycle.reason, alert: "error" };
    }
    return budget
      ? budgetLook(budget, status?.state === "indexing")
      : { text: "$(loading~spin) ctxls", tooltip: "Starting ctxls…" };
  }

  const listener = focus.onDidChangeState(() => {
    const { text, tooltip, alert } = look();
    item.text = text;
    item.tooltip = tooltip;
    item.backgroundColor = alert && new vscode.ThemeColor(`statusBarItem.${alert}Background`);
    if (server.lifecycle.name === "noFolder") {
      item.hide();
    } else {
      item.show();
    }
  });
  return vscode.Disposable.from(item, listener);
}
