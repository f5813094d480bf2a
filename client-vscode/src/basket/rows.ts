/** Draws a basket as rows of the Context panel. */

import path from "node:path";

import * as vscode from "vscode";

import { exact, tokensWithSource } from "../figures";
import { fileIn } from "../packs/places";
import { openCommand, type Row, runCommand, tokensText } from "../panels/tree";
import type { BasketResult } from "../protocol";
import type { Basket, Item } from "./basket";
import { describeDestination, type Destination } from "./destinations";

/** Commands get the row that they were run on. */
export interface BasketRow extends Row {
  /** The URI of the basket's folder. */
  basket: string;
  item?: string;
  /** The destination that the user saw. */
  to?: Destination;
}

const ICONS: Record<string, string> = {
  file: "file",
  folder: "folder",
  lines: "selection",
  changes: "diff",
  missing: "error",
  class: "symbol-class",
  function: "symbol-method",
  method: "symbol-method",
};

/** Says how the pack shows the item, or returns "" if it is there in full. */
function describeOutcome({ form }: Item, { shown, tokens }: BasketResult): string {
  switch (shown) {
    case "nothing":
      return vscode.l10n.t("not sent");
    case "name":
      return vscode.l10n.t("name only");
    case "part":
      return vscode.l10n.t("in part");
    case "outline":
      return form === "outline" ? vscode.l10n.t("outline") : vscode.l10n.t("cut to outline");
    case "source":
      return tokens === 0 ? vscode.l10n.t("already in") : "";
  }
}

function advice({ form = "source" }: Item, { shown, tokens, problem }: BasketResult): string | undefined {
  if (problem) {
    return problem;
  }
  if (tokens === 0 && (shown === "source" || shown === "outline")) {
    return vscode.l10n.t("Another item shows these lines, so they are sent once.");
  }
  return shown === form || shown === "source"
    ? undefined
    : vscode.l10n.t(
        "It has no room, or no outline. Pin it, remove other items, or raise the cap in the settings.",
      );
}

export function itemLabel(item: Item, result: BasketResult | undefined): string {
  if (result?.kind === "changes") {
    return vscode.l10n.t("Current changes");
  }
  const isPath = !result || ["file", "lines", "missing"].includes(result.kind);
  return isPath ? path.posix.basename(result?.label ?? item.scope) : result.label;
}

function itemRow({ folder, built, problem }: Basket, item: Item): BasketRow {
  const result = built?.results.get(item.id);
  const row = {
    id: item.id,
    basket: folder,
    item: item.id,
    label: itemLabel(item, result),
    contextValue: `item.${item.form ?? "source"}.${item.pinned ? "pinned" : "loose"}`,
  };
  if (!built || !result) {
    return { ...row, icon: problem ? "circle-outline" : "loading~spin" };
  }
  const { source } = built.pack;
  const marks = [describeOutcome(item, result), item.pinned && vscode.l10n.t("pinned")].filter(Boolean);
  const file = result.path !== null && fileIn(folder, result.path);
  return {
    ...row,
    icon: item.pinned ? "pinned" : item.note ? "warning" : (ICONS[result.kind] ?? "symbol-misc"),
    description: [exact(result.tokens, source), ...marks, item.note].filter(Boolean).join(" · "),
    tooltip: [
      result.scope,
      item.note,
      [tokensWithSource(result.tokens, source), ...marks].join(" · "),
      advice(item, result),
    ]
      .filter(Boolean)
      .join("\n"),
    command: file && result.kind !== "folder" ? openCommand(file, result.start) : undefined,
  };
}

function sendOrProblemRow({ folder, built, problem }: Basket): BasketRow[] {
  if (problem) {
    const command = { title: "", command: "workbench.action.openSettings", arguments: ["ctxls.basket"] };
    return [{ basket: folder, label: problem, icon: "error", command }];
  }
  if (!built) {
    return [];
  }
  const { detail, ...shown } = describeDestination(built.to);
  const target = { basket: folder, to: built.to };
  return [
    {
      ...shown,
      ...target,
      id: `send.${folder}`,
      contextValue: "destination",
      tooltip: [shown.label, shown.description, detail].filter(Boolean).join("\n"),
      command: runCommand("basket.send", target),
    },
  ];
}

export function basketRow(basket: Basket, folderName?: string): BasketRow {
  const { folder, items, built } = basket;
  const label = folderName ? vscode.l10n.t("Basket of {0}", folderName) : vscode.l10n.t("Basket");
  if (items.length === 0) {
    return {
      basket: folder,
      label,
      icon: "inbox",
      description: vscode.l10n.t("add or drop files…"),
      tooltip: vscode.l10n.t(
        "The basket is empty. Add code, files, changes or problems, to send them as one pack.",
      ),
      command: runCommand("basket.add"),
    };
  }
  const { pack } = built ?? {};
  const size = pack && `${exact(pack.tokens, pack.source)} / ${tokensText(pack.cap)}`;
  return {
    id: `basket.${folder}`,
    basket: folder,
    to: built?.to,
    label,
    icon: "inbox",
    contextValue: "basket",
    description: pack?.partial ? vscode.l10n.t("{0} · index incomplete", size ?? "") : size,
    tooltip:
      pack &&
      `${label}\n${vscode.l10n.t("{0}, under a cap of {1}", tokensWithSource(pack.tokens, pack.source), exact(pack.cap))}`,
    children: [...items.map((item) => itemRow(basket, item)), ...sendOrProblemRow(basket)],
  };
}
