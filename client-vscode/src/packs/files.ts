/** Serves packs as read-only files. Chat attaches these, and refuses a content provider's documents. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

import type { PackResult } from "../protocol";

export const SCHEME = "ctxls-pack";
const KEPT = 100;

interface PackFile {
  content: Uint8Array;
  time: number;
  onFirstRead?: () => void;
}

export function packUri(name: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${randomUUID().slice(0, 8)}/${name}.pack.txt` });
}

export class PackFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly files = new Map<string, PackFile>();

  add(pack: PackResult, onFirstRead?: () => void): vscode.Uri {
    const name = pack.title.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(-80);
    const uri = packUri(name);
    this.write(uri, pack.text, onFirstRead);
    return uri;
  }

  /** Creates or replaces the file. An editor that shows it is updated. */
  write(uri: vscode.Uri, text: string, onFirstRead?: () => void): void {
    const time = Math.max(Date.now(), (this.files.get(uri.path)?.time ?? 0) + 1);
    const existed = this.files.delete(uri.path);
    this.files.set(uri.path, { content: Buffer.from(text), time, onFirstRead });
    for (const old of [...this.files.keys()].slice(0, -KEPT)) {
      this.files.delete(old);
    }
    if (existed) {
      this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    }
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { content, time } = this.find(uri);
    return { type: vscode.FileType.File, ctime: time, mtime: time, size: content.length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const file = this.find(uri);
    file.onFirstRead?.();
    file.onFirstRead = undefined;
    return file.content;
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  private find(uri: vscode.Uri): PackFile {
    const file = this.files.get(uri.path);
    if (!file) {
      throw vscode.FileSystemError.FileNotFound(uri);
    }
    return file;
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
