/** Installing the server, and keeping it running. */

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";

import { writeFiles } from "../folders";
import { assertHolds } from "./harness/holds";
import { preparedIn } from "./harness/places";
import { editorSuite } from "./harness/suite";
import { EDIT, IN_TOTAL, RULE, SHOP } from "./shop";

const TRAP = '#!/bin/sh\n: > "$0.ran"\n';

editorSuite(
  "a first start with Python",
  { folders: { shop: SHOP }, firstStart: ["python"] },
  {
    "two windows install the server at once, and share a folder's task": async (first, editor) => {
      await first.notification("Installing the ctxls server").waitFor();
      const second = await editor.openWindow();
      await second.serverReady();
      await first.serverReady();
      assert.equal(readdirSync(editor.codeServer.environments).length, 1);

      await first.addConstraint(RULE);
      await second.row("Task", RULE).waitFor();
    },
  },
);

editorSuite(
  "a first start with nothing",
  { folders: { shop: SHOP }, firstStart: [] },
  {
    "with no Python and no uv, one message says so, and a retry finds a new uv": async (
      window,
      { codeServer },
    ) => {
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
  },
);

editorSuite(
  "an installed server",
  { folders: { shop: SHOP } },
  {
    "a killed server is restarted with the task and the unsaved text": async (window, editor) => {
      await window.serverReady();
      await window.addConstraint(RULE);
      await window.goTo("cart.py", IN_TOTAL);
      await window.addLine(EDIT);

      const start = editor.serverStarts().length;
      process.kill(await editor.serverPid(start - 1), "SIGKILL");
      await editor.serverPid(start);

      assertHolds(await window.copyPack("Cart.total"), RULE, EDIT);
      await window.row("Task", RULE).waitFor();
      await window.row("Context", "charge_customer").waitFor();
      assert.equal(await window.page.locator(".notification-toast .codicon-error").count(), 0);
    },

    "a restart replaces the server, and a crash loop ends in one message with a way out": async (
      window,
      editor,
    ) => {
      await window.serverReady();
      await window.addConstraint("Never round.");
      const first = editor.serverStarts().length;
      const replaced = await editor.serverPid(first - 1);
      await window.command("ctxls: Restart Server");
      await editor.serverPid(first);
      assert.throws(() => process.kill(replaced, 0), { code: "ESRCH" });

      for (const crash of [0, 1, 2, 3]) {
        process.kill(await editor.serverPid(first + crash), "SIGKILL");
      }
      await window.notification("The ctxls server keeps stopping").waitFor();
      assert.equal(await window.page.locator(".notification-toast .codicon-error").count(), 1);

      await window
        .notification("The ctxls server keeps stopping")
        .getByRole("button", { name: "Retry" })
        .click();
      await editor.serverPid(first + 4);
      await window.row("Task", "Never round.").waitFor();
    },

    "a workspace's settings cannot choose the program": async (window, editor) => {
      await window.serverReady();
      const trap = path.join(editor.root, "shop/trap");
      const settings = { "ctxls.serverPath": trap, "ctxls.pythonPath": trap, "ctxls.maxTokens": 1 };
      writeFiles(editor.root, { "shop/trap": TRAP, "shop/.vscode/settings.json": JSON.stringify(settings) });
      const reopened = await editor.openWindow();
      await reopened.serverReady();

      // The cap shows that the file was read.
      await reopened.goTo("cart.py", IN_TOTAL);
      await reopened.command("ctxls: Copy Scoped Context");
      await reopened.notification(/cap|max_tokens/).waitFor();
      assert.equal(existsSync(`${trap}.ran`), false);
    },
  },
);
