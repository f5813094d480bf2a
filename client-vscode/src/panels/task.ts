/** Draws the Task panel: goal, phase, steps, constraints, suggestions, decisions, rejected approaches and notes. */

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import type { NoteRecord, ConstraintDetail, TaskResult } from "../protocol";
import { CONSTRAINTS, entriesOf, type Entry, type Kind, type TaskAddress, STEPS } from "../task/entries";
import { groupNames, entryRemark, originName, phases } from "../task/labels";
import { formatTime } from "../plainText";
import { shownLabel } from "./conversations";
import { type Row, runCommand, type Tree } from "./tree";

/** Commands get the row that they were run on. */
export interface TaskRow extends Row {
  owner: TaskAddress;
  entry?: Entry;
  note?: NoteRecord;
}

const ICONS: Partial<Record<Kind, string>> = {
  current: "arrow-right",
  constraint: "lock",
  projectConstraint: "pinned",
  suggestion: "question",
  decision: "check",
  rejected: "circle-slash",
};

/** Under a group that has no icon, VS Code draws the entries' icons level with the group's own arrow. */
const GROUP_ICONS: Record<keyof ReturnType<typeof groupNames>, string> = {
  steps: "checklist",
  constraints: "law",
  suggestions: "comment",
  decisions: "lightbulb",
  rejected: "thumbsdown",
  notes: "notebook",
};

function ownerOf({ folder, conversation }: TaskResult): TaskAddress {
  return { folder, conversation };
}

function entryRow(task: TaskResult, entry: Entry): TaskRow {
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const { kind, text } = entry;
  const isStep = STEPS.includes(kind);
  return {
    owner: ownerOf(task),
    entry,
    // The focus stays with a step that is moved or ticked.
    id: `${isStep ? "step" : kind}:${text}`,
    label: text,
    description: entryRemark(entry),
    tooltip: [text, entryRemark(entry)].filter(Boolean).join("\n"),
    icon: ICONS[kind],
    contextValue: kind,
    checkboxState: isStep ? (kind === "completed" ? Checked : Unchecked) : undefined,
  };
}

function originOf({ origins }: TaskResult, { text }: Entry): ConstraintDetail | undefined {
  return Object.hasOwn(origins, text) ? origins[text] : undefined;
}

/** A constraint's origin gets a row of its own, as its text leaves no space beside it. */
function constraintRow(task: TaskResult, entry: Entry): TaskRow {
  const row = entryRow(task, entry);
  const origin = originOf(task, entry);
  if (!origin) {
    return row;
  }
  const sentAt = origin.told === null ? undefined : formatTime(origin.told, vscode.env.language);
  const created = formatTime(origin.created, vscode.env.language);
  const [brief, whole] = sentAt
    ? [vscode.l10n.t("told {0}", sentAt), vscode.l10n.t("The agent last got it: {0}", sentAt)]
    : task.attached
      ? [vscode.l10n.t("not told yet"), vscode.l10n.t("The agent gets it with its next prompt or tool call")]
      : [created, vscode.l10n.t("It goes with every pack and request of this task")];
  const history = `${vscode.l10n.t("From: {0}, {1}", originName(origin), created)}\n${whole}`;
  return {
    ...row,
    tooltip: `${row.tooltip ?? ""}\n${history}`,
    children: [{ label: "", description: `${originName(origin)} · ${brief}`, tooltip: history }],
  };
}

function suggestionRow(task: TaskResult, entry: Entry): TaskRow {
  const origin = originOf(task, entry);
  const source =
    origin &&
    vscode.l10n.t("From: {0}, {1}", originName(origin), formatTime(origin.created, vscode.env.language));
  return {
    ...entryRow(task, entry),
    description: origin && originName(origin),
    tooltip: [entry.text, source, aboutSuggestions()].filter(Boolean).join("\n"),
  };
}

function aboutSuggestions(): string {
  return vscode.l10n.t(
    "A suggestion reads like a lasting rule, but binds nobody until you confirm it. The agent gets it only among your prompts, where a later one may lift it.",
  );
}

/** The group has no button to add one, and so is left out while it is empty. */
function suggestionsGroup(task: TaskResult): TaskRow[] {
  const children = entriesOf(task, ["suggestion"]).map((entry) => suggestionRow(task, entry));
  if (children.length === 0) {
    return [];
  }
  return [
    {
      owner: ownerOf(task),
      id: "suggestions",
      label: groupNames().suggestions,
      description: vscode.l10n.t("{0}, not binding", children.length),
      tooltip: aboutSuggestions(),
      icon: GROUP_ICONS.suggestions,
      children,
    },
  ];
}

function noteRow(task: TaskResult, note: NoteRecord): TaskRow {
  const marks = [
    note.stale && vscode.l10n.t("stale"),
    note.pinned && vscode.l10n.t("pinned"),
    note.reference,
  ].filter(Boolean);
  return {
    owner: ownerOf(task),
    note,
    id: `note:${note.id}`,
    label: note.text,
    icon: note.stale ? "warning" : note.pinned ? "pinned" : "note",
    description: marks.join(" · "),
    tooltip: [
      note.text,
      marks.join(" · "),
      note.stale && vscode.l10n.t("That code has changed since the note was made."),
    ]
      .filter(Boolean)
      .join("\n"),
    contextValue: note.pinned ? "pinnedNote" : "note",
  };
}

function rows(task: TaskResult): TaskRow[] {
  const owner = ownerOf(task);
  const entries = (kinds: Kind[], row = entryRow) => entriesOf(task, kinds).map((entry) => row(task, entry));

  /** An empty group is itself the button that adds its first entry. */
  function group(
    id: keyof ReturnType<typeof groupNames>,
    children: Row[],
    add: string,
    count = String(children.length),
  ): TaskRow {
    const row = {
      owner,
      id,
      label: groupNames()[id],
      icon: GROUP_ICONS[id],
      contextValue: `group.${id}`,
      children,
    };
    return children.length
      ? { ...row, description: count }
      : { ...row, description: vscode.l10n.t("add…"), command: runCommand(add, { owner }) };
  }

  const steps = entries(STEPS);
  const groups = [
    group(
      "steps",
      steps,
      "task.addStep",
      vscode.l10n.t("{0} of {1} done", task.completed.length, steps.length),
    ),
    group("constraints", entries(CONSTRAINTS, constraintRow), "task.addConstraint"),
    ...suggestionsGroup(task),
    group("decisions", entries(["decision"]), "task.addDecision"),
    group("rejected", entries(["rejected"]), "task.addRejected"),
    group(
      "notes",
      task.notes.map((note) => noteRow(task, note)),
      "note.add",
    ),
  ];
  if (!task.task && groups.every(({ children }) => !children?.length)) {
    return [];
  }
  const phase = phases()[task.phase];
  return [
    {
      owner,
      id: "goal",
      label: task.task || vscode.l10n.t("Set a goal…"),
      icon: "target",
      contextValue: "goal",
      command: runCommand("task.setGoal", { owner }),
    },
    {
      owner,
      label: vscode.l10n.t("Phase"),
      description: phase.label,
      tooltip: `${vscode.l10n.t("Phase")}: ${phase.label}\n${phase.description}`,
      icon: "milestone",
      contextValue: "phase",
      command: runCommand("task.setPhase", { owner }),
    },
    ...groups,
  ];
}

export function drawTask(tree: Tree, focus: Focus): vscode.Disposable {
  return focus.onDidChangeState((part) => {
    if (part === undefined || part === "task" || part === "conversations") {
      const { task } = focus.state;
      tree.view.description = shownLabel(focus);
      tree.show(task ? rows(task) : []);
    }
  });
}
