/** Registers the commands that add, pin and remove notes. */

import * as vscode from "vscode";

import { requireAnswer, plainItem, registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import { placeOfCursor } from "../packs/places";
import type { NoteRecord, EditNoteParams, TaskResult } from "../protocol";
import type { Server } from "../server/server";
import type { Target } from "./commands";
import { ask, type TaskEditor } from "./taskEditor";

async function askNote(notes: NoteRecord[]): Promise<NoteRecord> {
  if (notes.length === 0) {
    throw new Error(vscode.l10n.t("There is no note that this applies to."));
  }
  const items = notes.map((note) => ({ ...plainItem(note.text, note.reference), note }));
  return (await requireAnswer(vscode.window.showQuickPick(items, { title: vscode.l10n.t("Which note?") })))
    .note;
}

export function registerNoteCommands(server: Server, focus: Focus, editor: TaskEditor): vscode.Disposable {
  const apply = ({ folder, conversation }: TaskResult, edit: EditNoteParams) =>
    server.request("ctxls/editNote", { folder, conversation, ...edit });

  async function askAbout(folder: string): Promise<string | undefined> {
    const inFolder = focus.cursor?.uri.startsWith(`${vscode.Uri.parse(folder).toString()}/`);
    if (!inFolder) {
      return undefined;
    }
    const { scope } = placeOfCursor(focus);
    const items = [
      {
        ...plainItem(
          vscode.l10n.t("The code at the cursor"),
          scope,
          vscode.l10n.t("The note is marked stale when that code changes"),
        ),
        scope,
      },
      { label: vscode.l10n.t("The whole project"), scope: undefined },
    ];
    return (
      await requireAnswer(
        vscode.window.showQuickPick(items, { title: vscode.l10n.t("What is the note about?") }),
      )
    ).scope;
  }

  async function restore(task: TaskResult, { text, reference, pinned }: NoteRecord): Promise<void> {
    // The code that it was about may be gone.
    const { notes } = await apply(task, { action: "add", text, about: reference }).catch(() =>
      apply(task, { action: "add", text }),
    );
    const added = notes.find((note) => note.text === text);
    if (pinned && added) {
      await apply(task, { action: "pin", id: added.id });
    }
  }

  const onNote =
    (action: "pin" | "unpin" | "remove", applies: (note: NoteRecord) => boolean) => async (row: Target) => {
      const task = await editor.task(row?.owner);
      const note = row?.note ?? (await askNote(task.notes.filter(applies)));
      await apply(task, { action, id: note.id });
      if (action === "remove") {
        editor.offerUndo(note.text, () => restore(task, note));
      }
    };

  return registerCommands({
    async "note.add"(row: Target) {
      const task = await editor.task(row?.owner);
      const about = await askAbout(task.folder);
      const text = await ask(vscode.l10n.t("Add a note, which later conversations can recall"), {
        placeHolder: vscode.l10n.t("Tax is added last, after every discount"),
      });
      await apply(task, { action: "add", text, about });
    },
    "note.pin": onNote("pin", ({ pinned }) => !pinned),
    "note.unpin": onNote("unpin", ({ pinned }) => pinned),
    "note.remove": onNote("remove", () => true),
  });
}
