/** The packs that a chat request names, by its command or its references. */

import * as vscode from "vscode";

import type { Focus } from "../editor/focus";
import { SCHEME } from "../packs/files";
import { type Place, placeAt, placeOfCursor, placeOfEntry } from "../packs/places";
import { leadingScope } from "../packs/scopes";
import type { Mode, PackResult, PackParams } from "../protocol";
import type { Server } from "../server/server";
import { PACK_TOOL } from "../tools";
import { conversationOf, type Thread } from "./history";

export type Attachment = Pick<PackResult, "title" | "text"> & Partial<Pick<PackResult, "tokens" | "source">>;

/** The share of the model's window that all the packs of one prompt may take. */
const WINDOW_SHARE = 0.3;
const MODES: Mode[] = ["brief", "scoped", "full"];
/** Chat adds these by itself: the open file, and instruction files meant for its own agent. */
const IMPLICIT_REFERENCE = /^vscode\.(implicit|instructions|prompt|customizations)/;

/** ChatMemory carries the task, so a pack goes without it. A pack that would not fit is made again, smaller. */
export async function requestPackWithin(
  server: Server,
  thread: Thread,
  params: PackParams & { folder?: string },
  tokenLimit: number,
  token: vscode.CancellationToken,
): Promise<PackResult> {
  const request = { folder: thread.folder, ...params, conversation: conversationOf(thread), withTask: false };
  const pack = await server.request("ctxls/pack", request, token);
  return pack.tokens <= tokenLimit
    ? pack
    : server.request("ctxls/pack", { ...request, maxTokens: tokenLimit }, token);
}

/** Returns a place in the workspace, or else what chat itself holds: a pack, pasted text, a file from elsewhere. */
async function resolve({ id, value }: vscode.ChatPromptReference): Promise<Place | Attachment | undefined> {
  if (typeof value === "string") {
    return { title: id, text: value };
  }
  const location = value instanceof vscode.Location ? value : undefined;
  const uri = location?.uri ?? value;
  if (!(uri instanceof vscode.Uri)) {
    return undefined;
  }
  if (uri.scheme === "file" && vscode.workspace.getWorkspaceFolder(uri)) {
    return location ? placeAt(uri, location.range.start, location.range.end) : placeOfEntry(uri);
  }
  const text = (await vscode.workspace.openTextDocument(uri)).getText(location?.range);
  const title = uri.path.split("/").at(-1) ?? "";
  return { title, text: uri.scheme === SCHEME ? text : `# ${title}\n${text}` };
}

export async function attachmentsOf(
  server: Server,
  focus: Focus,
  request: vscode.ChatRequest,
  thread: Thread,
  token: vscode.CancellationToken,
): Promise<Attachment[]> {
  const tokenLimit = Math.floor(request.model.maxInputTokens * WINDOW_SHARE);
  const resolved = await Promise.all(
    request.references.filter(({ id }) => !IMPLICIT_REFERENCE.test(id)).map(resolve),
  );
  const places = resolved.filter((each) => each !== undefined && "scope" in each);
  const others = resolved.filter((each) => each !== undefined && "text" in each);
  const namesTool = request.toolReferences.some(({ name }) => name === PACK_TOOL);
  const mode = MODES.find((each) => each === request.command) ?? (namesTool ? "scoped" : undefined);

  function requestPacks(wanted: Partial<Place>[]): Promise<PackResult[]> {
    const share = Math.floor(tokenLimit / wanted.length);
    return Promise.all(
      wanted.map((place) => requestPackWithin(server, thread, { mode, ...place }, share, token)),
    );
  }

  async function requestBaskets(): Promise<PackResult[]> {
    const folders = [...new Set(places.map(({ folder }) => folder))];
    const share = Math.floor(tokenLimit / folders.length);
    return Promise.all(
      folders.map(async (folder) => {
        const items = places.filter((place) => place.folder === folder).map(({ scope }) => ({ scope }));
        const pack = await server.request("ctxls/basket", { folder, items, withTask: false }, token);
        const refused = pack.items.find(({ problem }) => problem);
        if (refused) {
          throw new Error(vscode.l10n.t("{0} cannot be attached. {1}", refused.label, refused.problem ?? ""));
        }
        return pack.tokens <= share
          ? pack
          : server.request("ctxls/basket", { folder, items, withTask: false, maxTokens: share }, token);
      }),
    );
  }

  function placeInPrompt(): Partial<Place> {
    const scope = leadingScope(request.prompt.replace(/(^|\s)#\S+/g, " "));
    return scope ? { scope } : mode === "scoped" ? placeOfCursor(focus) : {};
  }

  if (mode === "brief") {
    return [...(await requestPacks([{}])), ...(await requestBaskets()), ...others];
  }
  return [
    ...(await (mode ? requestPacks(places.length ? places : [placeInPrompt()]) : requestBaskets())),
    ...others,
  ];
}
