/** Tests the Context and Task panels, and the commands that need no chat. */

import assert from "node:assert/strict";

import { BASKET, BASKET_FILES } from "./basket";
import { eventually } from "./harness/eventually";
import { assertHolds } from "./harness/holds";
import { editorSuite } from "./harness/suite";
import { CALLER, IN_TOTAL, MARKED_UP, SHOP } from "./shop";
import { press, previewed } from "./sidebar";
import { AGENT_TASK, DRAFT_TASK } from "./task";

editorSuite(
  "panels",
  {
    folders: { shop: { ...SHOP, ...BASKET_FILES, [`${MARKED_UP}.py`]: "print(3)\n" } },
    screen: { viewport: { width: 1440, height: 1500 } },
  },
  {
    "a preview is free, and a copy holds the same text and is counted": async (window) => {
      await window.serverReady();
      await window.command("ctxls: Copy Scoped Context");
      await window.notification("Open a file and put the cursor").waitFor();

      await window.goTo("cart.py", IN_TOTAL);
      await window.row("Context", "charge_customer").waitFor();
      await window.command("ctxls: Preview Scoped Context");
      const preview = await previewed(window, IN_TOTAL);
      assertHolds(preview, CALLER);

      assert.equal(await window.copyPack("Cart.total"), preview);
      await eventually(async () => {
        const sent = await window.figure("sent");
        assertHolds(await window.row("Context", "Cart.total").first().innerText(), `${sent} tokens`);
      });

      await window.resetBudget();
      await window.command("View: Close All Editors");
    },

    "without chat, the key copies the pack": async (window) => {
      await window.serverReady();
      await window.forgetCopies();
      await window.goTo("cart.py", IN_TOTAL);
      await window.page.keyboard.press("Control+Alt+J");
      await window.notification("Chat is not available here.").waitFor();
      assertHolds(await window.clipboard(), IN_TOTAL);
    },

    "the Context panel follows the cursor and opens what it names": async (window) => {
      await window.serverReady();
      await window.goTo("cart.py", IN_TOTAL);
      await window.row("Context", "charge_customer").click();
      await window.page.getByRole("tab", { name: "checkout.py", selected: true }).waitFor();
      await window
        .row("Context", "charge_customer")
        .filter({ hasText: /\d tokens/ })
        .waitFor();

      await window.goTo("checkout.py", "cart.items.clear()");
      await window.addLine("print(receipt)");
      await window
        .row("Context", "checkout.py")
        .filter({ hasText: /\d · unsaved/ })
        .waitFor();
      await window.command("File: Revert File");
    },

    "markup in a constraint or a file's name stays text": async (window) => {
      await window.serverReady();
      await window.addConstraint(MARKED_UP);
      await window.command("ctxls: Remove from Task");
      await window.page.locator(".quick-input-list").getByText("(bug) **[a]").waitFor();
      await window.page.keyboard.press("Escape");

      await window.command("View: Show Explorer");
      await window.page.getByRole("treeitem", { name: MARKED_UP }).click();
      await window.showSidebar();
      await window.row("Context", `${MARKED_UP}.py`).first().waitFor();
      await window.copyPack(MARKED_UP);
      await window.command("ctxls: Add Symbol or Selection to Basket");
      await window.row("Context", "Copy to the clipboard").waitFor();
      await press(window.row("Task", MARKED_UP), "Remove from Task");
      await window.notification("Removed").getByText("(bug) **[a]").waitFor();

      assert.equal(await window.page.locator(".notification-list-item-message a, .pane img").count(), 0);
      assert.equal(await window.page.locator(".pane .codicon-bug").count(), 0);
      await window.command("ctxls: Clear Basket");
      await window.clearNotifications();
    },

    "a CodeLens shows a function's callers and its pack, while its setting is on": async (
      window,
      { codeServer },
    ) => {
      const lens = window.page.locator(".codelens-decoration");
      await window.serverReady();
      await window.goTo("tax.py", "return round");
      codeServer.setMachineSettings({ "ctxls.codeLens": true });
      await lens.getByText("1 caller").click();
      await window.page
        .locator(".peekview-widget")
        .getByText("add_tax(amount, self.region)")
        .first()
        .waitFor();
      await window.page.keyboard.press("Escape");
      await lens
        .getByText(/pack: \d+ tokens/)
        .first()
        .click();
      assertHolds(await previewed(window, "RATES.get(region, 0)"), "Cart.total");
      codeServer.setMachineSettings({ "ctxls.codeLens": false });
      await lens.first().waitFor({ state: "detached" });
      await window.command("View: Close All Editors");
    },

    ...DRAFT_TASK,
    ...BASKET,
    ...AGENT_TASK,
  },
);
