/** Keeps one server running for this window, and holds what it last pushed for each folder. */

import * as vscode from "vscode";

import { type ClientNotifications, type FolderState, PUSHES, type Requests } from "../protocol";
import { messageOf, withoutLinks } from "../plainText";
import { serverCommand } from "./command";
import type { Connection } from "./connection";
import { CrashCounter } from "./crashes";

export type Lifecycle =
  | { name: "starting" }
  | { name: "running"; connection: Connection }
  | { name: "noFolder" | "failed"; reason: string };

const RECOVERY_ACTIONS: Record<string, [command: string, ...args: string[]]> = {
  [vscode.l10n.t("Retry")]: ["ctxls.restart"],
  [vscode.l10n.t("Open Settings")]: ["workbench.action.openSettings", "ctxls path"],
  [vscode.l10n.t("Show Log")]: ["ctxls.showLog"],
};

export function localFolders(): vscode.WorkspaceFolder[] {
  return vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === "file") ?? [];
}

export class Server {
  lifecycle: Lifecycle = { name: "starting" };

  private readonly lifecycleChanged = new vscode.EventEmitter<Lifecycle>();
  readonly onDidChangeLifecycle = this.lifecycleChanged.event;
  private readonly pushed = new vscode.EventEmitter<keyof FolderState>();
  readonly onDidPush = this.pushed.event;

  private readonly folders = new Map<string, FolderState>();
  private supervisor = Promise.resolve();
  private abort = new AbortController();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  stateOf(folder: vscode.Uri): FolderState {
    return this.folders.get(folder.toString()) ?? {};
  }

  /** Starts the server, after ending a running one. Of several calls in a row, only the last starts anything. */
  restart(): void {
    this.abort.abort();
    const { signal } = (this.abort = new AbortController());
    this.enter({ name: "starting" });
    this.supervisor = this.supervisor
      .then(() => this.supervise(signal))
      .catch((error: unknown) => {
        if (!signal.aborted) {
          void this.fail(messageOf(error));
        }
      });
  }

  async stop(): Promise<void> {
    this.abort.abort();
    await this.supervisor;
  }

  /** Waits for a server that is starting. Rejects with a message for the user when there will be none. */
  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]["params"] & { folder?: string },
    token?: vscode.CancellationToken,
  ): Promise<Requests[Method]["result"]> {
    while (this.lifecycle.name === "starting") {
      await this.nextLifecycle(token);
    }
    if (this.lifecycle.name !== "running") {
      throw new Error(this.lifecycle.reason);
    }
    return this.lifecycle.connection.request(method, params, token);
  }

  /** Dropped when no server is running: senders repeat themselves when one starts. */
  notify<Method extends keyof ClientNotifications>(
    method: Method,
    params: ClientNotifications[Method],
  ): void {
    if (this.lifecycle.name === "running") {
      this.lifecycle.connection.client.sendNotification(method, params).catch((error: unknown) => {
        this.log.warn(`${method} was not sent: ${messageOf(error)}`);
      });
    }
  }

  private async supervise(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (localFolders().length === 0) {
      this.enter({ name: "noFolder", reason: vscode.l10n.t("Open a folder to use ctxls.") });
      return;
    }
    const crashes = new CrashCounter();
    for (;;) {
      const exitReason = await this.runOnce(signal);
      signal.throwIfAborted();
      this.log.warn(`The server stopped (${exitReason}).`);
      if (!crashes.allowRestart()) {
        throw new Error(
          vscode.l10n.t(
            "The ctxls server keeps stopping ({0}), so it was not restarted. The log has its output.",
            exitReason,
          ),
        );
      }
      this.enter({ name: "starting" });
    }
  }

  private async runOnce(signal: AbortSignal): Promise<string> {
    const command = await serverCommand(this.context, this.log, signal);
    // The language client is most of the extension's code, and activation need not wait for it to load.
    const { Connection } = await import("./connection");
    signal.throwIfAborted();
    const connection = new Connection(command, this.log);
    const stop = () => void connection.stop();
    signal.addEventListener("abort", stop);
    for (const [method, key] of Object.entries(PUSHES)) {
      connection.client.onNotification(method, (value: { folder: string }) => {
        const folder = vscode.Uri.parse(value.folder);
        this.folders.set(folder.toString(), { ...this.stateOf(folder), [key]: value });
        this.pushed.fire(key);
      });
    }
    if ((await connection.start()) && !signal.aborted) {
      this.enter({ name: "running", connection });
    }
    const exitReason = await connection.ended;
    signal.removeEventListener("abort", stop);
    return exitReason;
  }

  private enter(lifecycle: Lifecycle): void {
    this.lifecycle = lifecycle;
    if (lifecycle.name !== "running") {
      this.folders.clear();
    }
    void vscode.commands.executeCommand("setContext", "ctxls.server", lifecycle.name);
    this.lifecycleChanged.fire(lifecycle);
  }

  private async fail(reason: string): Promise<void> {
    this.log.error(reason);
    this.enter({ name: "failed", reason });
    const choice = await vscode.window.showErrorMessage(
      withoutLinks(reason),
      ...Object.keys(RECOVERY_ACTIONS),
    );
    const command = choice && RECOVERY_ACTIONS[choice];
    if (command) {
      await vscode.commands.executeCommand(...command);
    }
  }

  private nextLifecycle(token?: vscode.CancellationToken): Promise<void> {
    const listeners: vscode.Disposable[] = [];
    return new Promise<void>((resolve, reject) => {
      this.onDidChangeLifecycle(() => resolve(), undefined, listeners);
      token?.onCancellationRequested(() => reject(new vscode.CancellationError()), undefined, listeners);
    }).finally(() => {
      vscode.Disposable.from(...listeners).dispose();
    });
  }
}
