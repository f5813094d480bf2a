/** Registers the commands that edit the task. One that needs an entry takes the panel's row, or else asks. */

import * as vscode from "vscode";

import { requireAnswer, plainItem, registerCommands } from "../commands";
import type { TaskRow } from "../panels/task";
import { FOCUSED, type Tree } from "../panels/tree";
import type { TaskResult, EditTaskParams } from "../protocol";
import { oneLine } from "../plainText";
import { ask, type TaskEditor } from "./taskEditor";
import {
  CONSTRAINTS,
  entriesOf,
  type Entry,
  type Kind,
  editsToMoveBy,
  editsToRestore,
  STEPS,
} from "./entries";
import { entryRemark, phases } from "./labels";

export type Target = Partial<TaskRow> | undefined;

/** Returns the edits to make. `task` is the one that the user was looking at. */
type Command = (
  task: TaskResult,
  row: Target,
  byKey: boolean,
) => EditTaskParams[] | Promise<EditTaskParams[]>;

const RULES: Kind[] = [...CONSTRAINTS, "suggestion"];

async function askEntry(task: TaskResult, kinds: Kind[]): Promise<Entry> {
  const items = entriesOf(task, kinds).map((entry) => ({
    ...plainItem(entry.text, entryRemark(entry)),
    entry,
  }));
  if (items.length === 0) {
    throw new Error(vscode.l10n.t("The task has no entry that this applies to."));
  }
  return (await requireAnswer(vscode.window.showQuickPick(items, { title: vscode.l10n.t("Which entry?") })))
    .entry;
}

/** A key does nothing on a row of another kind. */
function onEntry(kinds: Kind[], edits: (entry: Entry, task: TaskResult) => ReturnType<Command>): Command {
  return async (task, row, byKey) => {
    if (row?.entry && kinds.includes(row.entry.kind)) {
      return edits(row.entry, task);
    }
    return byKey ? [] : edits(await askEntry(task, kinds), task);
  };
}

function applyToEntry(action: EditTaskParams["action"], kinds: Kind[]): Command {
  return onEntry(kinds, ({ text }) => [{ action, text }]);
}

function askAndAdd(action: EditTaskParams["action"], title: string, placeHolder: string): Command {
  return async () => [{ action, text: await ask(title, { placeHolder }) }];
}

const setGoal: Command = async ({ task }) => {
  const options = { value: oneLine(task), prompt: vscode.l10n.t("What is this task for?") };
  const text = await ask(vscode.l10n.t("Goal"), options, { optional: true });
  // An untouched goal must not undo what the agent has set meanwhile.
  return text === options.value ? [] : [{ action: "goal", text }];
};

const setPhase: Command = async () => {
  const items = Object.entries(phases()).map(([phase, words]) => ({ ...words, phase }));
  const { phase } = await requireAnswer(
    vscode.window.showQuickPick(items, { title: vscode.l10n.t("Phase") }),
  );
  return [{ action: "phase", text: phase }];
};

const addRejected: Command = async () => {
  const text = await ask(vscode.l10n.t("Record a rejected approach"), {
    placeHolder: vscode.l10n.t("Floats for money"),
  });
  const options = { placeHolder: vscode.l10n.t("They round badly") };
  return [
    {
      action: "reject",
      text,
      detail: await ask(vscode.l10n.t("Why was it rejected?"), options, { optional: true }),
    },
  ];
};

const end: Command = async () => {
  const detail = vscode.l10n.t(
    "Its goal, steps, decisions, constraints and record of your prompts are cleared. The project's constraints stay.",
  );
  await requireAnswer(
    vscode.window.showWarningMessage(
      vscode.l10n.t("End this task?"),
      { modal: true, detail },
      vscode.l10n.t("End Task"),
    ),
  );
  return [{ action: "end" }];
};

function editingTitle(kind: Kind): string {
  if (kind === "suggestion") {
    return vscode.l10n.t("Edit the suggestion, and confirm it as a constraint");
  }
  return STEPS.includes(kind) ? vscode.l10n.t("Edit the step") : vscode.l10n.t("Edit the constraint");
}

export function registerTaskCommands(editor: TaskEditor, tree: Tree): vscode.Disposable {
  const editEntry = onEntry([...STEPS, ...RULES], async ({ kind, text }, task) => {
    const isStep = STEPS.includes(kind);
    const detail = await ask(editingTitle(kind), { value: oneLine(text) });
    if (detail === oneLine(text)) {
      return kind === "suggestion" ? [{ action: "constrain", text }] : [];
    }
    // The agent may have replaced it meanwhile. What the user typed is then added.
    const remains = entriesOf(await editor.task(task), isStep ? STEPS : RULES).some(
      (each) => each.text === text,
    );
    return [
      remains
        ? { action: isStep ? "rename" : "reword", text, detail }
        : { action: isStep ? "step" : "constrain", text: detail },
    ];
  });

  async function removeWithUndo(entry: Entry, task: TaskResult): Promise<EditTaskParams[]> {
    await editor.apply(task, [{ action: RULES.includes(entry.kind) ? "retire" : "drop", text: entry.text }]);
    const restore = () => editor.apply(task, editsToRestore(task, entry));
    if (entry.kind === "suggestion") {
      editor.offerAsConstraint(entry.text, restore);
    } else {
      editor.offerUndo(entry.text, restore);
    }
    return [];
  }

  const removeEntry = onEntry([...STEPS, ...RULES, "decision", "rejected"], removeWithUndo);

  const commands: Record<string, Command> = {
    setGoal,
    setPhase,
    addStep: askAndAdd("step", vscode.l10n.t("Add a step"), vscode.l10n.t("Write the failing test")),
    addConstraint: askAndAdd(
      "constrain",
      vscode.l10n.t("Add a constraint, which the agent gets word for word"),
      vscode.l10n.t("Don't change the public API."),
    ),
    addDecision: askAndAdd(
      "decide",
      vscode.l10n.t("Record a decision"),
      vscode.l10n.t("Store amounts in cents"),
    ),
    addRejected,
    startStep: applyToEntry("start", ["pending"]),
    completeStep: applyToEntry("done", ["current", "pending"]),
    reopenStep: applyToEntry("reopen", ["completed"]),
    toggleStep: onEntry(STEPS, ({ kind, text }) => [
      { action: kind === "completed" ? "reopen" : "done", text },
    ]),
    moveUp: onEntry(STEPS, ({ text }, task) => editsToMoveBy(task, text, -1)),
    moveDown: onEntry(STEPS, ({ text }, task) => editsToMoveBy(task, text, 1)),
    confirm: applyToEntry("confirm", ["suggestion"]),
    withdraw: onEntry(["suggestion"], removeWithUndo),
    promote: applyToEntry("promote", ["constraint", "suggestion"]),
    edit: (task, row, byKey) => (row?.contextValue === "goal" ? setGoal : editEntry)(task, row, byKey),
    async remove(task, row, byKey) {
      if (row?.note) {
        await vscode.commands.executeCommand("ctxls.note.remove", row);
        return [];
      }
      return removeEntry(task, row, byKey);
    },
    end,
  };

  const handler = (command: Command) => async (argument: Target | typeof FOCUSED) => {
    const row: Target = argument === FOCUSED ? await tree.focused() : argument;
    const task = await editor.task(row?.owner);
    await editor.apply(task, await command(task, row, argument === FOCUSED));
  };

  return registerCommands({
    ...Object.fromEntries(
      Object.entries(commands).map(([name, command]) => [`task.${name}`, handler(command)]),
    ),
    "task.undo": () => editor.undo(),
  });
}
