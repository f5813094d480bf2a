/** Keeps one folder's basket: the items that the user chose, and the pack that the server last made of them. */

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

import { packUri } from "../packs/files";
import type { BasketPack, BasketResult, BasketItem } from "../protocol";
import type { Server } from "../server/server";
import { messageOf } from "../plainText";
import { type Destination, destinationFor } from "./destinations";

const MOST_ITEMS = 200;
const SETTLE_MS = 300;

export interface Item extends BasketItem {
  id: string;
}

interface SavedBasket {
  items: Item[];
  chosen?: Destination;
}

export interface BuiltBasket {
  to: Destination;
  pack: BasketPack;
  /** How the pack shows each item, by the item's id. */
  results: Map<string, BasketResult>;
}

function withoutDuplicates(items: Item[]): Item[] {
  return items.filter(
    (item, at) => items.findIndex(({ scope, note }) => scope === item.scope && note === item.note) === at,
  );
}

/** Returns the cap that the user set in VS Code. Without one, ctxls's own setting holds. */
export function capOf(folder: string): number | undefined {
  const settings = vscode.workspace.getConfiguration("ctxls", vscode.Uri.parse(folder));
  return settings.get<number | null>("basket.maxTokens") ?? undefined;
}

export class Basket implements vscode.Disposable {
  readonly previewFile = packUri("basket");
  built: BuiltBasket | undefined;
  /** Why the last attempt made no pack. */
  problem: string | undefined;
  /** When items were last removed or sent, until they are restored. */
  removedAt = 0;

  private saved: SavedBasket;
  private removed: Item[] = [];
  private attempts = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly folder: string,
    private readonly server: Server,
    private readonly memory: vscode.Memento,
    private readonly onChange: (basket: Basket) => void,
  ) {
    this.saved = memory.get<SavedBasket>(this.key, { items: [] });
  }

  get items(): readonly Item[] {
    return this.saved.items;
  }

  add(added: BasketItem[]): Promise<void> {
    const items = withoutDuplicates([...this.items, ...added.map((item) => ({ ...item, id: randomUUID() }))]);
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
    const items = withoutDuplicates(this.items.map((item) => ({ ...item, scope: next(item) })));
    if (JSON.stringify(items) !== JSON.stringify(this.items)) {
      this.save({ items });
    }
  }

  destination(): Promise<Destination> {
    return destinationFor(
      this.saved.chosen,
      this.server.stateOf(vscode.Uri.parse(this.folder)).conversations,
    );
  }

  /** Chat and the clipboard get the draft's task, never that of a conversation. An attached agent has its own. */
  async build(to: Destination): Promise<BuiltBasket> {
    const { folder, items } = this;
    const attempt = ++this.attempts;
    try {
      const pack = await this.server.request("ctxls/basket", {
        folder,
        items: items.map(({ scope, form, pinned, note }) => ({ scope, form, pinned, note })),
        maxTokens: capOf(folder),
        withTask: to.kind !== "agent",
      });
      const built = {
        to,
        pack,
        results: new Map(pack.items.map((result, at) => [items[at]?.id ?? "", result])),
      };
      if (attempt === this.attempts) {
        // An edit may have moved an item since it was asked for.
        const scopesAsked = new Map(items.map(({ id, scope }) => [id, scope]));
        this.rescope(
          ({ id, scope }) => (scopesAsked.get(id) === scope && built.results.get(id)?.scope) || scope,
        );
        this.setOutcome(built, undefined);
      }
      return built;
    } catch (error) {
      if (attempt === this.attempts) {
        this.setOutcome(undefined, messageOf(error));
      }
      throw error;
    }
  }

  /** Builds the pack again after a short delay, once for however many changes come. */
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
    const { chosen } = this.saved;
    const to = await this.destination();
    if (this.items.length && chosen === this.saved.chosen) {
      // The failure is kept as `problem`.
      await this.build(to).catch(() => undefined);
    }
  }

  private async change(fields: Partial<SavedBasket>): Promise<void> {
    this.save(fields);
    this.attempts++;
    this.setOutcome(this.items.length ? this.built : undefined, undefined);
    await this.refresh();
  }

  private save(fields: Partial<SavedBasket>): void {
    this.saved = { ...this.saved, ...fields };
    void this.memory.update(this.key, this.saved);
  }

  private setOutcome(built: BuiltBasket | undefined, problem: string | undefined): void {
    this.built = built;
    this.problem = problem;
    this.onChange(this);
  }
}
