/** Scopes as agents write them. */

import path from "node:path";

export interface Located<Folder> {
  folder: Folder;
  /** Absent for the folder itself. */
  scope?: string;
}

/** For an absolute path, the innermost of `folders` that holds it, and the scope relative to that folder. */
export function locate<Folder extends { fsPath: string }>(
  scope: string,
  folders: Folder[],
): Located<Folder> | undefined {
  if (!path.isAbsolute(scope)) {
    return undefined;
  }
  return folders
    .map((folder) => ({ folder, relative: path.relative(folder.fsPath, scope).replaceAll(path.sep, "/") }))
    .filter(({ relative }) => relative.split("/")[0] !== ".." && !path.isAbsolute(relative))
    .sort((a, b) => a.relative.length - b.relative.length)
    .map(({ folder, relative }) => ({ folder, scope: relative || undefined }))[0];
}
