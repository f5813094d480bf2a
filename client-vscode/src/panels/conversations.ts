/** Names the conversation that the panels show, and lets the user choose another. */

import * as vscode from "vscode";

import { requireAnswer, registerCommands, showError } from "../commands";
import type { Focus } from "../editor/focus";
import { type ConversationsResult, type ConversationSummary, DRAFT } from "../protocol";
import type { Server } from "../server/server";
import { formatTime, oneLine, withoutIcons } from "../plainText";

type Choice = vscode.QuickPickItem & { conversation?: string };

function agentTitle({ hostTitle, agent }: Pick<ConversationSummary, "hostTitle" | "agent">): string {
  return agent ? vscode.l10n.t("{0} sub-agent", hostTitle) : hostTitle;
}

function nameOf(listed: ConversationSummary): string {
  return [agentTitle(listed), oneLine(listed.title)].filter(Boolean).join(" · ");
}

export function shownName(focus: Focus): string {
  const { conversations = [], shown } = focus.state.conversations ?? {};
  const current = conversations.find(({ conversation }) => conversation === shown);
  if (current) {
    return nameOf(current);
  }
  if (shown) {
    return shown;
  }
  return conversations.length ? vscode.l10n.t("The next conversation") : vscode.l10n.t("No conversation yet");
}

/** Returns the folder and the conversation for a panel's title, where either could be in doubt. */
export function shownLabel(focus: Focus): string | undefined {
  const name = focus.state.conversations?.conversations.length ? shownName(focus) : undefined;
  return [focus.folderLabel, name].filter(Boolean).join(" · ") || undefined;
}

function choices({
  conversations = [],
  shown,
  following = true,
}: Partial<ConversationsResult> = {}): Choice[] {
  const notes = (isShown: boolean, ...rest: string[]) =>
    [...rest, ...(isShown ? [vscode.l10n.t("shown")] : [])].join(" · ");
  return [
    {
      label: vscode.l10n.t("The active conversation"),
      description: notes(following, vscode.l10n.t("whichever was last at work")),
      iconPath: new vscode.ThemeIcon("pulse"),
    },
    {
      label: vscode.l10n.t("The next conversation"),
      description: notes(!following && shown === DRAFT, vscode.l10n.t("it starts with this task")),
      iconPath: new vscode.ThemeIcon("add"),
      conversation: DRAFT,
    },
    { label: vscode.l10n.t("Live conversations"), kind: vscode.QuickPickItemKind.Separator },
    ...conversations.map(({ conversation, title, hostTitle, agent, seen }) => ({
      label: withoutIcons(oneLine(title) || agent || conversation),
      description: notes(
        conversation === shown,
        agentTitle({ hostTitle, agent }),
        formatTime(seen, vscode.env.language),
      ),
      iconPath: new vscode.ThemeIcon(agent ? "indent" : "comment-discussion"),
      conversation,
    })),
  ];
}

export function registerConversations(server: Server, focus: Focus): vscode.Disposable {
  /** Set while the user prepares the next conversation, so that the panels follow it once it begins. */
  let awaitingNew: { folder?: string; known: string[] } | undefined;

  async function showConversation(): Promise<void> {
    const folder = focus.folder?.uri.toString();
    const listed = await server.request("ctxls/conversations", { folder });
    const options = { title: vscode.l10n.t("Show which conversation?"), matchOnDescription: true };
    const { conversation } = await requireAnswer(vscode.window.showQuickPick(choices(listed), options));
    const known = listed.conversations.map((each) => each.conversation);
    awaitingNew = conversation === DRAFT ? { folder, known } : undefined;
    await server.request("ctxls/showConversation", { folder, conversation });
  }

  return vscode.Disposable.from(
    registerCommands({ showConversation }),
    focus.onDidChangeState(() => {
      const { folder, known } = awaitingNew ?? {};
      const listed = focus.state.conversations?.conversations ?? [];
      const hasNew = listed.some(({ conversation, agent }) => !agent && !known?.includes(conversation));
      if (awaitingNew && hasNew && folder === focus.folder?.uri.toString()) {
        awaitingNew = undefined;
        server.request("ctxls/showConversation", { folder }).catch(showError);
      }
    }),
  );
}
