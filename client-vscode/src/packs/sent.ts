import type * as vscode from "vscode";

import type { Pack, Via } from "../protocol";
import type { Server } from "../server/server";
import { messageOf } from "../text";

export type RecordSent = (pack: Pack, via: Via) => Promise<void>;

/** Counts delivered packs in the budget. A pack that cannot be counted has still been delivered, so that is only logged. */
export function sentRecorder(server: Server, log: vscode.LogOutputChannel): RecordSent {
  return async ({ folder, id, title }, via) => {
    try {
      await server.request("ctxls/recordSent", { folder, id, via });
    } catch (error) {
      log.warn(`The pack for ${title} is missing from the budget: ${messageOf(error)}`);
    }
  };
}
