/** Shortens the name of an item in the window for a narrow panel. Its tooltip has the whole label. */

import path from "node:path";

import * as l10n from "@vscode/l10n";

import type { BudgetItem } from "../protocol";

/** Matches the folders of an absolute path. They are alike from row to row, and would push the file's name out of sight. */
const FOLDERS = /(?<=^|[\s"'=])(?:[A-Za-z]:|~)?[\\/](?:[\w.@-]+[\\/])+(?=[\w.@-])/g;
/** Matches the `pattern=` of `Grep pattern=total`. */
const FIRST_ARGUMENT_NAME = /(?<=^\w+ )\w+=/;

export function itemName({ label, kind, path: file }: Pick<BudgetItem, "label" | "kind" | "path">): string {
  if (file) {
    return path.basename(file);
  }
  if (kind === "summary") {
    return l10n.t("Summary of older turns");
  }
  const isTool = kind === "call" || kind === "result";
  return isTool ? label.replace(FIRST_ARGUMENT_NAME, "").replace(FOLDERS, "") : label;
}
