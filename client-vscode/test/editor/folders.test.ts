/** Tests a workspace with two folders. */

import assert from "node:assert/strict";

import { assertHolds } from "./harness/holds";
import { editorSuite } from "./harness/suite";
import { IN_TOTAL, RULE, SHOP, SITE } from "./shop";
import { press, previewed, shows, walkTo } from "./sidebar";

editorSuite(
  "two folders",
  { folders: { shop: SHOP, site: SITE }, chat: true },
  {
    "agent mode is told how to reach a second folder, and reaches it": async (window, { model, root }) => {
      await window.serverReady();
      await window.openChat();
      model.script(
        { tool: "get_project_context", input: { scope_name: "page.ts" } },
        { tool: "get_project_context", input: { scope_name: `${root}/site/page.ts:2` } },
      );

      await window.askChat("Rename the page.");

      const [mistake, pack] = (await model.request(2)).toolResults;
      assertHolds(mistake, "absolute path", `${root}/site`);
      assertHolds(pack, "return 'Shop'");
    },

    "each folder has a basket, which the keys and the palette reach from the other folder": async (
      window,
      { model },
    ) => {
      const { keyboard } = window.page;
      const item = (label: string) =>
        window.row("Context", label).and(window.page.locator('[aria-level="2"]')).first();
      await window.serverReady();
      await window.openChat();
      await window.goTo("page.ts", "return 'Shop'");
      await window.command("ctxls: Add Symbol or Selection to Basket");
      await shows(item("title"), /\d/);
      await window.goTo("cart.py", IN_TOTAL);
      await window.command("ctxls: Add Symbol or Selection to Basket");
      await shows(item("Cart.total"), /\d/);

      await walkTo(window, "Context", "title");
      await keyboard.press("Delete");
      await item("title").waitFor({ state: "detached" });
      await keyboard.press("Control+Z");
      await shows(item("title"), /\d/);

      await press(window.row("Context", "Basket of shop"), "Clear Basket");
      await item("Cart.total").waitFor({ state: "detached" });
      await window.command("ctxls: Preview Basket");
      const preview = await previewed(window, "return 'Shop'");
      await window.command("ctxls: Attach Basket to Chat");
      await window.page.locator(".interactive-input-part").getByText("title.pack.txt").waitFor();
      await window.askChat("Is it a good name?");

      const { text } = await model.request(0);
      assertHolds(text, preview, "Is it a good name?");
      await window.chatReply("Understood.");
      await item("title").waitFor({ state: "detached" });
      await window.command("View: Close All Editors");
    },

    "each folder of a workspace has its own task and packs": async (window) => {
      await window.serverReady();
      await window.showNextConversation();
      await window.addConstraint(RULE);

      await window.goTo("page.ts", "return 'Shop'");
      await window.row("Task", RULE).waitFor({ state: "detached" });
      await window.addConstraint("No inline styles.");
      const site = await window.copyPack("title");
      assertHolds(site, "return 'Shop'", "No inline styles.");
      assert.ok(!site.includes(RULE));

      await window.goTo("cart.py", IN_TOTAL);
      await window.row("Task", RULE).waitFor();
      assert.equal(await window.figure("sent"), 0);
    },
  },
);
