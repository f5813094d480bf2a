/** Lists the editor's tabs, across its groups. */

import * as vscode from "vscode";

export function tabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function textTabs(matches: (uri: vscode.Uri) => boolean): vscode.Tab[] {
  return tabs().filter(({ input }) => input instanceof vscode.TabInputText && matches(input.uri));
}
