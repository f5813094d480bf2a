/** Hosts the Budget panel's webview, which src/webview/budget.ts draws. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

import { registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import type { Server } from "../server/server";
import { ACTIONS, type FromChart, type ToChart } from "../webview/messages";
import { shownName } from "./conversations";

function page(webview: vscode.Webview, extension: vscode.Uri): string {
  const asset = (path: string) => webview.asWebviewUri(vscode.Uri.joinPath(extension, path)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="${vscode.l10n.bundle ? vscode.env.language : "en"}">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <title>${vscode.l10n.t("Budget")}</title>
  <link rel="stylesheet" href="${asset("media/budget.css")}">
</head>
<body><main></main><script nonce="${nonce}" src="${asset("dist/budget.js")}"></script></body>
</html>`;
}

function contents({ lifecycle }: Server, focus: Focus): ToChart {
  const { budget, status } = focus.state;
  if (budget) {
    return { budget, conversation: shownName(focus) };
  }
  if ("reason" in lifecycle) {
    return { notice: lifecycle.reason, state: lifecycle.name };
  }
  return status?.state === "failed"
    ? { notice: status.message ?? vscode.l10n.t("ctxls cannot read this folder."), state: "failed" }
    : { notice: vscode.l10n.t("Starting ctxls… The first start installs its server."), state: "starting" };
}

export function budgetPanel(server: Server, focus: Focus, extension: vscode.Uri): vscode.Disposable {
  let shown: vscode.WebviewView | undefined;
  let drawn = "";

  /** A needless redraw would swallow a click that is under way. */
  function draw(): void {
    if (shown?.visible) {
      const following = focus.state.conversations?.following ?? true;
      const notes = [focus.folderLabel, !following && vscode.l10n.t("not following")];
      shown.description = notes.filter(Boolean).join(" · ") || undefined;
      const message = contents(server, focus);
      const text = JSON.stringify(message);
      if (text !== drawn) {
        drawn = text;
        void shown.webview.postMessage(message);
      }
    }
  }

  function resolveWebviewView(view: vscode.WebviewView): void {
    shown = view;
    view.onDidDispose(() => (shown = undefined));
    view.onDidChangeVisibility(draw);
    view.webview.options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: ["dist", "media"].map((folder) => vscode.Uri.joinPath(extension, folder)),
    };
    view.webview.onDidReceiveMessage((message: FromChart) => {
      if (message === "ready") {
        void view.webview.postMessage({ strings: vscode.l10n.bundle ?? {} } satisfies ToChart);
        drawn = "";
        draw();
      } else if (Object.hasOwn(ACTIONS, message)) {
        void vscode.commands.executeCommand(ACTIONS[message]);
      }
    });
    view.webview.html = page(view.webview, extension);
  }

  return vscode.Disposable.from(
    vscode.window.registerWebviewViewProvider("ctxls.budget", { resolveWebviewView }),
    focus.onDidChangeState((part) => {
      if (part === undefined || ["budget", "conversations", "status"].includes(part)) {
        draw();
      }
    }),
    registerCommands({
      resetBudget: () => server.request("ctxls/resetBudget", { folder: focus.folder?.uri.toString() }),
    }),
  );
}
