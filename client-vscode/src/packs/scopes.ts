/** Writes and reads the text of scopes, and keeps them on the same code through edits and renames. */

import path from "node:path";

/** For an absolute path, returns the innermost of `folders` that holds it. */
export function folderOf<Folder extends { fsPath: string }>(
  scope: string,
  folders: Folder[],
): Folder | undefined {
  if (!path.isAbsolute(scope)) {
    return undefined;
  }
  return folders
    .map((folder) => ({ folder, relative: path.relative(folder.fsPath, scope) }))
    .filter(({ relative }) => relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative))
    .sort((a, b) => a.relative.length - b.relative.length)[0]?.folder;
}

interface Position {
  line: number;
  character: number;
}

/** A range that ends at the start of a line does not include that line. */
export function linesScope(file: string, start: Position, end?: Position): string {
  const last = end && (end.character === 0 && end.line > start.line ? end.line : end.line + 1);
  return `${file}:${start.line + 1}${last ? `-${last}` : ""}`;
}

/** Keeps a scope of lines on the same code when `text` replaces a range of `file`. */
export function afterEdit(
  scope: string,
  file: string,
  { range: { start, end }, text }: { range: { start: Position; end: Position }; text: string },
): string {
  const lines = scope.startsWith(`${file}:`) && /^(\d+)-(\d+)$/.exec(scope.slice(file.length + 1));
  if (!lines) {
    return scope;
  }
  const [first, last] = [Number(lines[1]) - 1, Number(lines[2]) - 1];
  const added = text.split("\n").length - 1;
  const growth = added - (end.line - start.line);
  const isAbove = end.line < first || (end.line === first && end.character === 0);
  if (start.line > last) {
    return scope;
  }
  const from = isAbove ? first + growth : Math.min(first, start.line);
  const to = end.line <= last ? last + growth : start.line + added - (end.character === 0 ? 1 : 0);
  return `${file}:${from + 1}-${Math.max(from, to) + 1}`;
}

/** Keeps a scope on the same code when the file or folder `from` becomes `to`. */
export function afterRename(scope: string, from: string, to: string): string {
  const rest = scope.slice(from.length);
  return scope.startsWith(from) && /^($|[/:#])/.test(rest) ? to + rest : scope;
}

/** Returns the scope that a prompt opens with: a lone word, one in backticks, or one that is spelt like code. */
export function leadingScope(prompt: string): string | undefined {
  const quoted = /^\s*`([^`]+)`/.exec(prompt)?.[1];
  const [first = "", ...rest] = prompt.trim().split(/\s+/);
  const word = first.replace(/(\(\))?[,:;?!.]*$/, "");
  const isCode = /^@changes|[\w.][./:#]+\w|[_/]|\p{Ll}\p{Lu}/u.test(word) && /^[\w@./]/.test(word);
  const isLone = rest.length === 0 && /^\w+$/.test(first);
  return quoted ?? (isCode || isLone ? word : undefined);
}
