/** Runs one server process and the language client that talks to it. Neither is ever reused. */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";

import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  ErrorCodes,
  LanguageClient,
  ResponseError,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

import type { ServerCommand } from "./command";

const EXIT_GRACE_MS = 2000;
const CONNECTION_LOST: number[] = [
  ErrorCodes.PendingResponseRejected,
  ErrorCodes.ConnectionInactive,
  ErrorCodes.MessageWriteError,
];

/** Logs its errors without showing them: `Server` has one message for a server that cannot run. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Connection {
  readonly client: LanguageClient;
  /** Resolves when the process has ended, with how it ended. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;

  constructor({ program, args, cwd, env }: ServerCommand, log: vscode.LogOutputChannel) {
    const child = spawn(program, args, { cwd, env, windowsHide: true });
    this.child = child;
    log.info(`Started ${program} ${args.join(" ")} (pid ${String(child.pid)})`);
    createInterface({ input: child.stderr }).on("line", (line) => log.info(line));
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("exit", (code, signal) => {
        // Its worker processes may hold the pipe open, which would leave requests waiting for ever.
        child.stdout.destroy();
        resolve(signal ?? `exit code ${String(code)}`);
      });
    });
    this.client = new QuietClient(
      "ctxls",
      "ctxls",
      () => Promise.resolve({ reader: child.stdout, writer: child.stdin }),
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            this.killSoon();
            return {
              action: CloseAction.DoNotRestart,
              handled: true,
              message: "The connection to the server closed.",
            };
          },
        },
      },
    );
  }

  /** Resolves with whether the server came up. When it did not, its process is ending. */
  async start(): Promise<boolean> {
    const started = this.client.start().then(
      () => true,
      () => {
        this.killSoon();
        return false;
      },
    );
    return Promise.race([started, this.ended.then(() => false)]);
  }

  async request<Result>(method: string, params: object, token?: vscode.CancellationToken): Promise<Result> {
    try {
      // An undefined token would be sent as a second parameter, in an array.
      return await (token
        ? this.client.sendRequest<Result>(method, params, token)
        : this.client.sendRequest<Result>(method, params));
    } catch (error) {
      if (error instanceof ResponseError && CONNECTION_LOST.includes(error.code)) {
        throw new Error(vscode.l10n.t("The ctxls server stopped before it answered. Try again."), {
          cause: error,
        });
      }
      throw error;
    }
  }

  async stop(): Promise<void> {
    // The client logs a failed shutdown itself, and the process is ended either way.
    await this.client.dispose(EXIT_GRACE_MS).catch(() => undefined);
    this.child.stdin.end();
    this.killSoon();
    await this.ended;
  }

  private killSoon(): void {
    setTimeout(() => this.child.kill("SIGKILL"), EXIT_GRACE_MS).unref();
  }
}
