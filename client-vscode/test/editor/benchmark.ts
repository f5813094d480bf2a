/**
 * Measures the extension in real VS Code, on a copy of Django:  CTXLS_BENCH_DJANGO=PATH npm run benchmark
 *
 * Latencies run in the browser, from a key's press to the frame after the panel has changed. Linux only.
 */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Locator } from "playwright-core";

import { Hooked } from "./harness/hooked";
import { required } from "./harness/places";
import { editorSuite } from "./harness/suite";
import type { Window } from "./harness/window";
import { SHOP } from "./shop";

const FILES = [
  "django/db/models/query.py",
  "django/forms/fields.py",
  "django/http/request.py",
  "django/contrib/admin/options.py",
];
const MOVES_PER_FILE = 10;
const TURNS = 5000;
const DRAWS = 10;
const ACTIVATIONS = 10;
const REPLIES = 10;
/** Long enough for the server to fall to its slowest pace. */
const PAUSE_MS = 4000;
/** Node collects its garbage some seconds after work ends. */
const SETTLE_SECONDS = 20;
/** This period includes one of the scans that the server makes every minute. */
const IDLE_SECONDS = 60;

function report(measure: string, samples: number[], target: number): void {
  const sorted = samples.toSorted((a, b) => a - b).map(Math.round);
  const at = (share: number) => String(sorted[Math.ceil(share * sorted.length) - 1]);
  const figures = `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`;
  console.log(`${measure}: ${figures} (${samples.length} samples; target ${target} ms)`);
}

/** Watches `area`. The result gives the time at which a node that matches `selector` had this text, and was painted. */
async function painted(area: Locator, selector: string, text: string): Promise<() => Promise<number>> {
  const watch = await area.evaluateHandle(
    (root, wanted) => ({
      time: new Promise<number>((resolve) => {
        new MutationObserver((_, observer) => {
          if ([...root.querySelectorAll(wanted.selector)].some((node) => node.textContent === wanted.text)) {
            observer.disconnect();
            requestAnimationFrame(() =>
              setTimeout(() => resolve(performance.timeOrigin + performance.now())),
            );
          }
        }).observe(root, { childList: true, subtree: true, characterData: true });
      }),
    }),
    { selector, text },
  );
  return async () => {
    const late = sleep(10_000, undefined, { ref: false });
    const end = await Promise.race([watch.evaluate(({ time }) => time), late]);
    assert.ok(end, `${text} was not shown.`);
    return end;
  };
}

/** The time from a press of Enter until that is painted. */
async function afterEnter(window: Window, area: Locator, selector: string, text: string): Promise<number> {
  const pressed = await window.page.evaluateHandle(() => ({
    time: new Promise<number>((resolve) => {
      addEventListener("keydown", (event) => resolve(performance.timeOrigin + event.timeStamp), {
        capture: true,
        once: true,
      });
    }),
  }));
  const shown = await painted(area, selector, text);
  await window.page.keyboard.press("Enter");
  return (await shown()) - (await pressed.evaluate(({ time }) => time));
}

/** Methods that are spread evenly over the file, each with the line of its `def`. */
function methodsOf(source: string): { name: string; line: number }[] {
  let owner: string | undefined;
  const methods = source.split("\n").flatMap((text, at) => {
    owner = /^(class|def) /.test(text) ? /^class (\w+)/.exec(text)?.[1] : owner;
    const name = /^ {4}def (\w+)/.exec(text)?.[1];
    return owner && name ? [{ name: `${owner}.${name}`, line: at + 1 }] : [];
  });
  const stride = Math.floor(methods.length / MOVES_PER_FILE);
  return methods.filter((_, at) => at % stride === 0).slice(0, MOVES_PER_FILE);
}

function status(pid: number): { parent: number; seconds: number } {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);
  const ticks = fields.slice(11, 15).reduce((sum, each) => sum + each);
  return { parent: fields[1] ?? 0, seconds: ticks / Number(execFileSync("getconf", ["CLK_TCK"]).toString()) };
}

/** The share of a core that each process takes while nothing happens, in per cent. */
async function idle(processes: number[]): Promise<string[]> {
  await sleep(1000 * SETTLE_SECONDS);
  const before = processes.map((pid) => status(pid).seconds);
  await sleep(1000 * IDLE_SECONDS);
  return processes.map((pid, at) =>
    ((100 * (status(pid).seconds - (before[at] ?? 0))) / IDLE_SECONDS).toFixed(2),
  );
}

function newestExtensionHost(parent: number): number {
  const hosts = readFileSync(`/proc/${parent}/task/${parent}/children`, "utf8")
    .split(" ")
    .filter((pid) => pid && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("extensionHost"));
  return Number(hosts.at(-1));
}

async function indexed(window: Window): Promise<void> {
  await window.serverReady();
  await window.statusBar.locator(".codicon-package, .codicon-warning").waitFor();
  await window.row("Context", "Indexing").waitFor({ state: "detached" });
}

