/** Does what the task's commands share: finds the task, asks for text, applies edits and undoes a removal. */

import * as vscode from "vscode";

import { requireAnswer, showError } from "../commands";
import type { Focus } from "../editor/focus";
import type { TaskResult, EditTaskParams } from "../protocol";
import type { Server } from "../server/server";
import { oneLine, withoutLinks } from "../plainText";
import type { TaskAddress } from "./entries";

/** The server's limit. Checked here too, so that a refusal does not lose what was typed. */
const LONGEST_TEXT = 10_000;
const LONGEST_QUOTE = 80;

/** Asks for text in a box that stays open, with its text, whatever the agent or the focus does meanwhile. */
export function ask(
  title: string,
  options: vscode.InputBoxOptions,
  { optional = false } = {},
): Promise<string> {
  function validateInput(text: string): string | undefined {
    if (text.length > LONGEST_TEXT) {
      return vscode.l10n.t("Shorten it to {0} characters.", LONGEST_TEXT);
    }
    return optional || text.trim() ? undefined : vscode.l10n.t("Type some text, or press Escape.");
  }
  return requireAnswer(
    vscode.window.showInputBox({ title, ignoreFocusOut: true, validateInput, ...options }),
  );
}

function shorten(text: string): string {
  return oneLine(text).length > LONGEST_QUOTE ? `${oneLine(text).slice(0, LONGEST_QUOTE)}…` : oneLine(text);
}

export class TaskEditor {
  private readonly undos: (() => Promise<void>)[] = [];

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {}

  /** Fetches the current task of `owner`, or else the one that is shown. */
  task(owner?: TaskAddress): Promise<TaskResult> {
    const { folder = this.focus.folder?.uri.toString(), conversation } = owner ?? this.focus.state.task ?? {};
    return this.server.request("ctxls/task", { folder, conversation });
  }

  async apply({ folder, conversation }: TaskAddress, edits: EditTaskParams[]): Promise<void> {
    for (const edit of edits) {
      await this.server.request("ctxls/editTask", { folder, conversation, ...edit });
    }
  }

  /** A removal asks no question first, so it can be taken back. */
  offerUndo(text: string, restore: () => Promise<void>): void {
    this.undos.push(restore);
    void vscode.window
      .showInformationMessage(
        withoutLinks(vscode.l10n.t("Removed “{0}”.", shorten(text))),
        vscode.l10n.t("Undo"),
      )
      .then((choice) => (choice ? this.undo(restore).catch(showError) : undefined));
  }

  /** No edit can bring back a suggestion, so this offers to add it as a constraint, and Undo leaves it out. */
  offerAsConstraint(text: string, constrain: () => Promise<void>): void {
    const message = vscode.l10n.t(
      "Withdrew “{0}”. The agent is told that it is no longer in force.",
      shorten(text),
    );
    void vscode.window
      .showInformationMessage(withoutLinks(message), vscode.l10n.t("Add as Constraint"))
      .then((choice) => (choice ? constrain().catch(showError) : undefined));
  }

  async undo(restore = this.undos.at(-1)): Promise<void> {
    if (restore && this.undos.includes(restore)) {
      this.undos.splice(this.undos.indexOf(restore), 1);
      await restore();
    }
  }
}
