/** Draws a tree view from a list of rows. */

import * as vscode from "vscode";

import { exact } from "../figures";
import type { Source } from "../protocol";
import { oneLine } from "../plainText";

export interface Row extends Pick<
  vscode.TreeItem,
  "description" | "command" | "contextValue" | "resourceUri" | "checkboxState"
> {
  /** Shown as plain text. */
  label: string;
  /** Keeps a row folded, selected or focused while its label or its place changes. Unique in the tree. */
  id?: string;
  icon?: string;
  tooltip?: string;
  children?: Row[];
  /** The row starts folded, until the user unfolds it. */
  folded?: boolean;
}

/** What a keybinding passes to a command that a menu would pass its row to. */
export const FOCUSED = "focused";
/** Each try takes two round trips to the window, and a redraw takes one for each level of the tree. */
const FOCUS_TRIES = 20;

export function tokensText(tokens: number, source?: Source): string {
  return vscode.l10n.t("{0} tokens", exact(tokens, source));
}

export function openCommand(uri: vscode.Uri, line?: number): vscode.Command {
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  return { title: vscode.l10n.t("Open"), command: "vscode.open", arguments: [uri, { selection }] };
}

/** Returns the command of a row that runs `ctxls.NAME` when it is clicked. */
export function runCommand(name: string, ...args: unknown[]): vscode.Command {
  return { title: name, command: `ctxls.${name}`, arguments: args };
}

function differences(a: readonly Row[], b: readonly Row[]): Row[] {
  return [...a, ...b].filter((row) => a.includes(row) !== b.includes(row));
}

export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;
  private rows: Row[] = [];
  private drawn = "[]";
  private fetched = 0;

  constructor(id: string, options: Omit<vscode.TreeViewOptions<Row>, "treeDataProvider"> = {}) {
    this.view = vscode.window.createTreeView(id, {
      treeDataProvider: this,
      manageCheckboxStateManually: true,
      ...options,
    });
  }

  /** Draws only what is new: VS Code holds back, for 200 ms, a change that closely follows another. */
  show(rows: Row[]): void {
    const drawn = JSON.stringify(rows);
    if (drawn !== this.drawn) {
      this.drawn = drawn;
      this.rows = rows;
      this.redraw();
    }
  }

  redraw(): void {
    this.changed.fire(undefined);
  }

  /**
   * Returns the row with the keyboard's focus. VS Code tells only of the selection, so that is toggled and put back.
   * During a redraw the selection lacks the rows that are yet to be fetched, so one that crosses it asks again.
   */
  async focused(): Promise<Row | undefined> {
    for (let tries = 0; tries < FOCUS_TRIES; tries++) {
      const [fetched, before] = [this.fetched, this.view.selection];
      await vscode.commands.executeCommand("list.toggleSelection");
      const [toggled] = differences(before, this.view.selection);
      await vscode.commands.executeCommand("list.toggleSelection");
      if (toggled && fetched === this.fetched && differences(before, this.view.selection).length === 0) {
        return toggled;
      }
    }
    return undefined;
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows;
  }

  getTreeItem({ label, id, icon, tooltip, children, folded, ...rest }: Row): vscode.TreeItem {
    this.fetched++;
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const state = children?.length ? (folded ? Collapsed : Expanded) : None;
    return Object.assign(new vscode.TreeItem(oneLine(label), state), rest, {
      // VS Code would remember an empty group as folded, and hide its first rows.
      id: children?.length === 0 ? undefined : id,
      tooltip: tooltip ?? label,
      iconPath: icon ? new vscode.ThemeIcon(icon) : rest.resourceUri && vscode.ThemeIcon.File,
    });
  }

  dispose(): void {
    this.view.dispose();
  }
}
