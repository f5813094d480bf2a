/** Draws the stacked bar: what the window holds, by zone or by layer, against the ceiling and the window. */

import * as l10n from "@vscode/l10n";

import { compact, exact, sourceName, sourceOfParts, sourceOfWindow } from "../figures";
import type { Budget } from "../protocol";
import { button, element, heading, host, key } from "./dom";

type Part = keyof Budget["zones"] | keyof Budget["layers"];

function wording(): Record<Part, [name: string, meaning: string]> {
  return {
    system: [l10n.t("system"), l10n.t("The system prompt and tool definitions")],
    requirements: [l10n.t("requirements"), l10n.t("The goal, the constraints and the task state")],
    tools: [l10n.t("tools"), l10n.t("Tool calls, their results and injected context")],
    history: [l10n.t("history"), l10n.t("The rest of the dialogue")],
    fixed: [l10n.t("fixed"), l10n.t("The system prompt, tool definitions and standing constraints")],
    active: [l10n.t("active"), l10n.t("The latest turns and the task state")],
    archive: [l10n.t("archive"), l10n.t("Summaries of older turns")],
    tools_ref: [l10n.t("tools_ref"), l10n.t("Previews and references of stored output")],
    unattributed: [l10n.t("unattributed"), l10n.t("What the host's record does not show")],
  };
}

function shownBy(): "zones" | "layers" {
  return host.getState()?.by ?? "zones";
}

function parts(budget: Budget): [Part, number][] {
  return Object.entries(budget[shownBy()]) as [Part, number][];
}

/** The lists after it give the same figures as text. Its whole width is the window. */
export function bar(budget: Budget, total: number): HTMLElement {
  const { ceiling, compactsAt, window } = budget;
  const whole = Math.max(window ?? 0, total, 1);
  const names = wording();
  const segments = parts(budget)
    .filter(([, tokens]) => tokens > 0)
    .map(([part, tokens]) => {
      const segment = element("span", `fill ${part}`);
      segment.style.width = `${(100 * tokens) / whole}%`;
      segment.title = `${names[part][0]}: ${exact(tokens, sourceOfParts(budget))}`;
      return segment;
    });
  const limits = Object.entries({ ceiling, limit: compactsAt }).flatMap(([name, tokens]) => {
    const line = element("span", `key ${name}`);
    line.style.left = `${(100 * (tokens ?? 0)) / whole}%`;
    return tokens ? [line] : [];
  });
  const drawn = element("div", "gauge", element("div", "bar", ...segments), ...limits);
  drawn.ariaHidden = "true";
  const keys = element(
    "ul",
    "keys muted",
    !!ceiling && key("ceiling", l10n.t("ceiling {0}", compact(ceiling, sourceOfWindow(budget)))),
    !!compactsAt && key("limit", l10n.t("compacts at {0}", compact(compactsAt, "estimated"))),
  );
  return element("div", "", drawn, keys);
}

export function legend(budget: Budget, redraw: () => void): HTMLElement {
  const choices = { zones: l10n.t("By zone"), layers: l10n.t("By layer") };
  const switches = (["zones", "layers"] as const).map((by) => {
    const choose = () => {
      host.setState({ by });
      redraw();
    };
    const node = button(by, "switch", choose, choices[by]);
    node.ariaPressed = String(by === shownBy());
    return node;
  });
  const [names, source] = [wording(), sourceOfParts(budget)];
  const rows = parts(budget).map(([part, tokens]) => {
    const [name, meaning] = names[part];
    const row = element(
      "li",
      tokens ? "" : "muted",
      element("span", `swatch fill ${part}`),
      element("span", "name", name),
      element("span", "figure", exact(tokens, tokens ? source : null)),
    );
    row.dataset.part = part;
    row.title = meaning;
    return row;
  });
  const title = heading(element("span", "switches", ...switches), sourceName(source));
  return element("section", "", title, element("ul", "legend", ...rows));
}
