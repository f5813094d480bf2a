/**
 * Takes every panel in each theme and width, empty and with a long real conversation: `npm run gallery`.
 *
 * It leaves contact sheets in test-results/gallery. They show that conversation's text, so they are not for committing.
 * CTXLS_GALLERY_LOCALE=zh-cn takes them in Chinese.
 */

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { TEST_RUN } from "../conversation";
import { Hooked } from "../harness/hooked";
import { RESULTS, SHARED } from "../harness/places";
import { editorSuite } from "../harness/suite";
import type { Window } from "../harness/window";
import { IN_TOTAL, RULE, SHOP } from "../shop";
import { hold, planTask } from "./plan";

const THEMES = ["Dark Modern", "Light Modern", "Dark High Contrast", "Light High Contrast"];
const WIDTHS = [250, 500];
const GALLERY = path.join(RESULTS, "gallery");

/** This recorded conversation has a compaction. */
function realTranscript(): string {
  const folder = path.join(SHARED, "conversations/claude-code");
  const files = readdirSync(folder).map((name) => path.join(folder, name));
  const file = files.find((each) => readFileSync(each, "utf8").includes("compact_boundary"));
  assert.ok(file, `No transcript in ${folder} has a compaction.`);
  return file;
}

/** In the Budget panel, only the picker may shorten its text. */
function clipped(window: Window): Promise<string[]> {
  return window.budget
    .locator("html, main :is(p, li, section, .name):not(.picker *)")
    .evaluateAll((nodes) =>
      nodes.filter((node) => node.scrollWidth > node.clientWidth + 1).map((node) => node.textContent),
    );
}

function fitsItsPane(window: Window): Promise<boolean> {
  return window.budget.locator("html").evaluate((node) => node.scrollHeight <= node.clientHeight);
}

async function writeSheet(window: Window, name: string, pictures: Buffer[]): Promise<void> {
  const sheet = await window.page
    .context()
    .browser()
    ?.newPage({ viewport: { width: 100, height: 100 } });
  assert.ok(sheet);
  const images = pictures.map((picture) => `<img src="data:image/png;base64,${picture.toString("base64")}">`);
  await sheet.setContent(
    `<body style="display: flex; gap: 8px; align-items: start; background: gray">${images.join("")}`,
  );
  mkdirSync(GALLERY, { recursive: true });
  writeFileSync(path.join(GALLERY, `${name}.png`), await sheet.screenshot({ fullPage: true }));
  await sheet.close();
}

async function takeAll(window: Window, state: string, heights: number[]): Promise<void> {
  const { page } = window;
  const sheets = new Map(WIDTHS.map((width) => [width, [] as Buffer[]]));
  await page.setViewportSize({ width: 1100, height: heights.reduce((sum, each) => sum + each, 100) });
  const collapsed = page.locator('.part.sidebar .pane-header[aria-expanded="false"] .twisty-container');
  while (await collapsed.count()) {
    await collapsed.first().click();
  }
  await window.divideSidebar(heights);
  for (const theme of THEMES) {
    await window.commandByKeys("Preferences: Color Theme");
    await page.getByPlaceholder("Select Color Theme").waitFor();
    await window.pickByKeys(theme);
    await window.budget.locator(`body[data-vscode-theme-name="${theme}"]`).waitFor();
    for (const [width, pictures] of sheets) {
      await window.resize("sidebar", width);
      await page.mouse.move(1000, 500);
      await page.waitForTimeout(500);
      assert.deepEqual(await clipped(window), []);
      assert.ok(await fitsItsPane(window), "Give the Budget panel more height, or the sheet cuts it off.");
      pictures.push(await page.locator(".part.sidebar").screenshot());
    }
  }
  for (const [width, pictures] of sheets) {
    await writeSheet(window, `${state}-${width}`, pictures);
  }
}

editorSuite(
  "gallery",
  { folders: { shop: SHOP }, locale: process.env.CTXLS_GALLERY_LOCALE },
  {
    empty: async (window) => {
      await window.serverReady();
      await takeAll(window, "empty", [430, 160, 120, 220, 160]);
    },

    "with a long real conversation": async (window, editor) => {
      await window.serverReady();
      const agent = new Hooked(editor);
      copyFileSync(realTranscript(), agent.transcript);
      agent.fire("UserPromptSubmit", { prompt: `Add discounts to the cart. ${RULE}` });
      const tool_response = { stdout: TEST_RUN, stderr: "", interrupted: false };
      agent.fire("PostToolUse", { tool_name: "Bash", tool_input: { command: "pytest -v" }, tool_response });
      planTask(editor, agent);
      hold(agent, "shop/checkout.py", { offset: 3, limit: 5 });
      agent.fire("SessionStart", { source: "compact" });
      hold(agent, "shop/tax.py");
      appendFileSync(path.join(agent.folder, "shop/tax.py"), "# Rates of this year.\n");
      hold(agent, "shop/cart.py", { offset: 26, limit: 7 });
      await window.budget.getByRole("slider").waitFor();
      await window.goTo("cart.py", IN_TOTAL);
      await window.commandByKeys("Add Symbol or Selection to Basket");
      await takeAll(window, "long", [570, 275, 520, 330, 170]);
    },
  },
);
