/** Opens what a conversation held, as read-only plain text: a stored output, or an item of its transcript. */

import * as vscode from "vscode";

import { registerCommands } from "../commands";
import type { Server } from "../server/server";

const SCHEME = "ctxls-output";
const LONGEST_NAME = 40;

type Address = { folder: string } & ({ ref: string } | { digest: number; conversation?: string });

interface Output {
  name: string;
  address: Address;
}

/** Returns the command that opens these outputs side by side. */
export function openOutputs(...outputs: Output[]): vscode.Command {
  return { title: vscode.l10n.t("Open"), command: "ctxls.openOutputs", arguments: [outputs] };
}

/** The address is in the URI, so that a tab can be restored. The suffix keeps VS Code from rendering the text. */
function uriOf({ name, address }: Output): vscode.Uri {
  const title = name.replace(/[^\p{L}\p{N}_.-]+/gu, " ").slice(0, LONGEST_NAME);
  return vscode.Uri.from({ scheme: SCHEME, path: `/${title.trim()}.txt`, query: JSON.stringify(address) });
}

export function registerOutputs(server: Server): vscode.Disposable {
  async function provideTextDocumentContent(
    uri: vscode.Uri,
    token: vscode.CancellationToken,
  ): Promise<string> {
    const address = JSON.parse(uri.query) as Address;
    const { text, cut } = await ("ref" in address
      ? server.request("ctxls/ref", address, token)
      : server.request("ctxls/item", address, token));
    return cut ? `${text}\n${vscode.l10n.t("[The rest is too long to show here.]")}\n` : text;
  }

  async function open(outputs: Output[]): Promise<void> {
    for (const [at, output] of outputs.entries()) {
      const viewColumn = outputs.length > 1 ? [vscode.ViewColumn.One, vscode.ViewColumn.Two][at] : undefined;
      await vscode.window.showTextDocument(uriOf(output), { viewColumn, preview: true, preserveFocus: true });
    }
  }

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent }),
    registerCommands({ openOutputs: open }),
  );
}
