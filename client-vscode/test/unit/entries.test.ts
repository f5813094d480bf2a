import assert from "node:assert/strict";
import { test } from "node:test";

import type { TaskResult, EditTaskParams } from "../../src/protocol";
import { CONSTRAINTS, entriesOf, editsToMoveBy, editsToMoveTo, editsToRestore } from "../../src/task/entries";

const TASK: TaskResult = {
  folder: "file:///shop",
  conversation: "",
  task: "",
  completed: ["a", "b"],
  current_step: "c",
  pending: ["d", "e"],
  constraints: [],
  suggested_constraints: [],
  project_constraints: [],
  decisions: [],
  rejected: [],
  phase: "plan",
  attached: false,
  origins: {},
  notes: [],
};

function spelt(edits: EditTaskParams[]): string[] {
  return edits.map(({ action, text, detail }) => [action, text, detail].filter(Boolean).join(" "));
}

test("the current step moves down by having the others move before it", () => {
  assert.deepEqual(spelt(editsToMoveTo(TASK, "c", "e")), ["move d c", "move e c"]);
  assert.deepEqual(spelt(editsToMoveTo(TASK, "e", "c")), ["move e c"]);
  assert.deepEqual(editsToMoveTo(TASK, "d", "d"), []);
});

test("a key never moves a step between the completed and the open ones", () => {
  assert.deepEqual(spelt(editsToMoveBy(TASK, "a", 1)), ["move b a"]);
  for (const [step, offset] of [
    ["b", 1],
    ["c", -1],
    ["e", 1],
    ["gone", 1],
  ] as const) {
    assert.deepEqual(editsToMoveBy(TASK, step, offset), [], step);
  }
});

test("a removed entry returns with its place and its state", () => {
  assert.deepEqual(spelt(editsToRestore(TASK, { kind: "completed", text: "a" })), [
    "step a",
    "done a",
    "move a b",
  ]);
  assert.deepEqual(spelt(editsToRestore(TASK, { kind: "pending", text: "e" })), ["step e"]);
  assert.deepEqual(spelt(editsToRestore(TASK, { kind: "rejected", text: "x", why: "slow" })), [
    "reject x slow",
  ]);
});

test("a suggestion is not among the constraints", () => {
  const task = {
    ...TASK,
    constraints: ["p", "c", "s"],
    project_constraints: ["p"],
    suggested_constraints: ["s"],
  };
  assert.deepEqual(entriesOf(task, CONSTRAINTS), [
    { kind: "projectConstraint", text: "p" },
    { kind: "constraint", text: "c" },
  ]);
  assert.deepEqual(entriesOf(task, ["suggestion"]), [{ kind: "suggestion", text: "s" }]);
});
