/** Draws the Budget Items panel: the waste, the largest items in the window, and what ctxls has sent. */

import path from "node:path";

import * as vscode from "vscode";

import { registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import { exact, tokensWithSource, sourceName, sourceOfParts } from "../figures";
import { fileIn } from "../packs/places";
import type { Budget, BudgetItem } from "../protocol";
import { viaName } from "../timeline/wording";
import { FoldedTree } from "./foldedTree";
import { itemName } from "./itemName";
import { openOutputs } from "./outputs";
import { openCommand, type Row } from "./tree";

const ICONS: Record<string, string> = {
  result: "output",
  call: "tools",
  user: "account",
  assistant: "comment",
  summary: "fold",
  definition: "symbol-method",
  instructions: "book",
  system: "gear",
};

/** A file opens as it is now; trimmed output, as its original; anything else, as the transcript has it. */
function openItemCommand(
  { label, path: file, line, ref, digest }: BudgetItem,
  budget: Budget,
): vscode.Command {
  const { folder, conversation } = budget;
  if (file) {
    const uri = path.isAbsolute(file) ? vscode.Uri.file(file) : fileIn(folder, file);
    return openCommand(uri, Math.max(1, line));
  }
  const address = ref ? { folder, ref } : { folder, digest, conversation: conversation ?? undefined };
  return openOutputs({ name: label, address });
}

/** The figure leads, as a long label would push it out of a narrow panel. */
function itemRow(item: BudgetItem & { times?: number }, budget: Budget): Row {
  const { label, kind, tokens, turn, times } = item;
  const source = sourceOfParts(budget);
  const when = times ? vscode.l10n.t("read {0} times", times) : vscode.l10n.t("turn {0}", exact(turn));
  return {
    label: `${exact(tokens, source)} · ${itemName(item)}`,
    description: when,
    icon: item.path ? "file" : (ICONS[kind] ?? "note"),
    tooltip: `${label}\n${tokensWithSource(tokens, source)}\n${when}`,
    command: openItemCommand(item, budget),
  };
}

function group(id: string, label: string, tooltip: string, items: BudgetItem[], budget: Budget): Row {
  const source = sourceOfParts(budget);
  const tokens = items.reduce((sum, each) => sum + each.tokens, 0);
  const description = `${exact(tokens, source)} · ${sourceName(source)}`;
  return { id, label, tooltip, description, children: items.map((each) => itemRow(each, budget)) };
}

function sentGroup({ items, source }: Budget): Row {
  const sourceOfSent = source === "estimated" ? source : "counted";
  return {
    id: "sent",
    label: vscode.l10n.t("Sent by ctxls"),
    description: sourceName(sourceOfSent),
    children: items.map(({ label, via, tokens, time }) => ({
      label: `${exact(tokens, sourceOfSent)} · ${label}`,
      description: viaName(via),
      icon: "package",
      tooltip: `${label}\n${tokensWithSource(tokens, sourceOfSent)}\n${new Date(time * 1000).toLocaleString(vscode.env.language)}`,
    })),
  };
}

function rows(budget: Budget): Row[] {
  const { repeated = [], noisy = [], largest = [] } = budget;
  const stale = vscode.l10n.t("The tokens of every copy but the longest");
  const untrimmed = vscode.l10n.t("Long command output that was not trimmed");
  return [
    group("repeated", vscode.l10n.t("Repeated reads"), stale, repeated, budget),
    group("noisy", vscode.l10n.t("Noisy output"), untrimmed, noisy, budget),
    group("largest", vscode.l10n.t("Largest"), vscode.l10n.t("In the latest request"), largest, budget),
    sentGroup(budget),
  ].filter(({ children }) => children?.length);
}

export function itemsPanel(focus: Focus): vscode.Disposable {
  const tree = new FoldedTree("ctxls.items");
  const listener = focus.onDidChangeState((part) => {
    if (part === undefined || part === "budget") {
      const { budget } = focus.state;
      tree.show(budget ? rows(budget) : []);
    }
  });
  async function showItems(): Promise<void> {
    await vscode.commands.executeCommand("ctxls.items.focus");
    await tree.focusFirstRow();
  }
  return vscode.Disposable.from(tree, listener, registerCommands({ showItems }));
}
