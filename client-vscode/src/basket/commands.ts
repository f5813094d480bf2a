/** Registers the commands that change, preview and send the basket. Each takes the panel's row, or else asks. */

import * as vscode from "vscode";

import { requireAnswer, plainItem, registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import { textTabs } from "../editor/tabs";
import { chatIsAvailable } from "../packs/chat";
import { withPackProgress } from "../packs/commands";
import { type Delivery, promptFor } from "../packs/delivery";
import { folderIn } from "../packs/places";
import { FOCUSED, type Tree } from "../panels/tree";
import type { Server } from "../server/server";
import type { Basket, Item } from "./basket";
import type { Baskets } from "./baskets";
import { askDestination, type Destination } from "./destinations";
import { type BasketRow, itemLabel } from "./rows";

type Target = Partial<BasketRow> | undefined;

const PROMPT = promptFor("the code that I chose for you");

function previewTabs({ previewFile }: Basket): vscode.Tab[] {
  return textTabs((uri) => uri.toString() === previewFile.toString());
}

export function registerBasketCommands(
  server: Server,
  focus: Focus,
  baskets: Baskets,
  delivery: Delivery,
  tree: Tree,
): vscode.Disposable {
  const sending = new Set<Basket>();

  /** Returns the row's basket, else the only basket that has items, else that of the folder in use. */
  function basketOf(target: Target): Basket {
    const [only, ...others] = target?.basket ? [] : baskets.nonEmpty;
    return only && others.length === 0 ? only : baskets.of(target?.basket ?? folderIn(focus));
  }

  function nonEmptyBasket(target: Target): Basket {
    const basket = basketOf(target);
    if (basket.items.length === 0) {
      throw new Error(vscode.l10n.t("The basket is empty. Run “ctxls: Add to Basket…” first."));
    }
    return basket;
  }

  async function askItem(basket: Basket): Promise<string> {
    const items = basket.items.map((item) => ({
      ...plainItem(itemLabel(item, basket.built?.results.get(item.id)), item.scope, item.note),
      id: item.id,
    }));
    return (await requireAnswer(vscode.window.showQuickPick(items, { title: vscode.l10n.t("Which item?") })))
      .id;
  }

  const onItem =
    (act: (basket: Basket, item: Item) => Promise<void>) => async (argument: Target | typeof FOCUSED) => {
      const target: Target = argument === FOCUSED ? await tree.focused() : argument;
      if (argument === FOCUSED && !target?.item) {
        return;
      }
      const basket = nonEmptyBasket(target);
      const id = target?.item ?? (await askItem(basket));
      const item = basket.items.find((each) => each.id === id);
      if (item) {
        await act(basket, item);
      }
    };
  const toggleForm = onItem((basket, { id, form }) =>
    basket.update([id], { form: form === "outline" ? "source" : "outline" }),
  );
  const togglePin = onItem((basket, { id, pinned }) => basket.update([id], { pinned: !pinned }));

  /** A second click while the first is at work sends nothing. */
  async function send(basket: Basket, to: Destination, prompt?: string): Promise<void> {
    if (sending.has(basket)) {
      return;
    }
    sending.add(basket);
    try {
      const { pack, results } = await withPackProgress(() => basket.build(to));
      const scopes = pack.items.filter(({ shown }) => shown !== "nothing").map(({ scope }) => scope);
      if (scopes.length === 0) {
        throw new Error(
          vscode.l10n.t("Nothing in the basket can be sent. {0}", pack.items[0]?.problem ?? ""),
        );
      }
      if (to.kind === "agent") {
        await delivery.post(pack, to.conversation, scopes);
      } else {
        await (to.kind === "chat" ? delivery.toChat(pack, prompt) : delivery.copy(pack));
      }
      const wasSent = (id: string) => (results.get(id)?.shown ?? "nothing") !== "nothing";
      await basket.remove(
        basket.items.filter(({ id, pinned }) => wasSent(id) && !pinned).map(({ id }) => id),
      );
    } finally {
      sending.delete(basket);
    }
  }

  /** Returns the destination that the panel shows, even if another conversation has become the active one since. */
  const destinationOf = async (basket: Basket, target: Target) =>
    target?.to ?? basket.built?.to ?? basket.destination();

  return vscode.Disposable.from(
    baskets.onDidChange((basket) => {
      if (basket.built) {
        delivery.files.write(basket.previewFile, basket.built.pack.text);
      } else {
        void vscode.window.tabGroups.close(previewTabs(basket), true);
      }
    }),
    registerCommands({
      "basket.outline": toggleForm,
      "basket.source": toggleForm,
      "basket.pin": togglePin,
      "basket.unpin": togglePin,
      "basket.remove": onItem((basket, { id }) => basket.remove([id])),
      "basket.clear": (target: Target) => basketOf(target).remove(basketOf(target).items.map(({ id }) => id)),
      "basket.restore": () => baskets.lastEmptied?.restore(),
      async "basket.chooseDestination"(target: Target) {
        const basket = basketOf(target);
        await basket.choose(
          await askDestination(server.stateOf(vscode.Uri.parse(basket.folder)).conversations),
        );
      },
      async "basket.preview"(target: Target) {
        const basket = nonEmptyBasket(target);
        const to = await destinationOf(basket, target);
        delivery.files.write(basket.previewFile, (await withPackProgress(() => basket.build(to))).pack.text);
        await delivery.preview(basket.previewFile);
      },
      async "basket.send"(target: Target) {
        const basket = nonEmptyBasket(target);
        await send(basket, await destinationOf(basket, target), PROMPT);
      },
      "basket.attach": async (target: Target) =>
        send(nonEmptyBasket(target), { kind: (await chatIsAvailable()) ? "chat" : "clipboard" }),
    }),
  );
}
