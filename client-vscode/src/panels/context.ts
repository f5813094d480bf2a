/** The Context panel: the pack for the cursor and the working set, each with its tokens. */

import path from "node:path";

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import { exact } from "../figures";
import type { Context, Part, Source, Status, WorkingFile } from "../protocol";
import { type Row, Tree } from "./tree";

/** The other parts start folded, which leaves room for the working set. */
const UNFOLDED = ["Callers", "Used by", "Callees", "Tests"];

function open(uri: vscode.Uri, line?: number): vscode.Command {
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  return { title: "Open", command: "vscode.open", arguments: [uri, { selection }] };
}

function partRow({ name, tokens, items }: Part, folder: vscode.Uri, source: Source): Row {
  return {
    id: `part.${name}`,
    label: name,
    description: `${exact(tokens, source)} tokens`,
    folded: !UNFOLDED.includes(name),
    children: items.map((item) => ({
      label: item.label,
      description: `${exact(item.tokens, source)} · ${path.posix.basename(item.path)}:${item.start}`,
      tooltip: `${item.label}\n${item.path}:${item.start}-${item.end}\n${exact(item.tokens)} tokens, ${source}`,
      command: open(vscode.Uri.joinPath(folder, item.path), item.start),
    })),
  };
}

function packRow({ pack, problem, folder }: Context): Row {
  if (!pack) {
    return { label: problem ?? "Put the cursor in a function", icon: "info" };
  }
  const size = `${exact(pack.tokens, pack.source)} tokens`;
  return {
    id: "pack",
    label: pack.title,
    icon: "package",
    description: pack.partial ? `${size} · index incomplete` : size,
    tooltip: `The pack for the cursor: ${pack.title}\n${size}, ${pack.source}, under a cap of ${exact(pack.cap)}`,
    children: pack.parts.map((part) => partRow(part, vscode.Uri.parse(folder), pack.source)),
  };
}

function fileRow(file: WorkingFile, source: Source): Row {
  const uri = vscode.Uri.parse(file.uri);
  const marks = (["unsaved", "edited", "visible", "open"] as const).filter((mark) => file[mark]);
  return {
    label: file.path,
    resourceUri: uri,
    description: [exact(file.tokens, source), ...marks.slice(0, 1)].join(" · "),
    tooltip: `${file.path}\n${exact(file.tokens)} tokens, ${source}\n${marks.join(", ")}`,
    command: open(uri),
  };
}

function workingSetRow({ files, source }: Context): Row {
  const tokens = files.reduce((sum, file) => sum + file.tokens, 0);
  return {
    id: "files",
    label: "Working set",
    icon: "files",
    description: files.length ? `${exact(tokens, source)} tokens` : "no open files",
    tooltip: "The files you have open or have edited, and what each would cost whole",
    children: files.map((file) => fileRow(file, source)),
  };
}

function statusRows(status: Status | undefined): Row[] {
  switch (status?.state) {
    case "indexing":
      return [
        {
          label: "Indexing",
          icon: "loading~spin",
          description: status.total ? `${exact(status.done)} of ${exact(status.total)} files` : undefined,
        },
      ];
    case "failed":
      return [
        {
          label: `Indexing failed: ${status.message ?? "see the log"}`,
          icon: "error",
          command: { title: "Show Log", command: "ctxls.showLog" },
        },
      ];
    default:
      return [];
  }
}

export function contextPanel(focus: Focus): vscode.Disposable {
  const tree = new Tree("ctxls.context");
  const listener = focus.onDidChangeState((part) => {
    if (part !== "budget" && part !== "task") {
      const { context, status } = focus.state;
      tree.view.description = focus.folderLabel;
      tree.show([...statusRows(status), ...(context ? [packRow(context), workingSetRow(context)] : [])]);
    }
  });
  return vscode.Disposable.from(tree, listener);
}
