/** Draws what an attached agent holds as rows of the Context panel, and sends it again on request. */

import path from "node:path";

import * as vscode from "vscode";

import { requireAnswer, plainItem, registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import { withPackProgress } from "../packs/commands";
import type { Delivery } from "../packs/delivery";
import { fileIn } from "../packs/places";
import { openCommand, type Row } from "../panels/tree";
import type { HeldResult, HeldItem } from "../protocol";
import type { Server } from "../server/server";
import { formatTime } from "../plainText";
import { capOf } from "./basket";

/** Commands get the row that they were run on: its items, and the conversation that it was drawn for. */
interface HeldRow extends Row {
  held: HeldResult;
}

/** A longer group starts folded, which leaves the cursor's pack in view. */
const MOST_UNFOLDED = 4;

function stateText(state: HeldItem["state"]): string {
  return {
    waiting: vscode.l10n.t("Goes with your next prompt"),
    changed: vscode.l10n.t("Changed since sent"),
    gone: vscode.l10n.t("Gone at a compaction"),
    current: vscode.l10n.t("Current"),
  }[state];
}

function itemRow(held: HeldResult, item: HeldItem): HeldRow {
  const { label, kind, state, time } = item;
  const when = time === null ? undefined : formatTime(time, vscode.env.language);
  const line = /:(\d+)-\d*$/.exec(label)?.[1];
  const isWaiting = state === "waiting";
  return {
    held: { ...held, items: [item] },
    label: kind === "file" ? path.posix.basename(label) : label,
    icon: isWaiting ? "clock" : kind === "file" ? "file" : "package",
    description: isWaiting ? vscode.l10n.t("waiting") : when,
    tooltip: [label, stateText(state), when && vscode.l10n.t("The agent got it: {0}", when)]
      .filter(Boolean)
      .join("\n"),
    contextValue: isWaiting ? "waiting" : "held",
    command: item.path
      ? openCommand(fileIn(held.folder, item.path), line ? Number(line) : undefined)
      : undefined,
  };
}

function groupRows(held: HeldResult, state: HeldItem["state"], icon: string): HeldRow[] {
  const items = held.items.filter((item) => item.state === state);
  const row = {
    held: { ...held, items },
    id: `held.${state}`,
    label: stateText(state),
    icon,
    description: String(items.length),
    contextValue: state === "current" ? undefined : "held",
    folded: state === "current" || items.length > MOST_UNFOLDED,
    children: items.map((item) => itemRow(held, item)),
  };
  return items.length ? [row] : [];
}

/** Returns no rows unless the conversation that is shown is an attached agent's. */
export function heldRows({ state: { held, task, conversations } }: Focus): Row[] {
  if (!held || !task?.attached || task.conversation !== held.conversation) {
    return [];
  }
  const shown = conversations?.conversations.find(({ conversation }) => conversation === held.conversation);
  return [
    {
      id: "held",
      label: vscode.l10n.t("Agent holds"),
      icon: "hubot",
      description: held.items.length ? shown?.hostTitle : vscode.l10n.t("no code yet"),
      tooltip: [
        vscode.l10n.t("The files that the agent has read and the packs that it was sent"),
        shown?.hostTitle,
        shown?.title,
      ]
        .filter(Boolean)
        .join("\n"),
      children: [
        ...held.items.filter(({ state }) => state === "waiting").map((item) => itemRow(held, item)),
        ...groupRows(held, "changed", "diff-modified"),
        ...groupRows(held, "gone", "circle-slash"),
        ...groupRows(held, "current", "check"),
      ],
    },
  ];
}

export function registerHeldCommands(server: Server, focus: Focus, delivery: Delivery): vscode.Disposable {
  async function ask(waiting: boolean): Promise<HeldResult> {
    const { held } = focus.state;
    const items = (held?.items ?? [])
      .filter(({ state }) => (state === "waiting") === waiting)
      .map((item) => ({ ...plainItem(item.label, stateText(item.state)), item }));
    if (!held || items.length === 0) {
      throw new Error(
        waiting
          ? vscode.l10n.t("No pack is waiting for a prompt.")
          : vscode.l10n.t("The conversation on show holds no code."),
      );
    }
    const { item } = await requireAnswer(
      vscode.window.showQuickPick(items, { title: vscode.l10n.t("Which item?") }),
    );
    return { ...held, items: [item] };
  }

  return registerCommands({
    async "held.sendAgain"(row?: Partial<HeldRow>) {
      const { folder, conversation, items } = row?.held ?? (await ask(false));
      const scopes = [...new Set(items.flatMap((item) => item.scopes))];
      const toSend = scopes.map((scope) => ({ scope }));
      const pack = await withPackProgress(() =>
        server.request("ctxls/basket", { folder, items: toSend, maxTokens: capOf(folder), withTask: false }),
      );
      if (pack.items.every(({ shown }) => shown === "nothing")) {
        throw new Error(vscode.l10n.t("It cannot be sent again. {0}", pack.items[0]?.problem ?? ""));
      }
      await delivery.post(pack, conversation, scopes);
    },
    async "held.cancel"(row?: Partial<HeldRow>) {
      const { folder, conversation, items } = row?.held ?? (await ask(true));
      for (const { label } of items) {
        await server.request("ctxls/unpost", { folder, conversation, label });
      }
    },
  });
}
