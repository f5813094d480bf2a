/** The tools that agent mode can call. Their descriptions and schemas are in package.json. */

import * as vscode from "vscode";
import { ErrorCodes, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

import type { Focus } from "./editor/focus";
import { fitInline } from "./packs/inline";
import { locate } from "./packs/scopes";
import type { RecordSent } from "./packs/sent";
import type { Mode } from "./protocol";
import { localFolders, type Server } from "./server/server";

interface ContextInput {
  mode?: Mode;
  scope_name?: string;
  max_tokens?: number;
  refresh?: boolean;
}

interface SearchInput {
  query: string;
  limit?: number;
}

const CALLERS_MISTAKES: number[] = [LSPErrorCodes.RequestFailed, ErrorCodes.InvalidParams];

/** Copilot Chat replaces a longer result with the path of a file. Its setting says bytes, but it counts characters. */
function inlineCharacters(): number {
  const settings = vscode.workspace.getConfiguration("github.copilot.chat.agent.largeToolResultsToDisk");
  return settings.get<boolean>("enabled", true) ? settings.get("thresholdBytes", 8 * 1024) : Infinity;
}

/** The tool has no argument for the folder, so an agent must be told how to reach the others. */
function otherFolders(): string {
  const folders = localFolders().map(({ uri }) => uri.fsPath);
  return folders.length > 1
    ? `\nOnly one workspace folder was searched. To choose it, give scope_name as an absolute path in one of: ${folders.join(", ")}`
    : "";
}

/** A mistake's message says how to ask again, so it is the answer. */
async function answer(text: Promise<string>, advice = ""): Promise<vscode.LanguageModelToolResult> {
  const value = await text.catch((error: unknown) => {
    if (error instanceof ResponseError && CALLERS_MISTAKES.includes(error.code)) {
      return error.message + advice;
    }
    throw error;
  });
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(value)]);
}

export function registerTools(server: Server, focus: Focus, recordSent: RecordSent): vscode.Disposable {
  if (!(vscode as { lm?: Partial<typeof vscode.lm> }).lm?.registerTool) {
    return vscode.Disposable.from();
  }

  async function getContext(
    { input, tokenizationOptions }: vscode.LanguageModelToolInvocationOptions<ContextInput>,
    token: vscode.CancellationToken,
  ): Promise<string> {
    focus.report();
    const folders = localFolders().map(({ uri }) => uri);
    const { folder, scope } = locate(input.scope_name ?? "", folders) ?? {
      folder: focus.folder?.uri,
      scope: input.scope_name,
    };
    const params = { folder: folder?.toString(), scope, mode: input.mode, refresh: input.refresh };
    const pack = await fitInline(
      (maxTokens) => server.request("ctxls/pack", { ...params, maxTokens }, token),
      input.max_tokens,
      { characters: inlineCharacters(), tokens: tokenizationOptions?.tokenBudget ?? Infinity },
    );
    if (token.isCancellationRequested) {
      throw new vscode.CancellationError();
    }
    await recordSent(pack, "tool");
    return pack.text;
  }

  async function updateTask(input: object, token: vscode.CancellationToken): Promise<string> {
    const folder = focus.folder?.uri.toString();
    return (await server.request("ctxls/updateTask", { folder, input }, token)).text;
  }

  async function search({ query, limit }: SearchInput, token: vscode.CancellationToken): Promise<string> {
    const folder = focus.folder?.uri.toString();
    return (await server.request("ctxls/search", { folder, query, limit, via: "tool" }, token)).text;
  }

  return vscode.Disposable.from(
    vscode.lm.registerTool<SearchInput>("search_code", {
      prepareInvocation: () => ({ invocationMessage: "Searching the code" }),
      invoke: ({ input }, token) => answer(search(input, token)),
    }),
    vscode.lm.registerTool<ContextInput>("get_project_context", {
      prepareInvocation: ({ input }) => ({
        invocationMessage: `Getting ${input.mode ?? "scoped"} context${input.scope_name ? ` for ${input.scope_name}` : ""}`,
      }),
      invoke: (options, token) => answer(getContext(options, token), otherFolders()),
    }),
    vscode.lm.registerTool<object>("update_task", {
      prepareInvocation: () => ({ invocationMessage: "Updating the task" }),
      invoke: ({ input }, token) => answer(updateTask(input, token)),
    }),
  );
}
