/** Formats token figures for people, and parses those that they type. */

import * as l10n from "@vscode/l10n";

import type { Budget, Source } from "./protocol";

/** Made on first use: a process's first format loads the locale data, which activation need not wait for. */
let exactFormat: Intl.NumberFormat | undefined;
let compactFormat: Intl.NumberFormat | undefined;

function mark(source?: Source | null): string {
  return source === "estimated" ? "~" : "";
}

export function exact(tokens: number, source?: Source | null): string {
  exactFormat ??= new Intl.NumberFormat("en-US");
  return mark(source) + exactFormat.format(tokens);
}

export function compact(tokens: number, source?: Source | null): string {
  compactFormat ??= new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
  return mark(source) + compactFormat.format(tokens).replace("K", "k");
}

export function percent(part: number, whole: number): string {
  const share = (100 * part) / whole;
  return share > 0 && share < 1 ? "<1%" : `${Math.round(share)}%`;
}

export function sourceName(source: Source): string {
  return { reported: l10n.t("reported"), counted: l10n.t("counted"), estimated: l10n.t("estimated") }[source];
}

/** Returns, for example, "1,200 tokens, counted". */
export function tokensWithSource(tokens: number, source: Source): string {
  return l10n.t("{0} tokens, {1}", exact(tokens, source), sourceName(source));
}

/** Returns how the zones, the layers and the items were counted. */
export function sourceOfParts({ partsSource, source }: Pick<Budget, "partsSource" | "source">): Source {
  return partsSource ?? source ?? "estimated";
}

/** Returns how certain the limits that follow from the window are. */
export function sourceOfWindow({ windowIsGuess }: Pick<Budget, "windowIsGuess">): Source {
  return windowIsGuess ? "estimated" : "reported";
}

/** Returns "23%", or "~23%" if the total is an estimate or the window a guess. */
export function shareOfCeiling(
  total: number,
  ceiling: number,
  { source, windowIsGuess }: Pick<Budget, "source" | "windowIsGuess">,
): string {
  return mark(windowIsGuess ? "estimated" : source) + percent(total, ceiling);
}

export function overCeiling({ total, ceiling }: Pick<Budget, "total" | "ceiling">): boolean {
  return ceiling !== null && total !== null && total > ceiling;
}

/** Says whether an attached agent has used `share` of the tokens that its host allows before it compacts. */
export function nearsCompaction(
  { total, compactsAt, compactedSince }: Pick<Budget, "total" | "compactsAt" | "compactedSince">,
  share: number,
): boolean {
  return share > 0 && !compactedSince && !!compactsAt && (total ?? 0) >= share * compactsAt;
}

/** Returns the tokens of repeated reads and noisy output. */
export function wastedTokens({ repeated = [], noisy = [] }: Pick<Budget, "repeated" | "noisy">): number {
  return [...repeated, ...noisy].reduce((sum, { tokens }) => sum + tokens, 0);
}

/** Says how soon an attached agent's host will compact, or that it just has. */
export function describeCompactionOutlook({
  turnsLeft,
  compactedSince,
}: Pick<Budget, "turnsLeft" | "compactedSince">): string {
  if (compactedSince) {
    return l10n.t("Compacted since that request.");
  }
  if (typeof turnsLeft !== "number") {
    return "";
  }
  return turnsLeft <= 1
    ? l10n.t("Compaction is likely within a turn.")
    : l10n.t("Compaction in ~{0} turns.", exact(turnsLeft));
}

/** Describes the window behind the ceiling, and where its size came from. */
export function describeWindow({
  window,
  windowSource,
  model,
}: Pick<Budget, "window" | "windowSource" | "model">): string {
  if (window === null) {
    return l10n.t("Window unknown, so there is no ceiling.");
  }
  if (windowSource === "table" && model) {
    return l10n.t("{0} window, as is usual for {1}.", compact(window), model);
  }
  const origin = {
    host: "",
    assumed: l10n.t("assumed"),
    setting: l10n.t("from settings"),
    table: l10n.t("assumed"),
  }[windowSource ?? "host"];
  const note = [model, origin].filter(Boolean).join(", ");
  return note ? l10n.t("{0} window ({1}).", compact(window), note) : l10n.t("{0} window.", compact(window));
}

/** Says what the figures include. */
export function describeCoverage({ total, host, turns }: Pick<Budget, "total" | "host" | "turns">): string {
  if (host) {
    return total === null
      ? l10n.t("{0} has recorded no usage yet. The figures come with its next reply.", host)
      : l10n.t("The provider reports the latest request's total. ctxls divides it up.");
  }
  return turns
    ? l10n.t("Covers the whole of the latest request that ChatMemory built.")
    : l10n.t("Covers only what ctxls has sent, and has staged to send next.");
}

/** Reads a window size such as `200000`, `200,000`, `128k` or `1M`. */
export function parseWindow(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)([km]?)$/.exec(text.toLowerCase().replace(/[\s,_]/g, ""));
  const tokens = Math.round(Number(match?.[1]) * (match?.[2] === "k" ? 1e3 : match?.[2] === "m" ? 1e6 : 1));
  return tokens >= 1e3 && tokens <= 1e9 ? tokens : undefined;
}
