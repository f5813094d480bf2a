/** Tracks where the user is working: the cursor, its folder, and that folder's state. */

import * as vscode from "vscode";

import type { EditorCursor, FolderState } from "../protocol";
import { localFolders, type Server } from "../server/server";
import { tabs } from "./tabs";

const SETTLE_MS = 40;

function fileOf({ input }: vscode.Tab): string[] {
  const uri =
    input instanceof vscode.TabInputText
      ? input.uri
      : input instanceof vscode.TabInputTextDiff
        ? input.modified
        : undefined;
  return uri?.scheme === "file" ? [uri.toString()] : [];
}

function toPosition({ line, character }: vscode.Position): EditorCursor["position"] {
  return { line, character };
}

export class Focus implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<keyof FolderState | undefined>();
  /** Fires with the part of `state` that changed, or with nothing when all of it may have. */
  readonly onDidChangeState = this.changed.event;

  /** The last editor of a file. It stays while the user is in chat, a preview or a panel. */
  private editor: vscode.TextEditor | undefined;
  private lastFolder: vscode.WorkspaceFolder | undefined;
  private timer: NodeJS.Timeout | undefined;
  private lastSent: string | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    const follow = () => this.follow();
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.window.onDidChangeTextEditorSelection(() => {
        // The first move after a pause is sent at once. Those that follow quickly wait until the cursor rests.
        const paused = !this.timer;
        this.follow();
        if (paused) {
          this.sendEditors();
        }
      }),
      vscode.window.tabGroups.onDidChangeTabs(follow),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        this.follow();
        this.changed.fire(undefined);
      }),
      server.onDidPush((key) => this.changed.fire(key)),
      server.onDidChangeLifecycle(() => {
        this.report();
        this.changed.fire(undefined);
      }),
    );
    this.follow();
  }

  get folder(): vscode.WorkspaceFolder | undefined {
    const folders = localFolders();
    return folders.find(({ uri }) => uri.toString() === this.lastFolder?.uri.toString()) ?? folders[0];
  }

  /** The folder's name, when the window has more than one. */
  get folderLabel(): string | undefined {
    return localFolders().length > 1 ? this.folder?.name : undefined;
  }

  get state(): FolderState {
    return this.folder ? this.server.stateOf(this.folder.uri) : {};
  }

  get cursor(): EditorCursor | undefined {
    const uri = this.editor?.document.uri.toString();
    if (!this.editor || !uri || !tabs().flatMap(fileOf).includes(uri)) {
      return undefined;
    }
    const { active, start, end, isEmpty } = this.editor.selection;
    return {
      uri,
      position: toPosition(active),
      selection: isEmpty ? undefined : { start: toPosition(start), end: toPosition(end) },
    };
  }

  /** Tells the server about the tabs and the cursor now, rather than once they settle. */
  report(): void {
    clearTimeout(this.timer);
    this.timer = this.lastSent = undefined;
    this.sendEditors();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private sendEditors(): void {
    const files = (shown: vscode.Tab[]) => [...new Set(shown.flatMap(fileOf))];
    const visible = files(tabs().filter((tab) => tab.isActive));
    const editors = { open: files(tabs()), visible, cursor: this.cursor };
    if (JSON.stringify(editors) !== this.lastSent) {
      this.lastSent = JSON.stringify(editors);
      this.server.notify("ctxls/didChangeEditors", editors);
    }
  }

  private follow(): void {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme === "file") {
      this.editor = editor;
      const folder = vscode.workspace.getWorkspaceFolder(editor.document.uri);
      if (folder && folder !== this.lastFolder) {
        this.lastFolder = folder;
        this.changed.fire(undefined);
      }
    }
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.sendEditors();
    }, SETTLE_MS);
  }
}
