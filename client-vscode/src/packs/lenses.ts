/** Provides the optional CodeLens, which shows a function's callers, and the size of its pack. */

import * as vscode from "vscode";

import { registerCommands } from "../commands";
import { exact } from "../figures";
import type { LensResult } from "../protocol";
import { localFolders, type Server } from "../server/server";
import type { Delivery } from "./delivery";
import { fileIn, type Place, placeOf } from "./places";

const SETTING = "ctxls.codeLens";

interface Lens extends vscode.CodeLens {
  /** Only the lenses in view are resolved, and the two of a function share one request. */
  describe(): Promise<vscode.Command>;
}

function callersCommand(
  at: vscode.Location,
  folder: string,
  { resolved, possible, calls }: LensResult,
): vscode.Command {
  const certain = resolved === 1 ? vscode.l10n.t("1 caller") : vscode.l10n.t("{0} callers", exact(resolved));
  const places = calls.map(
    ({ path, line }) => new vscode.Location(fileIn(folder, path), new vscode.Position(line - 1, 0)),
  );
  return {
    title: possible ? vscode.l10n.t("{0}, {1} possible", certain, exact(possible)) : certain,
    command: places.length ? "editor.action.showReferences" : "",
    arguments: [at.uri, at.range.start, places],
  };
}

function packCommand(place: Place, { tokens, source }: LensResult): vscode.Command {
  return {
    title: vscode.l10n.t("pack: {0} tokens", exact(tokens, source)),
    tooltip: vscode.l10n.t("Preview this function's pack"),
    command: "ctxls.previewScope",
    arguments: [place],
  };
}

export function registerLenses(server: Server, delivery: Delivery): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const provider: vscode.CodeLensProvider<Lens> = {
    onDidChangeCodeLenses: changed.event,
    async provideCodeLenses({ uri }, token) {
      if (server.lifecycle.name !== "running" || !vscode.workspace.getWorkspaceFolder(uri)) {
        return [];
      }
      const { folder } = placeOf(uri);
      // A file that ctxls does not read has no lenses, which is nothing to report.
      const { lenses } = await server
        .request("ctxls/lenses", { folder, textDocument: { uri: uri.toString() } }, token)
        .catch(() => ({ lenses: [] }));
      return lenses.flatMap(({ line, scope }) => {
        const at = new vscode.Location(uri, new vscode.Position(line - 1, 0));
        let asked: Promise<LensResult> | undefined;
        const callers = () => (asked ??= server.request("ctxls/lens", { folder, scope }));
        return [
          async () => callersCommand(at, folder, await callers()),
          async () => packCommand({ folder, scope }, await callers()),
        ].map((describe) => Object.assign(new vscode.CodeLens(at.range), { describe }));
      });
    },
    async resolveCodeLens(lens) {
      lens.command = await lens
        .describe()
        .catch(() => ({ title: vscode.l10n.t("not indexed"), command: "" }));
      return lens;
    },
  };

  let registered: vscode.Disposable | undefined;
  function applySetting(): void {
    registered?.dispose();
    registered = vscode.workspace.getConfiguration().get<boolean>(SETTING)
      ? vscode.languages.registerCodeLensProvider({ scheme: "file" }, provider)
      : undefined;
  }
  applySetting();

  return vscode.Disposable.from(
    { dispose: () => void registered?.dispose() },
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(SETTING)) {
        applySetting();
      }
    }),
    server.onDidChangeLifecycle(() => changed.fire()),
    server.onDidPush((part) => {
      if (
        part === "status" &&
        localFolders().some(({ uri }) => server.stateOf(uri).status?.state === "ready")
      ) {
        changed.fire();
      }
    }),
    registerCommands({
      previewScope: async (place: Place) =>
        delivery.preview(delivery.files.add(await server.request("ctxls/pack", place))),
    }),
  );
}
