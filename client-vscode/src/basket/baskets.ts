/** Keeps the baskets of the workspace's folders up to date with the files, the task and the conversations. */

import * as vscode from "vscode";

import { type Place, placeOf } from "../packs/places";
import { afterEdit, afterRename } from "../packs/scopes";
import type { BasketItem } from "../protocol";
import { localFolders, type Server } from "../server/server";
import { Basket } from "./basket";

/** Of git's own files, only its log tells of a commit or a checkout. */
const GIT_NOISE = /\/\.git\/(?!logs\/HEAD$)/;

export class Baskets implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Basket>();
  readonly onDidChange = this.changed.event;

  private readonly byFolder = new Map<string, Basket>();
  private readonly listeners: vscode.Disposable;
  private workingSets = "";
  private watcher: vscode.Disposable | undefined;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {
    this.listeners = vscode.Disposable.from(
      this.onDidChange(() => this.watchWhileAnyHasItems()),
      server.onDidPush((part) => {
        if (part === "task" || part === "status" || part === "conversations") {
          this.refreshAll();
        } else if (part === "context") {
          this.followWorkingSets();
        }
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("ctxls") || event.affectsConfiguration("chat.disableAIFeatures")) {
          this.refreshAll();
        }
      }),
      vscode.workspace.onDidChangeTextDocument(({ document: { uri }, contentChanges }) => {
        this.refreshBasketOf(uri)?.rescope(({ scope }) =>
          contentChanges.reduce((moved, change) => afterEdit(moved, placeOf(uri).scope, change), scope),
        );
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.refreshBasketOf(uri)),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files) {
          const basket = this.refreshBasketOf(oldUri);
          if (basket && basket === this.refreshBasketOf(newUri)) {
            basket.rescope(({ scope }) => afterRename(scope, placeOf(oldUri).scope, placeOf(newUri).scope));
          }
        }
      }),
    );
  }

  of(folder: string): Basket {
    const basket =
      this.byFolder.get(folder) ??
      new Basket(folder, this.server, this.memory, (each) => this.changed.fire(each));
    this.byFolder.set(folder, basket);
    return basket;
  }

  get nonEmpty(): Basket[] {
    return localFolders()
      .map(({ uri }) => this.of(uri.toString()))
      .filter(({ items }) => items.length);
  }

  /** The basket from which items were last removed. */
  get lastEmptied(): Basket | undefined {
    return [...this.byFolder.values()].sort((a, b) => b.removedAt - a.removedAt)[0];
  }

  /** Adds each item to the basket of its own folder. */
  async add(items: (Place & BasketItem)[]): Promise<void> {
    for (const folder of new Set(items.map((item) => item.folder))) {
      const own = items.filter((item) => item.folder === folder);
      await this.of(folder).add(own.map(({ scope, note }) => ({ scope, note })));
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, ...this.byFolder.values()).dispose();
    this.watcher?.dispose();
  }

  private refreshAll(): void {
    for (const basket of this.nonEmpty) {
      basket.refreshSoon();
    }
  }

  /** The server also sees changes that VS Code's watcher misses, as it does just after a window opens. */
  private followWorkingSets(): void {
    const files = localFolders().flatMap(({ uri }) => this.server.stateOf(uri).context?.files ?? []);
    const now = files
      .map(({ uri, tokens }) => `${uri} ${tokens}`)
      .sort()
      .join();
    if (now !== this.workingSets) {
      this.workingSets = now;
      this.refreshAll();
    }
  }

  private refreshBasketOf(uri: vscode.Uri): Basket | undefined {
    const folder =
      uri.scheme === "file" && !GIT_NOISE.test(uri.path) && vscode.workspace.getWorkspaceFolder(uri);
    const basket = folder ? this.of(folder.uri.toString()) : undefined;
    basket?.refreshSoon();
    return basket;
  }

  private watchWhileAnyHasItems(): void {
    if (this.nonEmpty.length === 0) {
      this.watcher?.dispose();
      this.watcher = undefined;
    } else if (!this.watcher) {
      const watcher = vscode.workspace.createFileSystemWatcher("**");
      const events = [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete];
      this.watcher = vscode.Disposable.from(
        watcher,
        ...events.map((on) => on((uri) => this.refreshBasketOf(uri))),
      );
    }
  }
}
