/** Registers `@ctxls`, which answers with the user's model and keeps its history in a ChatMemory. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import { tokensWithSource } from "../figures";
import { folderIn } from "../packs/places";
import { DRAFT, type Mode } from "../protocol";
import type { Server } from "../server/server";
import { messageOf, withoutMarkdown } from "../plainText";
import { PACK_TOOL } from "../tools";
import { answer, type Tools } from "./answer";
import { type Attachment, attachmentsOf, requestPackWithin } from "./attachments";
import { chatOf, conversationOf, historyOf, type Thread, threadOf } from "./history";
import { budgetReport, taskReport } from "./reports";

const LEAST_CHARACTERS_PER_TOKEN = 2;
/** The prompt for a command that comes without a question. */
const EXPLAIN = "Explain this code briefly.";

interface PackInput {
  mode?: Mode;
  scope_name?: string;
  question?: string;
  max_tokens?: number;
}

export function registerParticipant(server: Server, focus: Focus): vscode.Disposable {
  if (!(vscode as { chat?: Partial<typeof vscode.chat> }).chat?.createChatParticipant) {
    return vscode.Disposable.from();
  }

  /** A first question adopts the draft's task. When it is retried or edited, no history says so. */
  const threadsByChat = new Map<string, Thread>();

  function startThread(request: vscode.ChatRequest): Thread {
    const chat = chatOf(request);
    const thread = threadsByChat.get(chat) ?? { id: randomUUID().slice(0, 13), folder: folderIn(focus) };
    threadsByChat.set(chat, thread);
    return thread;
  }

  /** Before its first question, a chat has the task that it will start with, and never another conversation's. */
  async function task(thread: Thread | undefined, goal: string): Promise<string> {
    const owner = {
      folder: thread?.folder ?? folderIn(focus),
      conversation: thread ? conversationOf(thread) : DRAFT,
    };
    return taskReport(
      await (goal
        ? server.request("ctxls/editTask", { ...owner, action: "goal", text: goal })
        : server.request("ctxls/task", owner)),
    );
  }

  async function budget(thread: Thread | undefined): Promise<string> {
    const owner = {
      folder: thread?.folder ?? folderIn(focus),
      conversation: thread && conversationOf(thread),
    };
    return budgetReport(await server.request("ctxls/budget", owner));
  }

  const handler: vscode.ChatRequestHandler = async (request, context, stream, token) => {
    const prompt = request.prompt.trim();
    let thread = threadOf(context);

    function announce<T extends Attachment>(pack: T): T {
      const size =
        pack.tokens !== undefined && pack.source ? ` (${tokensWithSource(pack.tokens, pack.source)})` : "";
      stream.progress(withoutMarkdown(vscode.l10n.t("Attached {0}", pack.title + size)));
      return pack;
    }

    /** The model gets `read_ref` too, as ChatMemory leaves a reference for whatever it shortens. */
    const toolsOf = (current: Thread): Tools => ({
      async [PACK_TOOL]({ mode, scope_name: scope, question, max_tokens: maxTokens }: PackInput, tokenLimit) {
        return announce(
          await requestPackWithin(server, current, { mode, scope, question, maxTokens }, tokenLimit, token),
        ).text;
      },
      async read_ref(input, tokenLimit) {
        const call = {
          folder: current.folder,
          name: "read_ref",
          input,
          maxCharacters: tokenLimit * LEAST_CHARACTERS_PER_TOKEN,
        };
        return (await server.request("ctxls/callTool", call, token)).text;
      },
    });

    async function askModel(asked: string): Promise<void> {
      const current = thread ?? startThread(request);
      focus.report();
      const attached = (await attachmentsOf(server, focus, request, current, token)).map(announce);
      // Even a prompt that ChatMemory refuses has adopted the task.
      thread = current;
      const { messages } = await server.request(
        "ctxls/chat",
        {
          ...current,
          window: request.model.maxInputTokens,
          history: historyOf(context),
          prompt: asked,
          context: attached.map(({ text }) => text).join("\n\n"),
        },
        token,
      );
      thread = { ...current, asked };
      await answer(request.model, messages, toolsOf(current), stream, token);
    }

    try {
      if (request.command === "task") {
        stream.markdown(await task(thread, prompt));
        stream.button({ title: vscode.l10n.t("Open the Task Panel"), command: "ctxls.task.focus" });
      } else if (request.command === "budget") {
        stream.markdown(await budget(thread));
        stream.button({ title: vscode.l10n.t("Open the Budget Panel"), command: "ctxls.budget.focus" });
      } else if (prompt || request.command) {
        await askModel(prompt || EXPLAIN);
      } else {
        stream.markdown(
          vscode.l10n.t("Ask a question, or start with /scoped, /brief, /full, /task or /budget."),
        );
      }
      return { metadata: { ctxls: thread } };
    } catch (error) {
      const errorDetails = token.isCancellationRequested
        ? undefined
        : { message: withoutMarkdown(messageOf(error)) };
      return { metadata: { ctxls: thread }, errorDetails };
    }
  };

  const participant = vscode.chat.createChatParticipant("ctxls.chat", handler);
  participant.iconPath = new vscode.ThemeIcon("package");
  return vscode.Disposable.from(participant);
}
