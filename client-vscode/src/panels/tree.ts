/** A tree view drawn from a list of rows. */

import * as vscode from "vscode";

import { oneLine } from "../text";

export interface Row extends Pick<
  vscode.TreeItem,
  "description" | "command" | "contextValue" | "resourceUri" | "checkboxState"
> {
  /** Shown as plain text. */
  label: string;
  /** Keeps a group folded or unfolded while its label changes. Unique in the tree. */
  id?: string;
  icon?: string;
  tooltip?: string;
  children?: Row[];
  /** Until the user unfolds it. */
  folded?: boolean;
}

export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;
  private rows: Row[] = [];

  constructor(id: string) {
    this.view = vscode.window.createTreeView(id, {
      treeDataProvider: this,
      manageCheckboxStateManually: true,
    });
  }

  show(rows: Row[]): void {
    this.rows = rows;
    this.changed.fire(undefined);
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows;
  }

  getTreeItem({ label, id, icon, tooltip, children, folded, ...rest }: Row): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const state = children?.length ? (folded ? Collapsed : Expanded) : None;
    return Object.assign(new vscode.TreeItem(oneLine(label), state), rest, {
      // VS Code would remember an empty group as folded, and hide its first rows.
      id: state === None ? undefined : id,
      tooltip: tooltip ?? label,
      iconPath: icon ? new vscode.ThemeIcon(icon) : rest.resourceUri && vscode.ThemeIcon.File,
    });
  }

  dispose(): void {
    this.view.dispose();
  }
}
