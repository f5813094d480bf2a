/** Turns places in the editor into scopes of their workspace folder. */

import path from "node:path";

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import type { EditorCursor } from "../protocol";
import { linesScope } from "./scopes";

export interface Place {
  /** The URI of the workspace folder. */
  folder: string;
  scope: string;
}

export function placeOf(uri: vscode.Uri): Place {
  const folder = uri.scheme === "file" ? vscode.workspace.getWorkspaceFolder(uri) : undefined;
  if (!folder) {
    throw new Error(
      vscode.l10n.t("{0} is not in a folder of this workspace.", path.posix.basename(uri.path)),
    );
  }
  const relative = path.relative(folder.uri.fsPath, uri.fsPath).replaceAll(path.sep, "/");
  return { folder: folder.uri.toString(), scope: relative || "." };
}

/** A folder's scope ends in a slash, so that it is not read as a name. */
export async function placeOfEntry(uri: vscode.Uri): Promise<Place> {
  const { folder, scope } = placeOf(uri);
  const { type } = await vscode.workspace.fs.stat(uri);
  return { folder, scope: type & vscode.FileType.Directory && scope !== "." ? `${scope}/` : scope };
}

/** Returns the lines of a range, or the definition around a position. */
export function placeAt(
  uri: vscode.Uri,
  start: EditorCursor["position"],
  end?: EditorCursor["position"],
): Place {
  const { folder, scope } = placeOf(uri);
  return { folder, scope: linesScope(scope, start, end) };
}

export function folderIn({ folder }: Focus): string {
  if (!folder) {
    throw new Error(vscode.l10n.t("Open a folder to use ctxls."));
  }
  return folder.uri.toString();
}

export function cursorOf({ cursor }: Focus): EditorCursor {
  if (!cursor) {
    throw new Error(vscode.l10n.t("Open a file and put the cursor in the code that you want to send."));
  }
  return cursor;
}

export function placeOfCursor(focus: Focus): Place {
  const { uri, position, selection } = cursorOf(focus);
  return placeAt(vscode.Uri.parse(uri), selection?.start ?? position, selection?.end);
}

export function fileIn(folder: string, relative: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.parse(folder), relative);
}
