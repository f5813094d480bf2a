/** Wires the Task panel to its commands, its checkboxes and the dragging of steps. */

import * as vscode from "vscode";

import { showError } from "../commands";
import type { Focus } from "../editor/focus";
import { drawTask } from "../panels/task";
import { type Row, Tree } from "../panels/tree";
import type { Server } from "../server/server";
import { registerTaskCommands, type Target } from "./commands";
import { TaskEditor } from "./taskEditor";
import { entriesOf, editsToMoveTo, STEPS } from "./entries";
import { registerNoteCommands } from "./notes";

/** VS Code carries the dragged rows of a view under this type. */
const ROWS = "application/vnd.code.tree.ctxls.task";

function stepOf(row: Target): string | undefined {
  return row?.entry && STEPS.includes(row.entry.kind) ? row.entry.text : undefined;
}

function dragStepsController(editor: TaskEditor): vscode.TreeDragAndDropController<Row> {
  /** A step that is dropped on the heading goes first. */
  async function drop(dragged: Target, target: Target): Promise<void> {
    const step = stepOf(dragged);
    if (step !== undefined) {
      const task = await editor.task(dragged?.owner);
      const first = target?.id === "steps" ? entriesOf(task, ["current", "pending"])[0]?.text : undefined;
      const place = stepOf(target) ?? first;
      await editor.apply(task, place === undefined ? [] : editsToMoveTo(task, step, place));
    }
  }
  return {
    dragMimeTypes: [ROWS],
    dropMimeTypes: [ROWS],
    handleDrag: (rows, transfer) => transfer.set(ROWS, new vscode.DataTransferItem(rows)),
    handleDrop: (target, transfer) =>
      drop((transfer.get(ROWS)?.value as Row[] | undefined)?.[0], target).catch(showError),
  };
}

export function registerTask(server: Server, focus: Focus): vscode.Disposable {
  const editor = new TaskEditor(server, focus);
  const tree = new Tree("ctxls.task", { dragAndDropController: dragStepsController(editor) });
  return vscode.Disposable.from(
    tree,
    drawTask(tree, focus),
    registerTaskCommands(editor, tree),
    registerNoteCommands(server, focus, editor),
    tree.view.onDidChangeCheckboxState(async ({ items }) => {
      for (const [row, state] of items) {
        const command = state === vscode.TreeItemCheckboxState.Checked ? "completeStep" : "reopenStep";
        await vscode.commands.executeCommand(`ctxls.task.${command}`, row);
      }
      // Unticks the box again when the edit failed.
      tree.redraw();
    }),
  );
}
