/** Lists where a basket can be sent, and chooses among those destinations. */

import * as vscode from "vscode";

import { requireAnswer, plainItem } from "../commands";
import { chatIsAvailable } from "../packs/chat";
import type { ConversationsResult } from "../protocol";

interface Agent {
  kind: "agent";
  conversation: string;
  host: string;
  hostTitle: string;
  /** Set only if its host has other conversations. */
  title?: string;
}

export type Destination = { kind: "chat" | "clipboard" } | Agent;

/** Returns the agents that take packs. No hook sees the prompts of a sub-agent or of a ChatMemory. */
function agents(listed: ConversationsResult | undefined): Agent[] {
  const live = (listed?.conversations ?? []).filter(({ agent, host }) => !agent && host !== "chat");
  return live.map(({ conversation, host, hostTitle, title }) => {
    const isAlone = live.filter((each) => each.host === host).length === 1;
    return {
      kind: "agent",
      conversation,
      host,
      hostTitle,
      title: isAlone ? undefined : title || conversation,
    };
  });
}

/** Returns the first that is available of: the user's choice, the agent that is shown, chat and the clipboard. */
export async function destinationFor(
  chosen: Destination | undefined,
  listed: ConversationsResult | undefined,
): Promise<Destination> {
  if (chosen?.kind === "clipboard") {
    return chosen;
  }
  const live = agents(listed);
  const agent = chosen
    ? live.find(({ conversation }) => chosen.kind === "agent" && conversation === chosen.conversation)
    : live.find(({ conversation, host }) => conversation === listed?.shown && host !== "vscode");
  return agent ?? { kind: (await chatIsAvailable()) ? "chat" : "clipboard" };
}

export function describeDestination(to: Destination): {
  icon: string;
  label: string;
  description?: string;
  detail: string;
} {
  switch (to.kind) {
    case "chat":
      return {
        icon: "send",
        label: vscode.l10n.t("Send to chat"),
        detail: vscode.l10n.t("At once, with the task of the next conversation"),
      };
    case "clipboard":
      return {
        icon: "copy",
        label: vscode.l10n.t("Copy to the clipboard"),
        detail: vscode.l10n.t("For any other chat, with the task of the next conversation"),
      };
    case "agent":
      return {
        icon: "send",
        label: vscode.l10n.t("Send to {0}", to.hostTitle),
        description: to.title,
        detail: vscode.l10n.t("With your next prompt. The agent has its task already"),
      };
  }
}

/** Asks the user for a destination. Returns undefined for the automatic choice. */
export async function askDestination(
  listed: ConversationsResult | undefined,
): Promise<Destination | undefined> {
  const chat: Destination[] = (await chatIsAvailable()) ? [{ kind: "chat" }] : [];
  const all: Destination[] = [...chat, ...agents(listed), { kind: "clipboard" }];
  const items: (vscode.QuickPickItem & { to?: Destination })[] = [
    ...all.map((to) => {
      const { icon, label, description, detail } = describeDestination(to);
      return { ...plainItem(label, description, detail), iconPath: new vscode.ThemeIcon(icon), to };
    }),
    {
      label: vscode.l10n.t("Automatic"),
      detail: vscode.l10n.t("The agent on show, else chat, else the clipboard"),
      iconPath: new vscode.ThemeIcon("sync"),
    },
  ];
  const options = { title: vscode.l10n.t("Where should the basket go?"), matchOnDescription: true };
  return (await requireAnswer(vscode.window.showQuickPick(items, options))).to;
}