editorSuite(
  "on Django",
  { folders: { django: required("CTXLS_BENCH_DJANGO", "Give the path of Django's source.") } },
  {
    "the Context panel follows the cursor": async (window, { root }) => {
      const samples = [];
      await indexed(window);
      for (const file of FILES) {
        await window.openPalette();
        await window.page.locator(".quick-input-box input").fill(file);
        await window.page.locator(".quick-input-list .focused", { hasText: path.dirname(file) }).click();
        await window.editorOf(file).locator(".view-line").first().waitFor();
        for (const { name, line } of methodsOf(readFileSync(path.join(root, "django", file), "utf8"))) {
          await window.page.keyboard.press("Control+G");
          await window.page.locator(".quick-input-box input").fill(`:${line}:9`);
          await sleep(500);
          samples.push(
            await afterEnter(window, window.panel("Context"), '[aria-level="1"] .label-name', name),
          );
        }
      }
      report("The Context panel follows the cursor", samples, 200);
    },

    "a long conversation is drawn": async (window, editor) => {
      await indexed(window);
      const agent = new Hooked(editor, "django");
      agent.prompt("A long conversation");
      for (let turn = 0; turn < TURNS; turn++) {
        if (turn > 0 && turn % 125 === 0) {
          agent.writeCompaction();
        }
        const [tokens, command] = [25_000 + 1000 * (turn % 125), `grep -rn name_${turn} django`];
        agent.call(tokens, "Bash", { command }, `django/db/models/base.py:${turn}: name\n`.repeat(40));
      }
      const [written, last] = [performance.now(), "Turn 5,000 of 5,000: 149,000"];
      await window.budget.getByText(last).waitFor();
      console.log(`Its transcript is first read within ${Math.round(performance.now() - written)} ms`);

      const samples = [];
      for (let draw = 0; draw < DRAWS; draw++) {
        await window.showNextConversation();
        await window.opens("Show which conversation?", () => window.command("ctxls: Show Conversation"));
        await window.page.locator(".quick-input-box input").fill("A long conversation");
        await sleep(500);
        samples.push(await afterEnter(window, window.budget.locator("body"), ".readout", last));
      }
      report(`A ${TURNS}-turn conversation is drawn`, samples, 200);
    },

    "the budget follows a transcript": async (window, editor) => {
      await indexed(window);
      const [agent, samples] = [new Hooked(editor, "django"), [] as number[]];
      agent.prompt("A slow conversation");
      await window.opens("Show which conversation?", () => window.command("ctxls: Show Conversation"));
      await window.page.locator(".quick-input-list").getByText("A slow conversation").last().click();
      for (let turn = 1; turn <= REPLIES; turn++) {
        await sleep(PAUSE_MS + 75 * turn);
        const readout = `Turn ${turn} of ${turn}: ${30 + turn},000`;
        const shown = await painted(window.budget.locator("body"), ".readout", readout);
        const written = Date.now();
        agent.reply(1000 * (30 + turn));
        samples.push((await shown()) - written);
      }
      report("The budget follows a transcript that had been idle", samples, 1000);
    },

    "idle CPU": async (window, editor) => {
      await indexed(window);
      await window.expand("Timeline");
      const server = await editor.serverPid(editor.serverStarts().length - 1);
      const [own, host] = await idle([server, status(server).parent]);
      console.log(`Idle: the server takes ${own}% of a core, the whole extension host ${host}% (target 1%)`);
    },

    activation: async (window) => {
      const samples = [];
      for (let start = 0; start < ACTIVATIONS; start++) {
        await window.page.reload();
        await window.statusBar.waitFor();
        await window.command("Developer: Show Running Extensions");
        const row = window.page.locator(".runtime-extensions-editor .monaco-list-row", { hasText: "ctxls" });
        samples.push(Number(/(\d+)ms/.exec(await row.locator(".activation-time").innerText())?.[1]));
      }
      report("Activation, with loading the code", samples, 100);
    },

    "idle CPU without ctxls": async (window, editor) => {
      await indexed(window);
      const server = editor.serverStarts().find((pid) => existsSync(`/proc/${pid}`)) ?? 0;
      const parent = status(status(server).parent).parent;
      await sleep(PAUSE_MS); // a view that is still loading would take the palette's focus
      await window.command("Extensions: Disable All Installed Extensions");
      await sleep(PAUSE_MS);
      await window.page.reload();
      await sleep(1000 * SETTLE_SECONDS);
      assert.equal(await window.statusBar.count(), 0);
      const [host] = await idle([newestExtensionHost(parent)]);
      console.log(`Idle without ctxls: the extension host takes ${host}% of a core`);
    },
  },
);

editorSuite(
  "on a first start",
  {
    folders: { shop: SHOP },
    firstStart: ["python"],
    walkthrough: true,
  },
  {
    "the walkthrough sends a pack": async (window) => {
      await window.page.getByRole("button", { name: "Send a Pack" }).click();
      await window.notification("Copied the pack for").waitFor();
      const seconds = Math.round(await window.page.evaluate(() => performance.now() / 1000));
      console.log(
        `From opening the window to a first pack, with pip and local wheels: ${seconds} s (target 60 s)`,
      );
    },
  },
);
