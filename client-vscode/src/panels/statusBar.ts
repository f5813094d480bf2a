/** Shows the share of the ceiling in the status bar, and beside it whatever keeps the hooks from acting. */

import * as vscode from "vscode";

import { requireAnswer, registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import {
  compact,
  describeCompactionOutlook,
  describeCoverage,
  describeWindow,
  overCeiling,
  shareOfCeiling,
  tokensWithSource,
  sourceOfWindow,
} from "../figures";
import type { Budget, StatusResult } from "../protocol";
import type { Server } from "../server/server";
import { withoutLinks } from "../plainText";
import { isNearCompaction, WARNING_SETTING } from "./compactionWarning";
import { shownName } from "./conversations";

interface Appearance {
  icon: string;
  text: string;
  tooltip: string;
  alert?: "warning" | "error";
}

function budgetAppearance(budget: Budget, name: string, indexing: boolean): Appearance {
  const { total, ceiling, source } = budget;
  if (total === null || source === null) {
    return { icon: "package", text: "ctxls", tooltip: describeCoverage(budget) };
  }
  const near = isNearCompaction(budget);
  const alarming = near || overCeiling(budget);
  const share = ceiling
    ? vscode.l10n.t(
        "{0} of {1}",
        shareOfCeiling(total, ceiling, budget),
        compact(ceiling, sourceOfWindow(budget)),
      )
    : vscode.l10n.t("{0} tokens", compact(total, source));
  const warning = budget.windowIsGuess
    ? vscode.l10n.t("{0}, may compact soon", share)
    : vscode.l10n.t("{0}, compacts soon", share);
  const lines = [
    tokensWithSource(total, source),
    describeCompactionOutlook(budget),
    describeWindow(budget),
    describeCoverage(budget),
  ];
  return {
    icon: alarming ? "warning" : indexing ? "loading~spin" : "package",
    text: near ? warning : share,
    tooltip: [`ctxls: ${name}`, ...lines].filter(Boolean).join("\n"),
    alert: alarming ? "warning" : undefined,
  };
}

function describeFailures({ hookFailures }: StatusResult): string {
  const lines = hookFailures.map(({ host, event, message }) => `${host} (${event}): ${message}`);
  return [...lines, vscode.l10n.t("The agent carried on. Run ctxls doctor in a terminal.")].join("\n");
}

function hooksAppearance(status: StatusResult): Appearance | undefined {
  if (status.paused) {
    const tooltip = vscode.l10n.t("ctxls changes nothing in any agent. Click to resume.");
    return { icon: "debug-pause", text: vscode.l10n.t("ctxls paused"), tooltip };
  }
  const text = vscode.l10n.t("ctxls hook failed");
  return status.hookFailures.length
    ? { icon: "warning", text, tooltip: describeFailures(status), alert: "warning" }
    : undefined;
}

function show(item: vscode.StatusBarItem, appearance: Appearance | undefined): void {
  if (appearance) {
    item.text = `$(${appearance.icon}) ${appearance.text}`;
    item.tooltip = appearance.tooltip;
    item.accessibilityInformation = { label: `${appearance.text}. ${appearance.tooltip}`, role: "button" };
    item.backgroundColor =
      appearance.alert && new vscode.ThemeColor(`statusBarItem.${appearance.alert}Background`);
    item.show();
  } else {
    item.hide();
  }
}

async function showMenu(status: StatusResult | undefined): Promise<void> {
  const entry = (label: string, icon: string, command: string, description?: string) => ({
    label,
    description,
    iconPath: new vscode.ThemeIcon(icon),
    command: `ctxls.${command}`,
  });
  const whileRunning = [
    entry(vscode.l10n.t("Show Conversation"), "comment-discussion", "showConversation"),
    status?.paused
      ? entry(vscode.l10n.t("Resume ctxls"), "debug-continue", "resume")
      : entry(
          vscode.l10n.t("Pause ctxls"),
          "debug-pause",
          "pause",
          vscode.l10n.t("in every agent and workspace"),
        ),
    entry(vscode.l10n.t("Set Up Another Agent"), "plug", "setUp"),
  ];
  const entries = [
    entry(vscode.l10n.t("Show Budget"), "graph", "budget.focus"),
    ...(status ? whileRunning : []),
    entry(vscode.l10n.t("Restart Server"), "debug-restart", "restart"),
    entry(vscode.l10n.t("Show Log"), "output", "showLog"),
  ];
  const { command } = await requireAnswer(vscode.window.showQuickPick(entries, { title: "ctxls" }));
  await vscode.commands.executeCommand(command);
}

export function statusBar(server: Server, focus: Focus): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("budget", vscode.StatusBarAlignment.Right, 50);
  item.name = vscode.l10n.t("ctxls Budget");
  item.command = "ctxls.showMenu";
  const hooks = vscode.window.createStatusBarItem("hooks", vscode.StatusBarAlignment.Right, 51);
  hooks.name = vscode.l10n.t("ctxls Hooks");

  function appearance(): Appearance {
    const { budget, status } = focus.state;
    const failure = server.lifecycle.name === "failed" ? server.lifecycle.reason : status?.message;
    if (failure) {
      return { icon: "error", text: "ctxls", tooltip: failure, alert: "error" };
    }
    return budget
      ? budgetAppearance(budget, shownName(focus), status?.state === "indexing")
      : { icon: "loading~spin", text: "ctxls", tooltip: vscode.l10n.t("Starting ctxls…") };
  }

  function draw(): void {
    const { status } = focus.state;
    show(item, server.lifecycle.name === "noFolder" ? undefined : appearance());
    hooks.command = status?.paused ? "ctxls.resume" : "ctxls.showHookFailures";
    show(hooks, status && hooksAppearance(status));
  }

  function showHookFailures(): void {
    const { status } = focus.state;
    if (status?.hookFailures.length) {
      void vscode.window.showWarningMessage(withoutLinks(describeFailures(status)));
    }
  }

  return vscode.Disposable.from(
    item,
    hooks,
    focus.onDidChangeState((part) => part !== "context" && draw()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration(WARNING_SETTING) && draw(),
    ),
    registerCommands({ showHookFailures, showMenu: () => showMenu(focus.state.status) }),
  );
}
