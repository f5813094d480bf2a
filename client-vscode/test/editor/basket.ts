/** Tests the basket and what the agent holds. These tests share the editor of panels.test.ts. */

import assert from "node:assert/strict";
import { appendFileSync, rmSync } from "node:fs";
import path from "node:path";

import type { Locator } from "playwright-core";

import { eventually } from "./harness/eventually";
import { assertHolds } from "./harness/holds";
import { Hooked } from "./harness/hooked";
import type { Body } from "./harness/suite";
import type { Window } from "./harness/window";
import { CALLER, EDIT, IN_TOTAL, RULE } from "./shop";
import { basketIsEmpty, fromMenu, press, previewed, shows, times, walkTo } from "./sidebar";

const TAX = "RATES.get(region, 0)";
export const BASKET_FILES = {
  "scratch.py": "print(1)\nprint(2)\nprint(3)\n",
  // Longer than Claude Code lets a hook add, and within the basket's cap.
  "zones.txt": Array.from({ length: 400 }, (_, n) => `Shipping to zone ${n} takes a week.\n`).join(""),
  // VS Code's own JSON support reports its missing comma.
  "prices.json": '{\n  "tea": 500\n  "cake": 700\n}\n',
};

/** A row at the depth of the basket's items, and not of the working set. The basket comes first in the panel. */
function item(window: Window, label: string) {
  return window
    .row("Context", label)
    .filter({ hasNotText: /· (unsaved|edited|visible|open)/ })
    .and(window.page.locator('[aria-level="2"]'))
    .first();
}

async function copyBasket(window: Window): Promise<string> {
  await window.forgetCopies();
  await window.row("Context", "Copy to the clipboard").click();
  await window.notification("Copied the pack").waitFor();
  return window.clipboard();
}

