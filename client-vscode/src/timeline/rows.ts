/** Draws the timeline's events as rows. */

import * as vscode from "vscode";

import { openOutputs } from "../panels/outputs";
import type { Row } from "../panels/tree";
import type { EventRecord, Source } from "../protocol";
import { formatTime } from "../plainText";
import { headline, ICONS, injectedRules, describeFigures, trimmedCommand } from "./wording";

/** A trimmed output opens beside its original. */
function openEventCommand(event: EventRecord, folder: string): vscode.Command | undefined {
  const ref = event.kind === "fetch" ? event.label : event.detail.ref;
  const { shown } = event.detail;
  const name = event.kind === "trim" ? trimmedCommand(event) : headline(event);
  if (!ref) {
    return undefined;
  }
  const original = { name: vscode.l10n.t("Original - {0}", name), address: { folder, ref } };
  return shown
    ? openOutputs({ name: vscode.l10n.t("Trimmed - {0}", name), address: { folder, ref: shown } }, original)
    : openOutputs(original);
}

/** Returns the newest first. `suggestions` are the rules that an injection carried only among the user's prompts. */
export function eventRows(
  events: EventRecord[],
  folder: string,
  sourceOfTotals: Source,
  suggestions: string[],
): Row[] {
  const calendar = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: "medium", timeStyle: "medium" });
  return events.toReversed().map((event) => {
    const [label, [short, full]] = [headline(event), describeFigures(event, sourceOfTotals)];
    const dated = event.time > 0;
    return {
      label,
      description: [short, dated && formatTime(event.time, vscode.env.language)].filter(Boolean).join(" · "),
      tooltip: [
        label,
        event.kind === "inject" && event.label,
        full,
        ...injectedRules(event).map((rule) =>
          suggestions.includes(rule) ? `${rule} (${vscode.l10n.t("not binding")})` : rule,
        ),
        dated && calendar.format(event.time * 1000),
      ]
        .filter(Boolean)
        .join("\n"),
      icon: ICONS[event.kind],
      command: openEventCommand(event, folder),
    };
  });
}
