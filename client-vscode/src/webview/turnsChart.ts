/** Draws the chart of tokens by turn, with slides and compactions marked. The mouse or the arrow keys read it. */

import * as l10n from "@vscode/l10n";

import { exact, sourceName } from "../figures";
import type { Budget } from "../protocol";
import { element, heading, key, shape } from "./dom";
import { columns, outline } from "./chartGeometry";

type Marks = NonNullable<Budget["marks"]>;

/** The turn that the user is reading. It outlasts a redraw. */
let reading: { conversation: string | null; turn: number } | undefined;

/** Marks that would fall on one spot are drawn once. */
function markElements(marks: Marks, turns: number): HTMLElement[] {
  const spots = new Map(marks.map((mark) => [`${mark.kind} ${Math.round((100 * mark.turn) / turns)}`, mark]));
  return [...spots.values()].map(({ kind, turn }) => {
    const pin = element("span", `pin ${kind}`, element("span", `key ${kind}`));
    pin.style.left = `${Math.min(100, (100 * turn) / turns)}%`;
    return pin;
  });
}

function chartLegend(marks: Marks, ceiling: number | null): HTMLElement {
  const slides = marks.filter(({ kind }) => kind === "slide").length;
  const compactions = marks.length - slides;
  return element(
    "ul",
    "keys muted",
    compactions > 0 && key("compaction", l10n.t("compactions: {0}", exact(compactions))),
    slides > 0 && key("slide", l10n.t("slides: {0}", exact(slides))),
    !!ceiling && key("level", l10n.t("ceiling")),
  );
}

function describeTurn({ turns = [], marks = [], source }: Budget, turn: number): string {
  const figures = [exact(turn), exact(turns.length), exact(turns[turn - 1] ?? 0, source)] as const;
  switch (marks.find((mark) => mark.turn === turn)?.kind) {
    case "compaction":
      return l10n.t("Turn {0} of {1}: {2}, then a compaction", ...figures);
    case "slide":
      return l10n.t("Turn {0} of {1}: {2}, then a slide", ...figures);
    default:
      return l10n.t("Turn {0} of {1}: {2}", ...figures);
  }
}

/** Page Up and Page Down go from mark to mark. */
function turnAfterKey(pressed: string, turn: number, last: number, marks: Marks): number | undefined {
  const marked = marks.map((mark) => mark.turn).sort((a, b) => a - b);
  const moves: Record<string, number> = {
    ArrowLeft: turn - 1,
    ArrowRight: turn + 1,
    Home: 1,
    End: last,
    PageUp: marked.findLast((each) => each < turn) ?? 1,
    PageDown: marked.find((each) => each > turn) ?? last,
  };
  return moves[pressed];
}

function plot(turns: number[], ceiling: number | null): Element {
  const peaks = columns(turns);
  const top = Math.max(...peaks, ceiling ?? 0, 1);
  const edge = outline(peaks, top);
  return shape(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    shape("path", { class: "area", d: `${edge}V100H0Z` }),
    shape("path", { class: "edge", d: edge }),
    ...(ceiling ? [shape("path", { class: "level", d: `M0 ${100 - (100 * ceiling) / top}H100` })] : []),
  );
}

export function turnsChart(budget: Budget): HTMLElement | undefined {
  const { turns = [], marks = [], conversation, ceiling, source } = budget;
  const last = turns.length;
  if (last === 0) {
    return undefined;
  }
  const [cursor, readout] = [element("span", "cursor"), element("span", "readout")];
  const chart = element("div", "chart", plot(turns, ceiling), ...markElements(marks, last), cursor);
  const title = l10n.t("Tokens by turn");
  Object.assign(chart, { id: "chart", tabIndex: 0, role: "slider", ariaLabel: title });
  Object.assign(chart, { ariaValueMin: "1", ariaValueMax: String(last) });

  const within = (turn: number) => Math.max(1, Math.min(last, turn));
  const current = () => (reading?.conversation === conversation ? within(reading.turn) : last);
  function read(turn: number | undefined): void {
    reading = turn === undefined ? undefined : { conversation, turn: within(turn) };
    cursor.style.left = `${(100 * (current() - 0.5)) / last}%`;
    chart.ariaValueNow = String(current());
    chart.ariaValueText = readout.textContent = describeTurn(budget, current());
  }
  read(current() < last ? current() : undefined);

  chart.addEventListener("mousemove", ({ clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    read(Math.ceil((last * (clientX - left)) / width));
  });
  chart.addEventListener("mouseleave", () => read(undefined));
  chart.addEventListener("keydown", (event) => {
    const turn = turnAfterKey(event.key, current(), last, marks);
    if (turn !== undefined) {
      event.preventDefault();
      read(turn);
    }
  });
  const below = element("div", "spread muted", readout, chartLegend(marks, ceiling));
  return element("section", "", heading(title, source ? sourceName(source) : ""), chart, below);
}