export const BASKET: Record<string, Body> = {
  "a basket filled by mouse sends its preview, each line once, and keeps what is pinned": async (window) => {
    const { page } = window;
    const entry = (name: string) =>
      page.locator(".explorer-folders-view").getByRole("treeitem", { name, exact: true });
    await window.serverReady();
    await window.goTo("cart.py", IN_TOTAL);
    await window.editorMenu(IN_TOTAL, "Add Symbol or Selection to Basket");
    await shows(item(window, "Cart.total"), /total\s*\d+$/);
    await window.command("View: Show Explorer");
    await entry("cart.py").click();
    await entry("tests").click({ modifiers: ["Control"] });
    await fromMenu(window, entry("cart.py"), "Add Files to Basket");
    await entry("tax.py").hover();
    await page.mouse.down();
    await page.getByRole("tab", { name: "CTXLS", exact: true }).hover();
    await eventually(async () => {
      await page.getByRole("tab", { name: "CTXLS", exact: true }).hover();
      assert.ok(await window.row("Context", "Basket").isVisible());
    });
    await window.row("Context", "Basket").hover();
    await item(window, "cart.py").hover();
    await page.mouse.up();
    await item(window, "tax.py").waitFor();

    await press(window.row("Context", "Basket"), "Preview Basket");
    assert.equal(times(await previewed(window, TAX), IN_TOTAL), 1);
    await press(item(window, "cart.py"), "Switch to Outline");
    await shows(item(window, "cart.py"), "outline");
    await press(item(window, "Cart.total"), "Pin in Basket");
    await press(item(window, "tax.py"), "Remove from Basket");
    await item(window, "tax.py").waitFor({ state: "detached" });
    const preview = await eventually(async () => {
      const text = await previewed(window, "Outline of shop/cart.py");
      assert.ok(!text.includes(TAX));
      return text;
    });
    assertHolds(preview, IN_TOTAL, "test_total_includes_tax");
    assert.ok(!preview.includes("self.items.append"));

    assert.equal(await copyBasket(window), preview);
    await item(window, "cart.py").waitFor({ state: "detached" });
    await shows(item(window, "Cart.total"), "pinned");
    await press(window.row("Context", "Basket"), "Clear Basket");
    await basketIsEmpty(window);
    await page.getByRole("tab", { name: "basket.pack.txt" }).waitFor({ state: "detached" });
    await window.command("View: Close All Editors");
  },

  "the keyboard alone fills, changes and sends the basket": async (window, { root }) => {
    const { keyboard } = window.page;
    await window.serverReady();
    await window.forgetCopies();
    appendFileSync(path.join(root, "shop/README.md"), "\nDiscounts are coming.\n");
    await window.openPalette();
    await window.pickByKeys("prices.json");
    await window.page.locator(".squiggly-error").first().waitFor();

    await walkTo(window, "Context", "Basket");
    await window.opens("Search for code", async () => {
      await window.opens("Add to the basket", () => keyboard.press("Enter"));
      await window.pickByKeys("A search hit…");
    });
    await window.pickByKeys("charge_customer", "charge the customer");
    await item(window, "charge_customer").waitFor();
    await window.commandByKeys("ctxls: Add Current Changes to Basket");
    await item(window, "Current changes").waitFor();
    await window.opens("Add a problem", () => window.commandByKeys("ctxls: Add Problem to Basket…"));
    await window.pickByKeys("Expected comma");
    await shows(window.panel("Context").getByRole("treeitem"), "error at line 3");

    await walkTo(window, "Context", "charge_customer");
    await keyboard.press("Alt+O");
    await shows(item(window, "charge_customer"), "outline");
    await keyboard.press("Alt+O");
    await item(window, "charge_customer").filter({ hasNotText: "outline" }).waitFor();
    await keyboard.press("Alt+P");
    await shows(item(window, "charge_customer"), "pinned");
    await walkTo(window, "Context", "Current changes");
    await keyboard.press("Delete");
    await item(window, "Current changes").waitFor({ state: "detached" });
    await keyboard.press("Control+Z");
    await shows(item(window, "Current changes"), /\d/);
    await walkTo(window, "Context", "Copy to the clipboard");
    await keyboard.press("Enter");

    await window.notification("Copied the pack").waitFor();
    assertHolds(
      await window.clipboard(),
      CALLER,
      "Discounts are coming.",
      "error at line 3: Expected comma",
      '"cake": 700',
    );
    await item(window, "Current changes").waitFor({ state: "detached" });
    await window.commandByKeys("ctxls: Clear Basket");
    await basketIsEmpty(window);
  },

  "a problem has no quick fix of ours once that is turned off": async (window, { codeServer }) => {
    const { page } = window;
    const offered = page.locator(".action-widget").getByText("Add Problem to ctxls Basket");
    const none = page.locator(".monaco-editor-overlaymessage").getByText("No code actions");
    const quickFixShows = (expected: Locator) =>
      eventually(async () => {
        for (const key of ["Escape", "End", "Home", "Control+."]) {
          await page.keyboard.press(key);
        }
        await expected.waitFor({ timeout: 2000 });
      });
    await window.serverReady();
    await window.goTo("prices.json", '"cake"');
    await quickFixShows(offered);
    await none.waitFor({ state: "hidden" });

    codeServer.setMachineSettings({ "ctxls.basket.quickFix": false });

    await quickFixShows(none);
    codeServer.setMachineSettings({ "ctxls.basket.quickFix": true });
  },

  "the Problems view adds a problem, and items follow edits and renames, and outlive a reload": async (
    window,
    { root },
  ) => {
    const { page } = window;
    await window.serverReady();
    await window.goTo("prices.json", '"tea"');
    await window.command("Problems: Focus on Problems View");
    const problem = page.locator(".markers-panel").getByText("Expected comma");
    // The view asks for a problem's quick fixes only when the focus arrives or the mouse rests on it.
    await eventually(async () => {
      await page.mouse.move(0, 0);
      await problem.hover();
      await page.locator(".markers-panel .quickFix").waitFor({ state: "attached", timeout: 3000 });
    });
    await fromMenu(window, problem, "Add Problem to ctxls Basket");
    await shows(window.panel("Context").getByRole("treeitem"), "error at line 3");
    await window.command("View: Toggle Panel Visibility");

    await window.goTo("scratch.py", "print(2)");
    await page.keyboard.press("Shift+Home");
    await window.command("ctxls: Add Symbol or Selection to Basket");
    await shows(window.panel("Context").locator('[aria-level="2"]'), /scratch.py:2/);
    await window.goTo("scratch.py", "print(1)");
    await window.addLine("pass");
    await page.keyboard.press("Control+S");
    await shows(window.panel("Context").locator('[aria-level="2"]'), /scratch.py:3/);

    await page.reload();
    await window.serverReady();
    await shows(window.panel("Context").getByRole("treeitem"), "scratch.py:3");
    await window.command("ctxls: Preview Basket");
    assert.doesNotMatch(await previewed(window, "print(2)"), /pass|print\([13]/);
    await window.command("View: Show Explorer");
    await page.locator(".explorer-folders-view").getByRole("treeitem", { name: "scratch.py" }).click();
    await page.keyboard.press("F2");
    await page.locator(".explorer-folders-view input:focus").fill("draft.py");
    await page.keyboard.press("Enter");
    await page.getByRole("tab", { name: "draft.py" }).first().waitFor();
    await window.showSidebar();
    await shows(window.panel("Context").getByRole("treeitem"), "draft.py:3");
    rmSync(path.join(root, "shop/draft.py"));
    await shows(window.panel("Context").getByRole("treeitem"), "not sent");
    assertHolds(await copyBasket(window), "Expected comma");
    const rows = window.panel("Context").getByRole("treeitem");
    await rows.filter({ hasText: "error at line 3" }).waitFor({ state: "detached" });
    await shows(rows, "not sent");
    await window.command("ctxls: Clear Basket");
    await basketIsEmpty(window);
  },

  "under a short cap a pinned item keeps its room, and the others say what they lost": async (
    window,
    { codeServer, root },
  ) => {
    await window.serverReady();
    await window.command("View: Close All Editors");
    for (const [file, code, symbol] of [
      ["cart.py", IN_TOTAL, "Cart.total"],
      ["checkout.py", CALLER, "charge_customer"],
    ] as const) {
      await window.goTo(file, code);
      await shows(window.row("Context", symbol), /\d tokens/);
      await press(window.row("Context", file).filter({ hasText: "shop" }), "Add Files to Basket");
      await shows(item(window, file), /py\s*\d+$/);
    }
    await shows(window.row("Context", "Basket"), "/ 15,000 tokens");
    await press(item(window, "checkout.py"), "Pin in Basket");

    codeServer.setMachineSettings({ "ctxls.basket.maxTokens": 5 });
    await window.panel("Context").locator(".codicon-error").waitFor();
    codeServer.setMachineSettings({ "ctxls.basket.maxTokens": 220 });
    await shows(item(window, "cart.py"), "cut to outline");

    const copied = await copyBasket(window);
    assertHolds(copied, CALLER, "Outline of shop/cart.py");
    assert.ok(!copied.includes(IN_TOTAL));
    codeServer.setMachineSettings({ "ctxls.basket.maxTokens": null });
    await shows(window.row("Context", "Basket"), "/ 15,000 tokens");

    await window.command("View: Close All Editors");
    await window.command("ctxls: Preview Basket");
    await previewed(window, CALLER);
    appendFileSync(path.join(root, "shop/shop/checkout.py"), "# Written by another program.\n");
    await previewed(window, "Written by another program.");
    await window.command("ctxls: Clear Basket");
  },

  "an attached agent gets the preview with its next prompt, and again once it has changed or gone": async (
    window,
    editor,
  ) => {
    const [agent, other] = [new Hooked(editor), new Hooked(editor)];
    const waiting = window.row("Context", "Cart.total").filter({ hasText: "waiting" });
    const otherRule = "Never touch the tax table.";
    await window.serverReady();
    other.prompt(`Fix the rates. ${otherRule}`);
    agent.prompt(`Add discounts. ${RULE}`);
    await window.row("Task", RULE).waitFor();
    await window.goTo("cart.py", IN_TOTAL);
    await window.command("ctxls: Add Symbol or Selection to Basket");
    await window.row("Context", "Send to Claude Code").click();
    await press(waiting, "Cancel Waiting Pack");
    await waiting.waitFor({ state: "detached" });
    assert.ok(!agent.prompt().includes(IN_TOTAL));

    await window.command("ctxls: Restore Last Removed or Sent Items");
    await press(window.row("Context", "Send to Claude Code"), "Preview Basket");
    const preview = await previewed(window, IN_TOTAL);
    await window.row("Context", "Send to Claude Code").click();
    await waiting.waitFor();
    assert.ok(!other.prompt().includes(IN_TOTAL));
    assert.equal(agent.prompt(), preview);
    await shows(window.row("Context", "Current"), "1");

    await window.goTo("cart.py", IN_TOTAL);
    await window.addLine(EDIT);
    await window.page.keyboard.press("Control+S");
    await press(window.row("Context", "Changed since sent"), "Send Again");
    await waiting.waitFor();
    assertHolds(agent.prompt(), EDIT);

    agent.compact();
    await window.row("Context", "Gone at a compaction").waitFor();
    await window.opens("Which item?", () => window.commandByKeys("ctxls: Send Again"));
    await window.pickByKeys("Cart.total");
    await waiting.waitFor();
    const again = agent.prompt();
    assertHolds(again, EDIT);
    assert.ok(!again.includes(otherRule));

    await window.goTo("zones.txt", "zone 0 takes");
    await window.page.keyboard.press("Control+A");
    await window.command("ctxls: Add Symbol or Selection to Basket");
    await window.row("Context", "Send to Claude Code").click();
    await window.notification("too long for a prompt").waitFor();
    const pointer = agent.prompt();
    assert.ok(pointer.length < 1000, pointer);
    const ref = /ref:[0-9a-f]+/.exec(pointer)?.[0] ?? "";
    const unnumbered = agent.ctxls("ref", ref, "--all").replace(/^\d+\t/gm, "");
    assertHolds(unnumbered, BASKET_FILES["zones.txt"].trim());

    await window.goTo("cart.py", IN_TOTAL);
    await window.command("ctxls: Add Symbol or Selection to Basket");
    await window.opens("Where should the basket go?", () =>
      press(window.row("Context", "Send to Claude Code"), "Choose Basket's Destination…"),
    );
    await window.pick("Copy to the clipboard");
    const copied = await copyBasket(window);
    assertHolds(copied, EDIT);
    assert.ok(!copied.includes(RULE));
    await window.clearNotifications();
  },

  "what is sent again keeps to the basket's cap": async (window, editor) => {
    const agent = new Hooked(editor);
    const waiting = window.panel("Context").getByRole("treeitem").filter({ hasText: "waiting" });
    const addCart = async () => {
      await window.goTo("cart.py", IN_TOTAL);
      await press(window.row("Context", "cart.py").filter({ hasText: "shop" }), "Add Files to Basket");
    };
    await window.serverReady();
    agent.prompt("Review the cart.\nrule: Never guess.");
    await window.row("Task", "Never guess.").waitFor();
    await addCart();
    await window.opens("Where should the basket go?", () =>
      window.command("ctxls: Choose Basket's Destination…"),
    );
    await window.pick("Automatic");
    await window.row("Context", "Send to Claude Code").click();
    await waiting.waitFor();
    assertHolds(agent.prompt(), IN_TOTAL);
    agent.compact();

    await addCart();
    editor.codeServer.setMachineSettings({ "ctxls.basket.maxTokens": 100 });
    await shows(window.row("Context", "Basket"), "/ 100 tokens");
    await press(window.row("Context", "Gone at a compaction"), "Send Again");
    await waiting.waitFor();

    const again = agent.prompt();
    assertHolds(again, "Left out, to be asked for by scope: shop/cart.py");
    assert.ok(!again.includes(IN_TOTAL));
    editor.codeServer.setMachineSettings({ "ctxls.basket.maxTokens": null });
    await window.command("ctxls: Clear Basket");
    await window.clearNotifications();
  },
};
