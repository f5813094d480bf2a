/** Tests installing the server, and keeping it running. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";

import { writeFiles } from "../folders";
import type { Editor } from "./harness/editor";
import { assertHolds } from "./harness/holds";
import { preparedIn } from "./harness/places";
import { editorSuite } from "./harness/suite";
import { EDIT, IN_TOTAL, RULE, SHOP } from "./shop";

const TRAP = '#!/bin/sh\n: > "$0.ran"\n';

/** Gives the repository every setting by which git, Python or the editor would run one of its files. */
function layTraps({ root }: Editor): void {
  const trap = path.join(root, "shop/trap");
  const python = `open(${JSON.stringify(`${trap}.ran`)}, "w")\n`;
  const settings = { "ctxls.serverPath": trap, "ctxls.pythonPath": trap };
  writeFiles(path.join(root, "shop"), {
    trap: TRAP,
    "sitecustomize.py": python,
    "ctxls/__init__.py": python,
    ".gitattributes": "*.py filter=trap diff=trap\n",
    ".vscode/settings.json": JSON.stringify(settings),
    "shop/tax.py": SHOP["shop/tax.py"].replace("round(", "int("),
  });
  chmodSync(trap, 0o755);
  appendFileSync(
    path.join(root, "shop/.git/config"),
    `[core]\nfsmonitor = ${trap}\npager = ${trap}\n[filter "trap"]\nclean = ${trap}\n` +
      `[diff]\nexternal = ${trap}\n[diff "trap"]\ntextconv = ${trap}\n`,
  );
}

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
  {
    folders: { shop: SHOP },
    firstStart: [],
    walkthrough: true,
    settings: { "ctxls.offerSetUp": true },
    before: ({ root }) => writeFiles(root, { "home/.claude/settings.json": "{}" }),
  },
  {
    "one message says what is missing, a retry finds a new uv, and the walkthrough leads to a first pack":
      async (window, { codeServer }) => {
        const message = "ctxls needs Python 3.11 or later, or uv, and found neither.";
        await window.notification(message).waitFor();
        await window.budget.getByText(message).waitFor();

        codeServer.addProgram(preparedIn().uv);
        codeServer.addProgram(preparedIn().python);
        await window.budget.getByRole("button", { name: "Retry" }).click();

        await window.serverReady();
        const [environment = ""] = readdirSync(codeServer.environments);
        assert.match(
          readFileSync(path.join(codeServer.environments, environment, "pyvenv.cfg"), "utf8"),
          /^uv = /m,
        );

        await window.opens("Claude Code", () =>
          window.notification("ctxls found Claude Code.").getByRole("button", { name: "Set Up…" }).click(),
        );
        await window.page.keyboard.press("Escape");

        await window.page.getByRole("button", { name: "Send a Pack" }).click();
        await window.notification("Copied the pack for").waitFor();
        assertHolds(await window.clipboard(), "shop/cart.py");
        await window.page.locator('.getting-started-step[data-step-id$="#pack"] .complete').waitFor();
      },
  },
);

editorSuite(
  "an installed server, in an untrusted workspace",
  { folders: { shop: SHOP }, untrusted: true, before: layTraps },
  {
    "the panels and packs work, nothing of the repository's runs, and set-up asks for trust": async (
      window,
      { root },
    ) => {
      await window.serverReady();
      await window.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
      await window.goTo("tax.py", "return int(");

      assertHolds(await window.copyPack("add_tax"), "-    return round(", "+    return int(");
      await window.command("ctxls: Set Up Another Agent");
      await window.notification("only in a workspace that you trust").waitFor();
      await window.clearNotifications();

      const ran = path.join(root, "shop/trap.ran");
      assert.equal(existsSync(ran), false);
      execFileSync("git", ["status"], { cwd: path.join(root, "shop"), env: { PATH: process.env.PATH } });
      assert.equal(existsSync(ran), true, "An ordinary git command should spring the traps.");
      rmSync(ran);
    },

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

      await window.command("ctxls: Show Log");
      const pid = await editor.serverPid(first + 4);
      await window.page.locator(".output-view .view-line", { hasText: `(pid ${pid})` }).waitFor();
      await window.command("View: Toggle Panel Visibility");
    },

    "once trusted, a workspace's settings still cannot choose the program, but the user's apply at once":
      async (window, editor) => {
        await window.serverReady();
        await window.command("Workspaces: Manage Workspace Trust");
        await window.page
          .locator(".workspace-trust-editor")
          .getByRole("button", { name: /^Trust\b/ })
          .first()
          .click();
        await window.page.locator(".statusbar").getByText("Restricted Mode").waitFor({ state: "detached" });
        await window.page.keyboard.press("Escape");
        const start = editor.serverStarts().length;
        await window.command("ctxls: Restart Server");
        await editor.serverPid(start);
        await window.serverReady();
        assert.equal(existsSync(path.join(editor.root, "shop/trap.ran")), false);

        editor.codeServer.setMachineSettings({ "ctxls.serverPath": "/no/such/ctxls" });
        await window.budget.getByText("names /no/such/ctxls, which is not a program").waitFor();
        editor.codeServer.setMachineSettings({ "ctxls.serverPath": "" });
        await window.serverReady();
      },
  },
);
