/** One folder's basket: the items that the user chose, and the pack that the server last made of them. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

import { packUri } from "../packs/files";
import type { BasketPack, BasketResult, BasketItem } from "../protocol";
import type { Server } from "../server/server";
import { messageOf } from "../text";
import { type Destination, destinationFor } from "./destinations";

const MOST_ITEMS = 200;
const SETTLE_MS = 300;

export interface Item extends BasketItem {
  id: string;
}

interface Kept {
  items: Item[];
  chosen?: Destination;
}

export interface Made {
  to: Destination;
  pack: BasketPack;
  /** By the id of each item that went into the pack. */
  given: Map<string, BasketResult>;
}

function distinct(items: Item[]): Item[] {
  return items.filter(
    (item, at) => items.findIndex(({ scope, note }) => scope === item.scope && note === item.note) === at,
  );
}

/** Nothing leaves it to ctxls's own settings. */
export function capOf(folder: string): number | undefined {
  const settings = vscode.workspace.getConfiguration("ctxls", vscode.Uri.parse(folder));
  return settings.get<number | null>("basket.maxTokens") ?? undefined;
}

export class Basket implements vscode.Disposable {
  readonly previewFile = packUri("basket");
  made: Made | undefined;
  /** Why the last attempt made no pack. */
  problem: string | undefined;
  /** When items were last removed or sent, until they are restored. */
  removedAt = 0;

  private kept: Kept;
  private removed: Item[] = [];
  private attempts = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly folder: string,
    private readonly server: Server,
    private readonly memory: vscode.Memento,
    private readonly onChange: (basket: Basket) => void,
  ) {
    this.kept = memory.get<Kept>(this.key, { items: [] });
  }

  get items(): readonly Item[] {
    return this.kept.items;
  }

  add(wishes: BasketItem[]): Promise<void> {
    const items = distinct([...this.items, ...wishes.map((wish) => ({ ...wish, id: randomUUID() }))]);
    if (items.length > MOST_ITEMS) {
      throw new Error(
        vscode.l10n.t("A basket holds at most {0} items. Add their folder instead.", MOST_ITEMS),
      );
    }
    return this.change({ items });
  }

  update(ids: string[], fields: Partial<BasketItem>): Promise<void> {
    return this.change({
      items: this.items.map((item) => (ids.includes(item.id) ? { ...item, ...fields } : item)),
    });
  }

  remove(ids: string[]): Promise<void> {
    if (ids.length) {
      this.removed = this.items.filter(({ id }) => ids.includes(id));
      this.removedAt = performance.now();
    }
    return this.change({ items: this.items.filter(({ id }) => !ids.includes(id)) });
  }

  /** Puts back what was last removed or sent. */
  restore(): Promise<void> {
    const adding = this.add(this.removed);
    this.removed = [];
    this.removedAt = 0;
    return adding;
  }

  choose(chosen: Destination | undefined): Promise<void> {
    return this.change({ chosen });
  }

  rescope(next: (item: Item) => string): void {
    const items = distinct(this.items.map((item) => ({ ...item, scope: next(item) })));
    if (JSON.stringify(items) !== JSON.stringify(this.items)) {
      this.keep({ items });
    }
  }

  destination(): Promise<Destination> {
    return destinationFor(this.kept.chosen, this.server.stateOf(vscode.Uri.parse(this.folder)).conversations);
  }

  /** Chat and the clipboard get the draft's task, never that of a conversation. An attached agent has its own. */
  async make(to: Destination): Promise<Made> {
    const { folder, items } = this;
    const attempt = ++this.attempts;
    try {
      const pack = await this.server.request("ctxls/basket", {
        folder,
        items: items.map(({ scope, form, pinned, note }) => ({ scope, form, pinned, note })),
        maxTokens: capOf(folder),
        withTask: to.kind !== "agent",
      });
      const made = { to, pack, given: new Map(pack.items.map((given, at) => [items[at]?.id ?? "", given])) };
      if (attempt === this.attempts) {
        // An edit may have moved an item since it was asked for.
        const asked = new Map(items.map(({ id, scope }) => [id, scope]));
        this.rescope(({ id, scope }) => (asked.get(id) === scope && made.given.get(id)?.scope) || scope);
        this.settle(made, undefined);
      }
      return made;
    } catch (error) {
      if (attempt === this.attempts) {
        this.settle(undefined, messageOf(error));
      }
      throw error;
    }
  }

  /** However many changes come, the pack is made again at most once in a while. */
  refreshSoon(): void {
    if (this.items.length) {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        void this.refresh();
      }, SETTLE_MS);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private get key(): string {
    return `basket:${this.folder}`;
  }

  private async refresh(): Promise<void> {
    const { chosen } = this.kept;
    const to = await this.destination();
    if (this.items.length && chosen === this.kept.chosen) {
      // The failure is kept as `problem`.
      await this.make(to).catch(() => undefined);
    }
  }

  private async change(fields: Partial<Kept>): Promise<void> {
    this.keep(fields);
    this.attempts++;
    this.settle(this.items.length ? this.made : undefined, undefined);
    await this.refresh();
  }

  private keep(fields: Partial<Kept>): void {
    this.kept = { ...this.kept, ...fields };
    void this.memory.update(this.key, this.kept);
  }

  private settle(made: Made | undefined, problem: string | undefined): void {
    this.made = made;
    this.problem = problem;
    this.onChange(this);
  }
}
