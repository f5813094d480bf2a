/** A test-only extension. It offers chat two models, whose every reply comes from the test over loopback. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

import type { ModelReply, ModelRequest } from "./exchange";

interface Message {
  content: unknown[];
}

/** The provider API is newer than the `@types/vscode` that ctxls compiles against. */
const lm = vscode.lm as typeof vscode.lm & {
  registerLanguageModelChatProvider(vendor: string, provider: object): vscode.Disposable;
};

const { LanguageModelDataPart } = vscode as unknown as {
  LanguageModelDataPart: new (data: Uint8Array, mimeType: string) => object;
};

const MODEL = {
  id: "scripted",
  name: "Scripted",
  family: "scripted",
  version: "1",
  maxInputTokens: 128_000,
  maxOutputTokens: 8000,
  isUserSelectable: true,
  capabilities: { toolCalling: true },
};

/** This model's window is so small that a few turns fill it. */
const SMALL = { ...MODEL, id: "small", name: "Small", family: "small", maxInputTokens: 6000 };

function textOf(parts: unknown[]): string {
  return parts
    .flatMap((part) => (part instanceof vscode.LanguageModelTextPart ? [part.value] : []))
    .join("\n");
}

async function respond(
  _model: unknown,
  messages: Message[],
  { tools = [] }: vscode.LanguageModelChatRequestOptions,
  progress: vscode.Progress<unknown>,
): Promise<void> {
  const parts = messages.flatMap(({ content }) => content);
  const request: ModelRequest = {
    text: textOf(parts),
    toolResults: parts.flatMap((part) =>
      part instanceof vscode.LanguageModelToolResultPart ? [textOf(part.content)] : [],
    ),
    tools: tools.map(({ name }) => name),
  };
  const response = await fetch(process.env.SCRIPTED_MODEL_URL ?? "", {
    method: "POST",
    body: JSON.stringify(request),
  });
  const reply = (await response.json()) as ModelReply;
  if ("error" in reply) {
    throw new Error(reply.error);
  }
  progress.report(
    "text" in reply
      ? new vscode.LanguageModelTextPart(reply.text)
      : new vscode.LanguageModelToolCallPart(randomUUID(), reply.tool, reply.input),
  );
  const tokens = reply.promptTokens ?? 0;
  const usage = { prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 };
  progress.report(new LanguageModelDataPart(Buffer.from(JSON.stringify(usage)), "usage"));
}

let chats = 0;

async function openChat(): Promise<void> {
  // Until the model picker has been opened, chat asks for a sign-in.
  await vscode.commands.executeCommand("workbench.action.chat.manage");
  while (!vscode.extensions.getExtension("GitHub.copilot-chat")?.isActive) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  await vscode.commands.executeCommand("workbench.action.closeModalEditor");
  if (chats > 0) {
    await vscode.commands.executeCommand("workbench.action.chat.newChat");
  }
  await vscode.commands.executeCommand("workbench.action.chat.open", {
    mode: "agent",
    modelSelector: { vendor: "scripted", id: MODEL.id },
  });
  vscode.window.setStatusBarMessage(`Scripted chat ${++chats}`);
}

async function chooseSmall(): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.chat.open", {
    modelSelector: { vendor: "scripted", id: SMALL.id },
  });
  vscode.window.setStatusBarMessage("Small model chosen");
}

export function activate({ subscriptions }: vscode.ExtensionContext): void {
  subscriptions.push(
    vscode.commands.registerCommand("scripted.openChat", openChat),
    vscode.commands.registerCommand("scripted.chooseSmall", chooseSmall),
    lm.registerLanguageModelChatProvider("scripted", {
      provideLanguageModelChatInformation: () => [MODEL, SMALL],
      provideLanguageModelChatResponse: respond,
      provideTokenCount: (_model: unknown, text: string | Message) =>
        Promise.resolve(Math.ceil((typeof text === "string" ? text : textOf(text.content)).length / 4)),
    }),
  );
}
