/** Draws the Context panel: the basket, what the agent holds, the pack for the cursor and the working set. */

import path from "node:path";

import * as vscode from "vscode";

import type { Baskets } from "../basket/baskets";
import { heldRows } from "../basket/heldItems";
import { basketRow } from "../basket/rows";
import type { Focus } from "../editor/focus";
import { exact, tokensWithSource } from "../figures";
import { fileIn } from "../packs/places";
import type { ContextResult, PackPart, Source, StatusResult, ContextFile } from "../protocol";
import { localFolders } from "../server/server";
import { openCommand, type Row, runCommand, tokensText, type Tree } from "./tree";

/** The other parts start folded, which leaves space for the working set. */
const UNFOLDED = ["Callers", "Used by", "Callees", "Tests"];

/** Without an icon, a part's name would start to the left of its pack's. */
const PART_ICONS: Record<string, string> = {
  Task: "target",
  Source: "code",
  Outline: "list-tree",
  Callers: "call-incoming",
  "Used by": "references",
  Callees: "call-outgoing",
  Tests: "beaker",
  Changes: "diff",
  "Depends on": "link",
  Members: "symbol-method",
  Notes: "note",
  "Other occurrences": "search",
  "Not searched": "warning",
  Notice: "info",
  "On disk": "save",
  "Working set": "files",
};

/** The server names the parts in English. */
function partName(name: string): string {
  const names: Record<string, string> = {
    Task: vscode.l10n.t("Task"),
    Source: vscode.l10n.t("Source"),
    Outline: vscode.l10n.t("Outline"),
    Callers: vscode.l10n.t("Callers"),
    "Used by": vscode.l10n.t("Used by"),
    Callees: vscode.l10n.t("Callees"),
    Tests: vscode.l10n.t("Tests"),
    Changes: vscode.l10n.t("Changes"),
    "Depends on": vscode.l10n.t("Depends on"),
    Members: vscode.l10n.t("Members"),
    Notes: vscode.l10n.t("Notes"),
    Related: vscode.l10n.t("Related"),
    "Other occurrences": vscode.l10n.t("Other occurrences"),
    "Not searched": vscode.l10n.t("Not searched"),
    Notice: vscode.l10n.t("Notice"),
    "On disk": vscode.l10n.t("On disk"),
    "Working set": vscode.l10n.t("Working set"),
  };
  return names[name] ?? name;
}

function partRow({ name, tokens, items }: PackPart, folder: string, source: Source): Row {
  return {
    id: `part.${name}`,
    label: partName(name),
    icon: PART_ICONS[name] ?? "list-flat",
    description: tokensText(tokens, source),
    tooltip: `${partName(name)}\n${tokensWithSource(tokens, source)}`,
    folded: !UNFOLDED.includes(name),
    children: items.map((item) => ({
      label: item.label,
      icon: "dash",
      description: `${exact(item.tokens, source)} · ${path.posix.basename(item.path)}:${item.start}`,
      tooltip: `${item.label}\n${item.path}:${item.start}-${item.end}\n${tokensWithSource(item.tokens, source)}`,
      command: openCommand(fileIn(folder, item.path), item.start),
    })),
  };
}

function packRow({ pack, problem, folder }: ContextResult): Row {
  if (!pack) {
    return { label: problem ?? vscode.l10n.t("Put the cursor in a function"), icon: "info" };
  }
  const size = tokensText(pack.tokens, pack.source);
  return {
    id: "pack",
    label: pack.title,
    icon: "package",
    contextValue: "pack",
    description: pack.partial ? vscode.l10n.t("{0} · index incomplete", size) : size,
    tooltip: [
      vscode.l10n.t("The pack for the cursor: {0}", pack.title),
      vscode.l10n.t("{0}, under a cap of {1}", tokensWithSource(pack.tokens, pack.source), exact(pack.cap)),
    ].join("\n"),
    children: pack.parts.map((part) => partRow(part, folder, pack.source)),
  };
}

function fileRow(file: ContextFile, source: Source): Row {
  const uri = vscode.Uri.parse(file.uri);
  const directory = path.posix.dirname(file.path);
  const marks = [
    file.unsaved && vscode.l10n.t("unsaved"),
    file.edited && vscode.l10n.t("edited"),
    file.visible && vscode.l10n.t("visible"),
    file.open && vscode.l10n.t("open"),
  ].filter(Boolean);
  return {
    label: path.posix.basename(file.path),
    resourceUri: uri,
    contextValue: "file",
    description: [
      exact(file.tokens, source),
      ...marks.slice(0, 1),
      ...(directory === "." ? [] : [directory]),
    ].join(" · "),
    tooltip: `${file.path}\n${tokensWithSource(file.tokens, source)}\n${marks.join(", ")}`,
    command: openCommand(uri),
  };
}

function workingSetRow({ files, source }: ContextResult): Row {
  const tokens = files.reduce((sum, file) => sum + file.tokens, 0);
  return {
    id: "files",
    label: vscode.l10n.t("Working set"),
    icon: "files",
    description: files.length ? tokensText(tokens, source) : vscode.l10n.t("no open files"),
    tooltip: vscode.l10n.t("The files you have open or have edited, and what each would cost whole"),
    children: files.map((file) => fileRow(file, source)),
  };
}

function statusRows(status: StatusResult | undefined): Row[] {
  switch (status?.state) {
    case "indexing":
      return [
        {
          label: vscode.l10n.t("Indexing"),
          icon: "loading~spin",
          description: status.total
            ? vscode.l10n.t("{0} of {1} files", exact(status.done), exact(status.total))
            : undefined,
        },
      ];
    case "failed":
      return [
        {
          label: vscode.l10n.t("Indexing failed: {0}", status.message ?? vscode.l10n.t("see the log")),
          icon: "error",
          command: runCommand("showLog"),
        },
      ];
    default:
      return [];
  }
}

/** Returns the basket of the folder in use, and any other that is not empty. */
function basketRows(focus: Focus, baskets: Baskets): Row[] {
  const shown = localFolders()
    .map((folder) => ({ folder, basket: baskets.of(folder.uri.toString()) }))
    .filter(({ folder, basket }) => basket.items.length || folder.index === focus.folder?.index);
  return shown.map(({ folder, basket }) => basketRow(basket, shown.length > 1 ? folder.name : undefined));
}

export function drawContext(tree: Tree, focus: Focus, baskets: Baskets): vscode.Disposable {
  function draw(): void {
    const { context, status } = focus.state;
    if (tree.view.description !== focus.folderLabel) {
      tree.view.description = focus.folderLabel;
    }
    const rows = context && [
      ...basketRows(focus, baskets),
      ...heldRows(focus),
      packRow(context),
      workingSetRow(context),
    ];
    tree.show([...statusRows(status), ...(rows ?? [])]);
  }
  return vscode.Disposable.from(
    baskets.onDidChange(draw),
    focus.onDidChangeState((part) => {
      if (part !== "budget") {
        draw();
      }
    }),
  );
}
