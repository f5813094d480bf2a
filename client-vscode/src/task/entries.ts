/** Lists the task's entries for the panel, and works out the edits that move and restore them. */

import type { TaskResult, EditTaskParams } from "../protocol";

export type Kind =
  | "completed"
  | "current"
  | "pending"
  | "constraint"
  | "projectConstraint"
  | "suggestion"
  | "decision"
  | "rejected";

export interface Entry {
  kind: Kind;
  text: string;
  /** Why an approach was rejected. */
  why?: string;
}

/** Whose task the user was looking at. Every edit names it, as the panel may move on while they type. */
export type TaskAddress = Pick<TaskResult, "folder" | "conversation">;

export const STEPS: Kind[] = ["completed", "current", "pending"];
/** The kinds of confirmed constraint, which alone bind the agent. */
export const CONSTRAINTS: Kind[] = ["projectConstraint", "constraint"];

function kindOfConstraint(task: TaskResult, text: string): Kind {
  if (task.suggested_constraints.includes(text)) {
    return "suggestion";
  }
  return task.project_constraints.includes(text) ? "projectConstraint" : "constraint";
}

export function entriesOf(task: TaskResult, kinds: Kind[]): Entry[] {
  const entries: Entry[] = [
    ...task.completed.map((text): Entry => ({ kind: "completed", text })),
    ...[task.current_step].filter(Boolean).map((text): Entry => ({ kind: "current", text })),
    ...task.pending.map((text): Entry => ({ kind: "pending", text })),
    ...task.constraints.map((text): Entry => ({ kind: kindOfConstraint(task, text), text })),
    ...task.decisions.map((text): Entry => ({ kind: "decision", text })),
    ...task.rejected.map(({ approach, why }): Entry => ({ kind: "rejected", text: approach, why })),
  ];
  return entries.filter(({ kind }) => kinds.includes(kind));
}

/** Returns the completed steps, or those still to do: whichever has this one. */
function peersOf(task: TaskResult, step: string): string[] {
  return task.completed.includes(step)
    ? task.completed
    : entriesOf(task, ["current", "pending"]).map(({ text }) => text);
}

/** Returns the edits that put a step in the place of another. The others move up past it, so that some step stays current. */
export function editsToMoveTo(task: TaskResult, step: string, place: string): EditTaskParams[] {
  const peers = peersOf(task, step);
  const [from, to] = [peers.indexOf(step), peers.indexOf(place)];
  if (to >= from && from >= 0) {
    return peers.slice(from + 1, to + 1).map((text) => ({ action: "move", text, detail: step }));
  }
  return [{ action: "move", text: step, detail: place }];
}

/** A step stays among its peers, so that a held key never ticks or unticks it. */
export function editsToMoveBy(task: TaskResult, step: string, offset: 1 | -1): EditTaskParams[] {
  const peers = peersOf(task, step);
  const place = peers.includes(step) ? peers[peers.indexOf(step) + offset] : undefined;
  return place === undefined ? [] : editsToMoveTo(task, step, place);
}

/** Returns the edits that put an entry back where it was in `task`. A suggestion can return only as a constraint. */
export function editsToRestore(task: TaskResult, { kind, text, why }: Entry): EditTaskParams[] {
  const peers = peersOf(task, text);
  const next = peers.includes(text) ? peers[peers.indexOf(text) + 1] : undefined;
  const placed: EditTaskParams["action"][] = next === undefined ? [] : ["move"];
  const actions: Record<Kind, EditTaskParams["action"][]> = {
    completed: ["step", "done", ...placed],
    current: ["start"],
    pending: ["step", ...placed],
    constraint: ["constrain"],
    projectConstraint: ["constrain", "promote"],
    suggestion: ["constrain"],
    decision: ["decide"],
    rejected: ["reject"],
  };
  return actions[kind].map((action) => ({ action, text, detail: action === "move" ? next : why }));
}
