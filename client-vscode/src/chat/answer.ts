/** Streams one reply of the user's model, which may call tools on the way. */

import * as vscode from "vscode";

import type { ChatMessage } from "../protocol";
import { messageOf } from "../plainText";

/** The tools' results are outside ChatMemory, so together they must fit between its ceiling and the window. */
const TOOL_SHARE = 0.2;
const LEAST_TOKENS_LEFT = 300;
const MOST_ROUNDS = 6;
const OUT_OF_TOKENS = "There is no room for more code in this turn. Answer with what you have.";

/** The handlers of the extension's tools, by name. `tokensLeft` is the most that a result may take. */
export type Tools = Record<string, (input: object, tokensLeft: number) => Promise<string>>;

/** Chat's models take no system message from an extension. */
function toModel({ role, content }: ChatMessage): vscode.LanguageModelChatMessage {
  const { LanguageModelChatMessage: message } = vscode;
  return role === "assistant" ? message.Assistant(content) : message.User(content);
}

export async function answer(
  model: vscode.LanguageModelChat,
  history: ChatMessage[],
  offered: Tools,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<void> {
  const messages = history.map(toModel);
  const tools = vscode.lm.tools
    .filter(({ name }) => Object.hasOwn(offered, name))
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  let tokensLeft = Math.floor(model.maxInputTokens * TOOL_SHARE);

  /** A mistake's message says how to ask again, so it is the result. */
  async function run({ name, input }: vscode.LanguageModelToolCallPart): Promise<string> {
    const tool = Object.hasOwn(offered, name) ? offered[name] : undefined;
    const result = tool ? await tool(input, tokensLeft).catch(messageOf) : `There is no tool ${name}.`;
    tokensLeft -= await model.countTokens(result, token);
    return result;
  }

  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const response = await model.sendRequest(messages, { tools }, token);
    const calls: vscode.LanguageModelToolCallPart[] = [];
    let text = "";
    for await (const part of response.stream) {
      if (part instanceof vscode.LanguageModelTextPart) {
        text += part.value;
        stream.markdown(part.value);
      } else if (part instanceof vscode.LanguageModelToolCallPart) {
        calls.push(part);
      }
    }
    if (calls.length === 0 || token.isCancellationRequested) {
      return;
    }
    const results = [];
    for (const call of calls) {
      const result =
        tokensLeft < LEAST_TOKENS_LEFT || round >= MOST_ROUNDS - 1 ? OUT_OF_TOKENS : await run(call);
      results.push(
        new vscode.LanguageModelToolResultPart(call.callId, [new vscode.LanguageModelTextPart(result)]),
      );
    }
    const textParts = text ? [new vscode.LanguageModelTextPart(text)] : [];
    messages.push(
      vscode.LanguageModelChatMessage.Assistant([...textParts, ...calls]),
      vscode.LanguageModelChatMessage.User(results),
    );
  }
  throw new Error(
    vscode.l10n.t("The model kept asking for code and gave no answer. Name the code with /scoped."),
  );
}
