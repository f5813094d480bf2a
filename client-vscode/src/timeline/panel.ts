/** Draws the Timeline panel: what happened in the conversation that is shown, filtered by kind or searched. */

import * as vscode from "vscode";

import { requireAnswer, registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import { shownLabel } from "../panels/conversations";
import { FoldedTree } from "../panels/foldedTree";
import type { Row } from "../panels/tree";
import type { Server } from "../server/server";
import { messageOf, oneLine } from "../plainText";
import { eventRows } from "./rows";
import { type Kind, kindNames, describeSearchResult } from "./wording";

const PAGE = 100;
const MOST_NAMED = 3;
/** An agent at work changes the state many times a second, and a search reads its whole transcript. */
const SETTLE_MS = 300;

type Search = { phrase: string; file?: undefined } | { file: string; phrase?: undefined };

/** Turns are left out: they would bury the rest, and the Budget panel charts them. */
function usualKinds(): Kind[] {
  return (Object.keys(kindNames()) as Kind[]).filter((kind) => kind !== "request");
}

/** A long list would crowd out the rows. */
function describeKinds(kinds: Kind[]): string {
  return kinds.length > MOST_NAMED
    ? vscode.l10n.t("{0} kinds of event", kinds.length)
    : kinds.map((kind) => kindNames()[kind][0]).join(", ");
}

function actionRow(label: string, icon: string, command: string): Row {
  return { label, icon, command: { title: label, command } };
}

async function askKinds(chosen: Kind[]): Promise<Kind[]> {
  const items = Object.entries(kindNames()).map(([name, [label, description]]) => ({
    label,
    description,
    name: name as Kind,
    picked: chosen.includes(name as Kind),
  }));
  const options = { title: vscode.l10n.t("Show these kinds of event"), canPickMany: true } as const;
  return (await requireAnswer(vscode.window.showQuickPick(items, options))).map(({ name }) => name);
}

async function askText(title: string, prompt: string, value?: string): Promise<string> {
  return (await requireAnswer(vscode.window.showInputBox({ title, prompt, value }))).trim();
}

export function timelinePanel(server: Server, focus: Focus): vscode.Disposable {
  const tree = new FoldedTree("ctxls.timeline");
  let [kinds, search]: [Kind[] | undefined, Search | undefined] = [undefined, undefined];
  let limit = PAGE;
  let timer: NodeJS.Timeout | undefined;
  let [loading, wantsFocus] = [false, false];

  async function contents(folder: string): Promise<{ rows: Row[]; message?: string }> {
    const [question, asked] = [search ?? { kinds: kinds ?? usualKinds() }, limit];
    const names = kinds && describeKinds(kinds);
    const wanted = search?.phrase ?? search?.file;
    const { events } = await server.request("ctxls/timeline", { folder, limit: asked, ...question });
    const { budget, task } = focus.state;
    const rows = eventRows(events, folder, budget?.source ?? "estimated", task?.suggested_constraints ?? []);
    if (events.length === asked) {
      rows.push(actionRow(vscode.l10n.t("Show earlier events"), "ellipsis", "ctxls.timeline.more"));
    } else if (events.length === 0 && (wanted ?? names)) {
      rows.push(actionRow(vscode.l10n.t("Show the whole timeline"), "clear-all", "ctxls.timeline.clear"));
    }
    const filtered =
      names && (events.length ? vscode.l10n.t("Only: {0}", names) : vscode.l10n.t("None yet: {0}", names));
    return { rows, message: wanted ? describeSearchResult(oneLine(wanted), events) : filtered };
  }

  /** Sends one request at a time, and none while the panel is out of sight. */
  async function load(): Promise<void> {
    const folder = focus.folder?.uri.toString();
    if (!tree.view.visible) {
      return;
    }
    if (loading) {
      loadSoon();
      return;
    }
    const takesFocus = wantsFocus;
    [loading, wantsFocus] = [true, false];
    const { rows, message } =
      folder && server.lifecycle.name === "running"
        ? await contents(folder).catch((error: unknown) => ({
            rows: [actionRow(vscode.l10n.t("Retry"), "refresh", "ctxls.timeline.reload")],
            message: messageOf(error),
          }))
        : { rows: [], message: undefined };
    tree.show(rows);
    // Setting the message, even to what it was, holds back the rows' next change.
    if (tree.view.message !== message) {
      tree.view.message = message;
    }
    tree.view.description = shownLabel(focus);
    loading = false;
    if (takesFocus) {
      await tree.focusFirstRow();
    }
  }

  function loadSoon(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      void load();
    }, SETTLE_MS);
  }

  function loadVisibly(): Thenable<void> {
    return vscode.window.withProgress({ location: { viewId: "ctxls.timeline" } }, load);
  }

  async function show(newKinds: Kind[] | undefined, newSearch?: Search): Promise<void> {
    [kinds, search, limit] = [newKinds?.length ? newKinds : undefined, newSearch, PAGE];
    await vscode.commands.executeCommand("setContext", "ctxls.timeline.narrowed", !!(kinds ?? search));
    const wasEmpty = tree.getChildren().length === 0;
    await vscode.commands.executeCommand("ctxls.timeline.focus");
    wantsFocus = wasEmpty;
    await loadVisibly();
  }

  return vscode.Disposable.from(
    tree,
    { dispose: () => clearTimeout(timer) },
    tree.view.onDidChangeVisibility(({ visible }) => visible && loadVisibly()),
    focus.onDidChangeState((part) => part !== "context" && tree.view.visible && loadSoon()),
    registerCommands({
      "timeline.filter": async () => show(await askKinds(kinds ?? usualKinds())),
      "timeline.clear": () => show(undefined),
      "timeline.reload": loadVisibly,
      "timeline.more": () => {
        limit *= 2;
        return loadVisibly();
      },
      "timeline.search": async () => {
        const prompt = vscode.l10n.t("See when it entered the agent's window, and when it left");
        const phrase = await askText(vscode.l10n.t("Search for a phrase"), prompt, search?.phrase);
        await show(kinds, phrase ? { phrase } : undefined);
      },
      "timeline.searchFile": async () => {
        const prompt = vscode.l10n.t("See when it entered the agent's window, and when it left");
        const open =
          focus.cursor && vscode.workspace.asRelativePath(vscode.Uri.parse(focus.cursor.uri), false);
        const file = await askText(vscode.l10n.t("Search for a file"), prompt, search?.file ?? open);
        await show(kinds, file ? { file } : undefined);
      },
    }),
  );
}
