/** Shows a quick pick that searches the code as the user types. */

import * as vscode from "vscode";

import { plainItem } from "../commands";
import type { Hit } from "../protocol";
import type { Server } from "../server/server";
import { messageOf } from "../plainText";

const SETTLE_MS = 150;
const MOST_HITS = 30;
/** The lines to take on each side of a hit that is in no definition. */
const NEARBY_LINES = 5;

type Item = vscode.QuickPickItem & { scope?: string };

function hitItem({ path, line, symbol, start, end, text }: Hit): Item {
  const lines = symbol ? `${start}-${end}` : `${Math.max(1, line - NEARBY_LINES)}-${line + NEARBY_LINES}`;
  return { ...plainItem(symbol || path, `${path}:${line}`, text.trim()), scope: `${path}:${lines}` };
}

/** Returns the scope of the hit that the user picks, if any. */
export function askHit(server: Server, folder: string): Promise<string | undefined> {
  // Without `sortByLabel`, which the typings lack, VS Code would reorder the ranked hits.
  const picker = Object.assign(vscode.window.createQuickPick<Item>(), {
    title: vscode.l10n.t("Search for code to add"),
    placeholder: vscode.l10n.t("A name, a phrase or an error message"),
    sortByLabel: false,
  });
  let timer: NodeJS.Timeout | undefined;
  let asking = new vscode.CancellationTokenSource();

  async function search(query: string, token: vscode.CancellationToken): Promise<void> {
    const items = await server.request("ctxls/search", { folder, query, limit: MOST_HITS }, token).then(
      ({ hits }) =>
        hits.length ? hits.map(hitItem) : [{ label: vscode.l10n.t("Nothing was found. Try other words.") }],
      (error: unknown) => [plainItem(messageOf(error))],
    );
    if (!token.isCancellationRequested) {
      picker.items = items.map((item) => ({ ...item, alwaysShow: true }));
      picker.busy = false;
    }
  }

  function stop(): void {
    clearTimeout(timer);
    asking.cancel();
  }

  picker.onDidChangeValue((query) => {
    stop();
    const { token } = (asking = new vscode.CancellationTokenSource());
    picker.busy = query.trim() !== "";
    if (picker.busy) {
      timer = setTimeout(() => void search(query, token), SETTLE_MS);
    } else {
      picker.items = [];
    }
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const scope = picker.selectedItems[0]?.scope;
      if (scope) {
        resolve(scope);
        picker.hide();
      }
    });
    picker.onDidHide(() => {
      stop();
      picker.dispose();
      resolve(undefined);
    });
    picker.show();
  });
}
