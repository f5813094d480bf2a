/** Registers the commands, and the drop target, that put something into the basket. */

import * as vscode from "vscode";

import { requireAnswer, registerCommands, showError } from "../commands";
import type { Focus } from "../editor/focus";
import { folderIn, type Place, placeOfCursor, placeOfEntry } from "../packs/places";
import type { Server } from "../server/server";
import type { Baskets } from "./baskets";
import { askProblems, type Problem } from "./problems";
import { askHit } from "./search";

const URI_LIST = "text/uri-list";
const NOTICE_MS = 4000;

/** One file that cannot be added does not keep the others out. */
async function placesOf(uris: vscode.Uri[]): Promise<Place[]> {
  const results = await Promise.allSettled(uris.map(placeOfEntry));
  const failure = results.find((result) => result.status === "rejected");
  if (failure) {
    showError(failure.reason);
  }
  return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

/** A remote window names the server's files by a scheme of its own. */
function droppedUri(line: string): vscode.Uri {
  const uri = vscode.Uri.parse(line);
  return uri.scheme === "vscode-remote" ? vscode.Uri.file(uri.path) : uri;
}

export function dropInto<Row>(baskets: Baskets): vscode.TreeDragAndDropController<Row> {
  async function drop(transfer: vscode.DataTransfer): Promise<void> {
    const lines = (await transfer.get(URI_LIST)?.asString())?.split(/\r?\n/) ?? [];
    await baskets.add(await placesOf(lines.filter((line) => line && !line.startsWith("#")).map(droppedUri)));
  }
  return {
    dropMimeTypes: [URI_LIST],
    dragMimeTypes: [],
    handleDrop: (_row, transfer) => drop(transfer).catch(showError),
  };
}

export function registerAdding(server: Server, focus: Focus, baskets: Baskets): vscode.Disposable {
  /** The panel may be out of sight, so the status bar answers too. */
  async function add(places: Place[]): Promise<void> {
    if (places.length) {
      await baskets.add(places);
      vscode.window.setStatusBarMessage(`$(check) ${vscode.l10n.t("Added to the ctxls basket")}`, NOTICE_MS);
    }
  }

  const addCursor = () => add([placeOfCursor(focus)]);
  const addChanges = () => add([{ folder: folderIn(focus), scope: "@changes" }]);
  const addProblem = async (problems?: Problem[]) =>
    add(Array.isArray(problems) ? problems : await askProblems());

  async function addHit(): Promise<void> {
    const folder = folderIn(focus);
    await add([{ folder, scope: await requireAnswer(askHit(server, folder)) }]);
  }

  /** The explorer passes the entry that was clicked, and all that are selected. A row of the panel passes itself. */
  async function addFiles(
    clicked?: vscode.Uri | { resourceUri?: vscode.Uri },
    selected?: unknown,
  ): Promise<void> {
    const one = clicked instanceof vscode.Uri ? clicked : clicked?.resourceUri;
    const several = Array.isArray(selected) ? selected.filter((each) => each instanceof vscode.Uri) : [];
    const options = { canSelectMany: true, defaultUri: focus.folder?.uri, openLabel: vscode.l10n.t("Add") };
    const uris = several.length
      ? several
      : one
        ? [one]
        : await requireAnswer(vscode.window.showOpenDialog(options));
    await add(await placesOf(uris));
  }

  async function choose(): Promise<void> {
    const choice = (icon: string, label: string, run: () => Promise<void>) => ({
      label,
      iconPath: new vscode.ThemeIcon(icon),
      run,
    });
    const here = focus.cursor?.selection
      ? vscode.l10n.t("The selection")
      : vscode.l10n.t("The symbol at the cursor");
    const choices = [
      ...(focus.cursor ? [choice("symbol-method", here, addCursor)] : []),
      choice("search", vscode.l10n.t("A search hit…"), addHit),
      choice("files", vscode.l10n.t("Files…"), addFiles),
      choice("diff", vscode.l10n.t("The current changes"), addChanges),
      choice("warning", vscode.l10n.t("A problem…"), addProblem),
    ];
    await (
      await requireAnswer(vscode.window.showQuickPick(choices, { title: vscode.l10n.t("Add to the basket") }))
    ).run();
  }

  return registerCommands({
    "basket.add": choose,
    "basket.addCursor": addCursor,
    "basket.addFiles": addFiles,
    "basket.addHit": addHit,
    "basket.addChanges": addChanges,
    "basket.addProblem": addProblem,
  });
}
