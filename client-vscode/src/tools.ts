/** Registers the tools that agent mode can call. Their list, and their entries in package.json, are generated. */

import * as vscode from "vscode";

import type { Focus } from "./editor/focus";
import { folderOf } from "./packs/scopes";
import { EDITOR_TOOLS, type Mode } from "./protocol";
import { isRequestMistake } from "./server/requestErrors";
import { localFolders, type Server } from "./server/server";

export const PACK_TOOL = "get_project_context";

/** Some of VS Code's forks lack the API. */
export const CAN_OFFER_TOOLS = !!(vscode as { lm?: Partial<typeof vscode.lm> }).lm?.registerTool;

/** The arguments that the extension itself looks at. */
interface Input {
  mode?: Mode;
  scope_name?: string;
}

/** What chat shows while a tool runs. For a tool without an entry, it shows its own message with the tool's title. */
const MESSAGES: Record<string, (input: Input) => string> = {
  [PACK_TOOL]: ({ scope_name }) =>
    scope_name ? vscode.l10n.t("Getting the pack for {0}", scope_name) : vscode.l10n.t("Getting a pack"),
  search_code: () => vscode.l10n.t("Searching the code"),
  update_task: () => vscode.l10n.t("Updating the task"),
  read_ref: () => vscode.l10n.t("Reading stored output"),
};

/** Copilot Chat replaces a longer result with the path of a file. Its setting says bytes, but it counts characters. */
function inlineCharacters(): number | undefined {
  const settings = vscode.workspace.getConfiguration("github.copilot.chat.agent.largeToolResultsToDisk");
  return settings.get<boolean>("enabled", true) ? settings.get("thresholdBytes", 8 * 1024) : undefined;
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
    if (isRequestMistake(error)) {
      return error.message + advice;
    }
    throw error;
  });
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(value)]);
}

export function registerTools(server: Server, focus: Focus): vscode.Disposable {
  if (!CAN_OFFER_TOOLS) {
    return vscode.Disposable.from();
  }

  /** The input goes as the model gave it: by that, the server finds the hook that says whose call it is. */
  async function call(
    name: string,
    { input, tokenizationOptions }: vscode.LanguageModelToolInvocationOptions<Input>,
    token: vscode.CancellationToken,
  ): Promise<string> {
    focus.report();
    const folders = localFolders().map(({ uri }) => uri);
    const folder = (folderOf(input.scope_name ?? "", folders) ?? focus.folder?.uri)?.toString();
    const budget = Math.floor(tokenizationOptions?.tokenBudget ?? 0);
    const limits = { maxCharacters: inlineCharacters(), maxTokens: budget > 0 ? budget : undefined };
    return (await server.request("ctxls/callTool", { folder, name, input, host: "vscode", ...limits }, token))
      .text;
  }

  return vscode.Disposable.from(
    ...EDITOR_TOOLS.map((name) =>
      vscode.lm.registerTool<Input>(name, {
        prepareInvocation: ({ input }) => ({
          invocationMessage: MESSAGES[name]?.(input),
        }),
        invoke: (options, token) =>
          answer(call(name, options, token), name === PACK_TOOL ? otherFolders() : ""),
      }),
    ),
  );
}
