/** Gives the task's terms in the user's language. */

import * as vscode from "vscode";

import type { ConstraintDetail, Phase } from "../protocol";
import type { Entry } from "./entries";

export function phases(): Record<Phase, { label: string; description: string }> {
  return {
    understand: {
      label: vscode.l10n.t("understand"),
      description: vscode.l10n.t("Read the code and the requirements"),
    },
    plan: { label: vscode.l10n.t("plan"), description: vscode.l10n.t("Decide on an approach and its steps") },
    execute: { label: vscode.l10n.t("execute"), description: vscode.l10n.t("Make the change") },
    verify: {
      label: vscode.l10n.t("verify"),
      description: vscode.l10n.t("Check the change against the requirements"),
    },
  };
}

/** Returns the remark that stands beside an entry's text. */
export function entryRemark({ kind, why }: Entry): string | undefined {
  if (kind === "current") {
    return vscode.l10n.t("current");
  }
  if (kind === "suggestion") {
    return vscode.l10n.t("not binding");
  }
  return kind === "projectConstraint" ? vscode.l10n.t("project") : why;
}

export function originName({ origin, turn }: ConstraintDetail): string {
  const names: Record<string, string> = {
    prompt: turn ? vscode.l10n.t("Prompt {0}", turn) : vscode.l10n.t("A prompt"),
    panel: vscode.l10n.t("This panel"),
    cli: vscode.l10n.t("Command line"),
    library: "ChatMemory",
  };
  return names[origin] ?? origin;
}

export function groupNames() {
  return {
    steps: vscode.l10n.t("Steps"),
    constraints: vscode.l10n.t("Constraints"),
    suggestions: vscode.l10n.t("Suggestions"),
    decisions: vscode.l10n.t("Decisions"),
    rejected: vscode.l10n.t("Rejected approaches"),
    notes: vscode.l10n.t("Notes"),
  };
}
