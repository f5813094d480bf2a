/** Writes the answers to `/task` and `/budget`, in Markdown. */

import * as vscode from "vscode";

import {
  describeCoverage,
  describeWindow,
  exact,
  shareOfCeiling,
  tokensWithSource,
  sourceOfParts,
  sourceOfWindow,
} from "../figures";
import type { Budget, TaskResult } from "../protocol";
import { CONSTRAINTS, entriesOf, type Entry, type Kind, STEPS } from "../task/entries";
import { groupNames, entryRemark, phases } from "../task/labels";
import { withoutMarkdown } from "../plainText";

function entryLine(entry: Entry): string {
  const mark = entry.kind === "completed" ? vscode.l10n.t("done") : entryRemark(entry);
  return `- ${withoutMarkdown(mark ? `${entry.text} (${mark})` : entry.text)}`;
}

export function taskReport(task: TaskResult): string {
  const names = groupNames();
  const groups: [string, Kind[]][] = [
    [names.steps, STEPS],
    [names.constraints, CONSTRAINTS],
    [names.suggestions, ["suggestion"]],
    [names.decisions, ["decision"]],
    [names.rejected, ["rejected"]],
  ];
  const lists = groups
    .map(([name, kinds]) => [`**${name}**`, ...entriesOf(task, kinds).map(entryLine)])
    .filter((lines) => lines.length > 1)
    .map((lines) => lines.join("\n"));
  if (!task.task && lists.length === 0) {
    return vscode.l10n.t("There is no task yet. Write a goal after /task, or use the Task panel.");
  }
  const goal = task.task && `**${vscode.l10n.t("Goal")}:** ${withoutMarkdown(task.task)}`;
  return [goal, `**${vscode.l10n.t("Phase")}:** ${phases()[task.phase].label}`, ...lists]
    .filter(Boolean)
    .join("\n\n");
}

export function budgetReport(budget: Budget): string {
  const { total, ceiling, source, zones, marks = [] } = budget;
  const names: Record<string, string> = {
    system: vscode.l10n.t("system"),
    requirements: vscode.l10n.t("requirements"),
    tools: vscode.l10n.t("tools"),
    history: vscode.l10n.t("history"),
    unattributed: vscode.l10n.t("unattributed"),
  };
  const slides = marks.filter(({ kind }) => kind === "slide").length;
  const facts = [
    total !== null &&
      ceiling &&
      vscode.l10n.t(
        "That is {0} of the ceiling of {1}.",
        shareOfCeiling(total, ceiling, budget),
        exact(ceiling, sourceOfWindow(budget)),
      ),
    describeWindow(budget),
    slides > 0 && vscode.l10n.t("Slides so far: {0}.", exact(slides)),
  ];
  const parts = Object.entries(total === null ? {} : zones).map(
    ([zone, tokens]) =>
      `- ${withoutMarkdown(`${names[zone] ?? zone}: ${tokensWithSource(tokens, sourceOfParts(budget))}`)}`,
  );
  return [
    total !== null && `**${withoutMarkdown(tokensWithSource(total, source ?? "estimated"))}**`,
    withoutMarkdown(facts.filter(Boolean).join(" ")),
    parts.join("\n"),
    withoutMarkdown(describeCoverage(budget)),
  ]
    .filter(Boolean)
    .join("\n\n");
}
