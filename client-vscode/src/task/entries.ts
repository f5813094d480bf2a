/** The task state as lists of entries that the panel shows and the commands act on. */

import type { Task } from "../protocol";

export type Kind =
  "completed" | "current" | "pending" | "constraint" | "projectConstraint" | "decision" | "rejected";

export interface Entry {
  kind: Kind;
  text: string;
  note?: string;
}

export const STEPS: Kind[] = ["completed", "current", "pending"];
export const CONSTRAINTS: Kind[] = ["projectConstraint", "constraint"];

export function entriesOf(task: Task, kinds: Kind[]): Entry[] {
  const entries: Entry[] = [
    ...task.completed.map((text): Entry => ({ kind: "completed", text })),
    ...[task.current_step].filter(Boolean).map((text): Entry => ({ kind: "current", text, note: "current" })),
    ...task.pending.map((text): Entry => ({ kind: "pending", text })),
    ...task.constraints.map((text): Entry =>
      task.project_constraints.includes(text)
        ? { kind: "projectConstraint", text, note: "project" }
        : { kind: "constraint", text },
    ),
    ...task.decisions.map((text): Entry => ({ kind: "decision", text })),
    ...task.rejected.map(({ approach, why }): Entry => ({ kind: "rejected", text: approach, note: why })),
  ];
  return entries.filter(({ kind }) => kinds.includes(kind));
}
