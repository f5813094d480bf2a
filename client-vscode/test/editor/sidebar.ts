/** Holds the steps that the tests of the Context and Task panels share. */

import assert from "node:assert/strict";

import type { Locator } from "playwright-core";

import { eventually } from "./harness/eventually";
import type { Window } from "./harness/window";
import { EDIT, IN_TOTAL, RULE } from "./shop";

/** Walks to a row with the arrow keys, which move the focus and not the selection. */
export async function walkTo(window: Window, panel: string, label: string): Promise<void> {
  const { keyboard } = window.page;
  const row = window.row(panel, label).first();
  await row.waitFor();
  await window.commandByKeys(`CTXLS: Focus on ${panel} View`);
  await window.panel(panel).locator(".monaco-list:focus").waitFor();
  // A redraw may move the row meanwhile.
  await eventually(async () => {
    await keyboard.press("Home");
    for (let left = Number(await row.getAttribute("data-index")); left > 0; left--) {
      await keyboard.press("ArrowDown");
    }
    await row.and(window.page.locator(".focused")).waitFor({ timeout: 2000 });
  });
}

/** A row's buttons show under the mouse, from which a redraw may move the row. */
export async function press(row: Locator, button: string): Promise<void> {
  const target = row.getByRole("button", { name: button });
  await eventually(async () => {
    await row.hover();
    await target.click({ trial: true, timeout: 2000 });
  });
  await target.click();
}

export async function fromMenu({ page }: Window, on: Locator, item: string): Promise<void> {
  // An open menu does not gain the items that arrive later.
  await eventually(async () => {
    if (await page.getByRole("menu").count()) {
      await page.keyboard.press("Escape");
    }
    await on.click({ button: "right" });
    await page.getByRole("menuitem", { name: item }).hover({ timeout: 3000 });
  });
  // A menu ignores clicks in its first moments, but not keys.
  await page.keyboard.press("Enter");
}

export async function shows(row: Locator, text: string | RegExp): Promise<void> {
  await row.filter({ hasText: text }).first().waitFor();
}

export async function inOrder(window: Window, panel: string, labels: string[]): Promise<void> {
  await eventually(async () => {
    const shown = await window
      .panel(panel)
      .getByRole("treeitem")
      .evaluateAll((rows) =>
        rows
          .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
          .map((row) => row.querySelector(".label-name")?.textContent ?? ""),
      );
    assert.deepEqual(
      shown.filter((label) => labels.includes(label)),
      labels,
    );
  });
}

/** All the text of the open preview, once it holds `part`. */
export function previewed(window: Window, part: string): Promise<string> {
  return eventually(async () => {
    await window.page
      .locator('.editor-instance .monaco-editor[data-uri^="ctxls-pack:"] .view-line')
      .first()
      .click();
    await window.page.keyboard.press("Control+A");
    await window.page.keyboard.press("Control+C");
    const text = await window.clipboard();
    assert.ok(text.includes(part), `${part} is not in:\n${text}`);
    return text;
  });
}

/** Leaves a new chat, a constraint in the draft, and the cursor on an unsaved line of `Cart.total`. */
export async function startEditing(window: Window): Promise<void> {
  await window.serverReady();
  await window.openChat();
  await window.addConstraint(RULE);
  await window.goTo("cart.py", IN_TOTAL);
  await window.addLine(EDIT);
  await window.row("Context", "charge_customer").waitFor();
}

export async function basketIsEmpty(window: Window): Promise<void> {
  await shows(window.row("Context", "Basket"), "add or drop files");
}

export function times(text: string, part: string): number {
  return text.split(part).length - 1;
}
