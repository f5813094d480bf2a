/** Words the timeline's events in the user's language, from their fields. */

import * as l10n from "@vscode/l10n";

import { exact, tokensWithSource } from "../figures";
import type { EventRecord, Source } from "../protocol";

/** The kinds that a filter can choose. The other two answer a search. */
export type Kind = Exclude<EventRecord["kind"], "enter" | "leave">;

/** The server's label of an injected task starts so, and goes on to say why it was sent. */
const TASK_RECORD = "The task's record";

export const ICONS: Record<EventRecord["kind"], string> = {
  request: "arrow-up",
  sent: "package",
  inject: "insert",
  trim: "list-filter",
  fetch: "history",
  spared: "check",
  slide: "fold-up",
  compaction: "fold",
  reset: "clear-all",
  enter: "sign-in",
  leave: "sign-out",
};

export function kindNames(): Record<Kind, [name: string, meaning: string]> {
  return {
    compaction: [l10n.t("Compactions"), l10n.t("the host summarised the history")],
    slide: [l10n.t("Slides"), l10n.t("ctxls compressed older turns")],
    trim: [l10n.t("Trims"), l10n.t("output was cut, and its original stored")],
    inject: [l10n.t("Injections"), l10n.t("a hook added the task, your prompts or a pack")],
    sent: [l10n.t("Packs sent"), l10n.t("to chat, a tool or the clipboard")],
    fetch: [l10n.t("Fetches"), l10n.t("the agent read a stored original")],
    spared: [l10n.t("Short answers"), l10n.t("the agent already held what it asked for")],
    request: [l10n.t("Turns"), l10n.t("each request to the model")],
    reset: [l10n.t("Resets"), l10n.t("the budget was reset")],
  };
}

export function viaName(via: string): string {
  return { chat: l10n.t("chat"), tool: l10n.t("tool"), clipboard: l10n.t("clipboard") }[via] ?? via;
}

/** Returns what was trimmed, without the filter's name and the reference that its label may end in. */
export function trimmedCommand({ label, detail }: EventRecord): string {
  return label.replace(`; ${detail.ref ?? ""}`, "").replace(/ \([\w -]+\)$/, "");
}

/** Returns the constraints that a hook injected. For a pack that was sent, the same field holds their tokens. */
export function injectedRules({ detail: { constraints } }: EventRecord): string[] {
  return Array.isArray(constraints) ? constraints : [];
}

function describeCarrier({ label, detail }: EventRecord): string {
  const carriers: Record<string, string> = {
    user: l10n.t("in your message"),
    assistant: l10n.t("in the agent's reply"),
    summary: l10n.t("in the compaction's summary"),
    notice: l10n.t("in added context"),
    system: l10n.t("in the system prompt"),
    instructions: l10n.t("in an instruction file"),
    definition: l10n.t("in a tool's definition"),
    call: l10n.t("in the call of {0}", detail.of ?? ""),
    result: l10n.t("in the result of {0}", detail.of ?? ""),
  };
  return carriers[detail.carrier ?? ""] ?? label;
}

export function headline(event: EventRecord): string {
  const { kind, label, detail } = event;
  const turn = detail.turn === undefined ? undefined : exact(detail.turn);
  switch (kind) {
    case "request":
      return turn ? l10n.t("Turn {0}", turn) : label;
    case "sent":
      return l10n.t("Sent {0}", label);
    case "inject":
      return label.startsWith(TASK_RECORD) ? l10n.t("Injected the task") : l10n.t("Injected {0}", label);
    case "trim":
      return l10n.t("Trimmed {0}", trimmedCommand(event));
    case "fetch":
      return l10n.t("Fetched {0}", label);
    case "spared":
      return l10n.t("Already held {0}", label);
    case "slide":
      return turn ? l10n.t("Slide at turn {0}", turn) : l10n.t("Slide");
    case "compaction":
      return turn ? l10n.t("Compaction after turn {0}", turn) : l10n.t("Compaction");
    case "reset":
      return l10n.t("Budget reset");
    case "enter":
      return l10n.t("Entered at turn {0}", turn ?? "?");
    case "leave":
      return l10n.t("Left after turn {0}", turn ?? "?");
  }
}

/** Describes the event's tokens, or how a phrase came or went, in short and in full. */
export function describeFigures(event: EventRecord, sourceOfTotals: Source): [short: string, full: string] {
  const { kind, tokens, detail } = event;
  if (kind === "enter" || kind === "leave") {
    const causes = {
      compaction: l10n.t("at a compaction"),
      clearing: l10n.t("the host cleared old results"),
      change: l10n.t("the instructions or tools changed"),
    };
    const how = kind === "enter" ? describeCarrier(event) : causes[detail.cause ?? "compaction"];
    return [how, how];
  }
  if (tokens === 0) {
    return ["", ""];
  }
  const source =
    detail.source ?? (["request", "compaction", "slide"].includes(kind) ? sourceOfTotals : "estimated");
  return ["trim", "slide", "compaction", "spared"].includes(kind)
    ? [l10n.t("{0} freed", exact(tokens, source)), l10n.t("Freed {0}", tokensWithSource(tokens, source))]
    : [exact(tokens, source), tokensWithSource(tokens, source)];
}

/** Says whether what was searched for is in the window now. `events` are oldest first. */
export function describeSearchResult(wanted: string, events: EventRecord[]): string {
  const last = events.findLast(({ kind }) => kind === "enter" || kind === "leave");
  if (last?.kind === "leave") {
    return l10n.t("“{0}” left the window after turn {1}.", wanted, exact(last.detail.turn ?? 0));
  }
  if (last) {
    return l10n.t("“{0}” is in the window.", wanted);
  }
  return events.length
    ? l10n.t("“{0}” is in what these events stored or sent.", wanted)
    : l10n.t("“{0}” is not in this conversation. Try fewer words.", wanted);
}
