/** Guides the first run with the walkthrough, a first pack, and an offer to set up the agents that are there. */

import * as vscode from "vscode";

import { registerCommands } from "./commands";
import type { Focus } from "./editor/focus";
import type { HostStatus } from "./protocol";
import type { Server } from "./server/server";
import { messageOf } from "./plainText";

const WELCOMED = "welcomed";
const OFFERED = "offeredHosts";
const OFFER_SETTING = "ctxls.offerSetUp";

function awaitsSetup({ host, present, project, user }: HostStatus): boolean {
  return host !== "vscode" && present && project.state === "not set up" && user.state === "not set up";
}

export function registerWelcome(
  server: Server,
  focus: Focus,
  { globalState, extension }: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const getStarted = () =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension.id}#start`, false);

  /** The walkthrough may be all that is open. The project's most central code then stands in for the cursor. */
  async function sendFirstPack(): Promise<void> {
    const { cursor, folder } = focus;
    if (folder && !cursor) {
      const { parts } = await vscode.window.withProgress(
        {
          location: vscode.ProgressLocation.Notification,
          title: vscode.l10n.t("Finding code to start with"),
        },
        () => server.request("ctxls/pack", { folder: folder.uri.toString(), mode: "brief" }),
      );
      const central = parts.at(-1)?.items[0];
      if (central) {
        await vscode.window.showTextDocument(vscode.Uri.joinPath(folder.uri, central.path), {
          viewColumn: vscode.ViewColumn.Beside,
          selection: new vscode.Range(central.start - 1, 0, central.start - 1, 0),
        });
      }
    }
    await vscode.commands.executeCommand("ctxls.send");
  }

  /** Each agent is offered once. */
  async function offerSetup(): Promise<void> {
    const wanted = vscode.workspace.getConfiguration().get<boolean>(OFFER_SETTING);
    if (!wanted || !vscode.workspace.isTrusted || server.lifecycle.name !== "running") {
      return;
    }
    const { hosts } = await server.request("ctxls/hosts", { folder: focus.folder?.uri.toString() });
    const offered = globalState.get<string[]>(OFFERED, []);
    const found = hosts.filter((each) => awaitsSetup(each) && !offered.includes(each.host));
    if (found.length === 0) {
      return;
    }
    await globalState.update(OFFERED, [...offered, ...found.map(({ host }) => host)]);
    const names = new Intl.ListFormat(vscode.l10n.bundle ? vscode.env.language : "en").format(
      found.map(({ title }) => title),
    );
    const message = vscode.l10n.t(
      "ctxls found {0}. Set-up shows an agent's budget here, trims its output and keeps your prompts and constraints through compaction.",
      names,
    );
    if (await vscode.window.showInformationMessage(message, vscode.l10n.t("Set Up…"))) {
      await vscode.commands.executeCommand("ctxls.setUp", found.length === 1 ? found[0]?.host : undefined);
    }
  }

  function offer(): void {
    offerSetup().catch((error: unknown) => log.warn(`No set-up was offered: ${messageOf(error)}`));
  }

  // VS Code opens a walkthrough by itself only when it has seen the install happen.
  if (!globalState.get(WELCOMED)) {
    void globalState.update(WELCOMED, true);
    if (vscode.workspace.getConfiguration().get("workbench.welcomePage.walkthroughs.openOnInstall")) {
      void getStarted();
    }
  }

  return vscode.Disposable.from(
    registerCommands({ getStarted, sendFirstPack }),
    focus.onDidChangeState((part) => {
      if (part === "budget" && focus.state.budget?.sent) {
        void vscode.commands.executeCommand("setContext", "ctxls.hasSent", true);
      }
    }),
    server.onDidChangeLifecycle(offer),
    vscode.workspace.onDidGrantWorkspaceTrust(offer),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration(OFFER_SETTING) && offer(),
    ),
  );
}
