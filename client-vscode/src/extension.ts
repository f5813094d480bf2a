/** Wires the server to the editor, the panels, the commands and the agent's tools. */

import * as l10n from "@vscode/l10n";
import * as vscode from "vscode";

import { registerContext } from "./basket/register";
import { registerParticipant } from "./chat/participant";
import { registerCommands } from "./commands";
import { Focus } from "./editor/focus";
import { trackModel } from "./editor/model";
import { attachAgentMode } from "./hosts/agentMode";
import { registerSetup } from "./hosts/setup";
import { budgetPanel } from "./panels/budget";
import { warnOfCompaction } from "./panels/compactionWarning";
import { registerConversations } from "./panels/conversations";
import { itemsPanel } from "./panels/budgetItems";
import { registerOutputs } from "./panels/outputs";
import { statusBar } from "./panels/statusBar";
import { PROGRAM_SETTINGS } from "./server/command";
import { localFolders, Server } from "./server/server";
import { registerTask } from "./task/register";
import { timelinePanel } from "./timeline/panel";
import { registerTools } from "./tools";
import { registerWelcome } from "./welcome";

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  l10n.config({ contents: vscode.l10n.bundle ?? {} });
  const log = vscode.window.createOutputChannel("ctxls", { log: true });
  const server = new Server(context, log);
  const focus = new Focus(server);
  context.subscriptions.push(
    focus,
    trackModel(server, context.globalState),
    budgetPanel(server, focus, context.extensionUri),
    registerContext(server, focus, context.workspaceState, log),
    registerTask(server, focus),
    itemsPanel(focus),
    timelinePanel(server, focus),
    statusBar(server, focus),
    warnOfCompaction(focus, context.workspaceState),
    registerOutputs(server),
    registerWelcome(server, focus, context, log),
    registerTools(server, focus),
    registerParticipant(server, focus),
    registerConversations(server, focus),
    registerSetup(server, focus),
    attachAgentMode(server, focus, context.environmentVariableCollection, log),
    registerCommands({ restart: () => server.restart(), showLog: () => log.show() }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (PROGRAM_SETTINGS.some((key) => event.affectsConfiguration(key))) {
        server.restart();
      }
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      if (server.lifecycle.name === "noFolder" || localFolders().length === 0) {
        server.restart();
      }
    }),
  );
  stopServer = () => server.stop();
  server.restart();
}

export async function deactivate(): Promise<void> {
  await stopServer?.();
}
