/** Draws the Budget panel inside its webview. */

import * as l10n from "@vscode/l10n";

import {
  describeCompactionOutlook,
  describeCoverage,
  describeWindow,
  exact,
  overCeiling,
  shareOfCeiling,
  sourceName,
  sourceOfParts,
  sourceOfWindow,
  wastedTokens,
} from "../figures";
import type { Budget, Source } from "../protocol";
import { action, type Child, element, host } from "./dom";
import type { ToChart } from "./messages";
import { bar, legend } from "./stackedBar";
import { turnsChart } from "./turnsChart";

let shown: Exclude<ToChart, { strings: unknown }> | undefined;

function picker(conversation: string): HTMLElement {
  const node = action("showConversation", element("span", "name", conversation), "picker");
  node.title = node.ariaLabel = l10n.t("Showing {0}. Choose another conversation", conversation);
  return node;
}

function headline(budget: Budget, total: number): HTMLElement {
  const { ceiling, source } = budget;
  const over = overCeiling(budget);
  const against =
    ceiling === null ? l10n.t("tokens") : l10n.t("of {0} tokens", exact(ceiling, sourceOfWindow(budget)));
  const share = ceiling && shareOfCeiling(total, ceiling, budget);
  const notes = [
    share && over ? l10n.t("{0}, over the ceiling", share) : share,
    source && sourceName(source),
  ];
  return element(
    "p",
    "spread",
    element("span", "", element("strong", "total", exact(total, source)), ` ${against}`),
    element("span", over ? "over" : "muted", notes.filter(Boolean).join(" · ")),
  );
}

function figureRow(part: string, name: Child, tokens: number, source: Source, meaning: string): HTMLElement {
  const row = element(
    "li",
    "",
    element("span", "name", name, element("span", "muted", ` · ${sourceName(source)}`)),
    element("span", "figure", exact(tokens, tokens ? source : null)),
  );
  row.dataset.part = part;
  row.title = meaning;
  return row;
}

function figureRows(budget: Budget): HTMLElement {
  const { conversation, host, sent, staged, saved, cached } = budget;
  const source = sourceOfParts(budget);
  const isDraft = conversation === null;
  const savings = l10n.t(
    "What trimming and short answers spared, less what ctxls added or the agent fetched again",
  );
  const wasted = l10n.t("Repeated reads and noisy output in the window");
  return element(
    "ul",
    "facts",
    isDraft &&
      figureRow(
        "sent",
        action("showItems", l10n.t("Sent")),
        sent,
        source,
        l10n.t("What ctxls has delivered"),
      ),
    isDraft && figureRow("staged", l10n.t("Staged"), staged, source, l10n.t("What the next send would add")),
    !!host && figureRow("waste", action("showItems", l10n.t("Waste")), wastedTokens(budget), source, wasted),
    (!isDraft || saved !== 0) && figureRow("saved", l10n.t("Net savings"), saved, "estimated", savings),
    typeof cached === "number" &&
      figureRow(
        "cached",
        l10n.t("Cached"),
        cached,
        "reported",
        l10n.t("Read from the provider's prompt cache"),
      ),
  );
}

function aboutWindow(budget: Budget): HTMLElement {
  const remedy =
    budget.conversation === null
      ? action("chooseModel", l10n.t("Choose model"))
      : budget.window === null && l10n.t("Set window_tokens in .ctxls.toml.");
  return element("p", "muted", describeWindow(budget), " ", remedy);
}

function firstSteps(): HTMLElement {
  return element(
    "p",
    "actions",
    action("setUp", l10n.t("Set up an agent")),
    action("getStarted", l10n.t("Get started")),
  );
}

function figures(budget: Budget): Child[] {
  const { total, skipped, conversation, sent } = budget;
  const covers = element("p", "muted", describeCoverage(budget));
  if (total === null) {
    return [element("strong", "total", l10n.t("Unknown")), covers];
  }
  const course = describeCompactionOutlook(budget);
  const isEmpty = conversation === null && sent === 0;
  return [
    element("section", "", headline(budget, total), bar(budget, total)),
    isEmpty && element("section", "", element("p", "", l10n.t("Nothing has been sent yet.")), firstSteps()),
    legend(budget, draw),
    turnsChart(budget),
    !!course && element("p", "course", course),
    figureRows(budget),
    element("section", "", aboutWindow(budget), covers),
    !!skipped && element("p", "muted", l10n.t("Records that could not be read: {0}.", exact(skipped))),
  ];
}

function notice({ notice, state }: Extract<ToChart, { notice: string }>): Child[] {
  const waysOut = {
    starting: [action("showLog", l10n.t("Show Log"))],
    noFolder: [action("openFolder", l10n.t("Open Folder"))],
    failed: [action("restart", l10n.t("Retry")), action("showLog", l10n.t("Show Log"))],
  }[state];
  const text = element("p", "notice", notice);
  text.role = "status";
  return [text, element("p", "actions", ...waysOut)];
}

function draw(): void {
  if (shown) {
    const focused = document.hasFocus() && document.activeElement?.id;
    const children =
      "budget" in shown ? [picker(shown.conversation), ...figures(shown.budget)] : notice(shown);
    document.querySelector("main")?.replaceWith(element("main", "", ...children));
    if (focused) {
      document.getElementById(focused)?.focus({ preventScroll: true });
    }
  }
}

window.addEventListener("message", ({ data }: MessageEvent<ToChart>) => {
  if ("strings" in data) {
    l10n.config({ contents: data.strings });
  } else {
    shown = data;
    draw();
  }
});
host.postMessage("ready");
