/** Installing the server, and keeping it running. */

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";

import { writeFiles } from "../folders";
import { editorTest } from "./harness/editor";
import { assertHolds } from "./harness/holds";
import { preparedIn } from "./harness/places";
import { EDIT, IN_TOTAL, RULE, SHOP } from "./shop";

editorTest(
  "two windows install the server at once, and share a folder's task",
  { folders: { shop: SHOP }, firstStart: ["python"] },
  async (first, editor) => {
    await first.notification("Installing the ctxls server").waitFor();
    const second = await editor.openWindow();
    await second.serverReady();
    await first.serverReady();
    assert.equal(readdirSync(editor.codeServer.environments).length, 1);

    await first.addConstraint(RULE);
    await second.row("Task", RULE).waitFor();
  },
);

editorTest(
  "with no Python and no uv, one message says so, and a retry finds a new uv",
  { folders: { shop: SHOP }, firstStart: [] },
  async (window, { codeServer }) => {
    const message = "ctxls needs Python 3.11 or later, or uv, and found neither.";
    await window.notification(message).waitFor();
    await window.budget.getByText(message).waitFor();

    codeServer.addProgram(preparedIn().uv);
    codeServer.addProgram(preparedIn().python);
    await window.panel("Context").getByRole("button", { name: "Retry" }).click();

    await window.serverReady();
    const [environment = ""] = readdirSync(codeServer.environments);
    assert.match(
      readFileSync(path.join(codeServer.environments, environment, "pyvenv.cfg"), "utf8"),
      /^uv = /m,
    );
  },
);

editorTest(
  "a killed server is restarted with the task and the unsaved text",
  { folders: { shop: SHOP } },
  async (window, editor) => {
    await window.serverReady();
    await window.addConstraint(RULE);
    await window.goTo("cart.py", IN_TOTAL);
    await window.addLine(EDIT);

    process.kill(await editor.serverPid(0), "SIGKILL");
    await editor.serverPid(1);

    assertHolds(await window.copyPack("Cart.total"), RULE, EDIT);
    await window.row("Task", RULE).waitFor();
    await window.row("Context", "charge_customer").waitFor();
    assert.equal(await window.page.locator(".notification-toast .codicon-error").count(), 0);
  },
);

editorTest(
  "a crash loop ends in one message with a way out",
  { folders: { shop: SHOP } },
  async (window, editor) => {
    await window.serverReady();
    await window.addConstraint(RULE);
    for (const start of [0, 1, 2, 3]) {
      process.kill(await editor.serverPid(start), "SIGKILL");
    }
    await window.notification("The ctxls server keeps stopping").waitFor();
    assert.equal(await window.page.locator(".notification-toast .codicon-error").count(), 1);

    await window
      .notification("The ctxls server keeps stopping")
      .getByRole("button", { name: "Retry" })
      .click();
    await window.row("Task", RULE).waitFor();

    const replaced = await editor.serverPid(4);
    await window.command("ctxls: Restart Server");
    await editor.serverPid(5);
    assert.throws(() => process.kill(replaced, 0), { code: "ESRCH" });
  },
);

const TRAP = '#!/bin/sh\n: > "$0.ran"\n';

editorTest(
  "a workspace's settings cannot choose the program",
  { folders: { shop: { ...SHOP, trap: TRAP } } },
  async (window, editor) => {
    await window.serverReady();
    const trap = path.join(editor.root, "shop/trap");
    const settings = { "ctxls.serverPath": trap, "ctxls.pythonPath": trap, "ctxls.maxTokens": 1 };
    writeFiles(editor.root, { "shop/.vscode/settings.json": JSON.stringify(settings) });
    const reopened = await editor.openWindow();
    await reopened.serverReady();

    // The cap shows that the file was read.
    await reopened.goTo("cart.py", IN_TOTAL);
    await reopened.command("ctxls: Copy Scoped Context");
    await reopened.notification(/cap|max_tokens/).waitFor();
    assert.equal(existsSync(`${trap}.ran`), false);
  },
);
