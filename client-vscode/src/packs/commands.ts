/** Registers the commands that send, attach, preview and copy the pack for the cursor. */

import * as vscode from "vscode";

import { registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import type { PackResult } from "../protocol";
import type { Server } from "../server/server";
import { chatIsAvailable } from "./chat";
import { type Delivery, promptFor } from "./delivery";
import { cursorOf } from "./places";

const PROMPT = promptFor("the code I am working on, with its callers, callees, tests");

export function withPackProgress<T>(pack: () => Promise<T>): Thenable<T> {
  const title = vscode.l10n.t("ctxls: making the pack");
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, pack);
}

export function registerPackCommands(server: Server, focus: Focus, delivery: Delivery): vscode.Disposable {
  /** A pack carries the task on show, unless it goes to chat: that may be another conversation, and has its hooks. */
  async function packForCursor({ forChat = false } = {}): Promise<PackResult> {
    const { folder } = focus;
    const cursor = folder && cursorOf(focus);
    const scope = cursor && {
      textDocument: { uri: cursor.uri },
      ...(cursor.selection ? { range: cursor.selection } : { position: cursor.position }),
    };
    const maxTokens =
      vscode.workspace.getConfiguration("ctxls", folder).get<number | null>("maxTokens") ?? undefined;
    const conversation = forChat ? undefined : focus.state.task?.conversation;
    return withPackProgress(() => server.request("ctxls/pack", { ...scope, maxTokens, conversation }));
  }

  async function toChat(prompt?: string): Promise<void> {
    const forChat = await chatIsAvailable();
    const pack = await packForCursor({ forChat });
    await (forChat
      ? delivery.toChat(pack, prompt)
      : delivery.copy(pack, vscode.l10n.t("Chat is not available here.")));
  }

  return registerCommands({
    send: () => toChat(PROMPT),
    attach: () => toChat(),
    copy: async () => delivery.copy(await packForCursor()),
    preview: async () => delivery.preview(delivery.files.add(await packForCursor())),
  });
}
