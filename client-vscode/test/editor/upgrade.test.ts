/** Tests installing a new version of the .vsix, while the real Claude Code is at work. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";

import { withClaude } from "./harness/claude";
import { eventually } from "./harness/eventually";
import { assertHolds } from "./harness/holds";
import { EXTENSION, REPOSITORY } from "./harness/places";
import { packaged } from "./harness/prepare";
import { editorSuite } from "./harness/suite";
import { RULE, SHOP } from "./shop";

const VSIX = packaged(EXTENSION, ".vsix");

editorSuite(
  "an upgrade",
  {
    folders: { shop: SHOP },
    firstStart: ["python", "uv"],
    before: ({ codeServer }) => codeServer.install(VSIX),
  },
  {
    "a running agent keeps its rule, and its hooks move to the new server": async (window, editor) => {
      const { root, codeServer } = editor;
      const env = { HOME: path.join(root, "home") };
      const options = { cwd: root, env, encoding: "utf8", stdio: "pipe" } as const;
      const ctxls = (...args: string[]) => execFileSync(codeServer.launcher, args, options);
      const python = path.join(REPOSITORY, ".venv/bin/python");
      const next = execFileSync(python, ["-m", "tests.support.releases", VSIX, root], {
        ...options,
        cwd: REPOSITORY,
      });
      await window.serverReady();
      ctxls("setup", "claude", "--user");

      await withClaude(editor, async (ask) => {
        await ask(`Tidy the shop. ${RULE}`, 31_000);
        assert.doesNotMatch(ctxls("--version"), /99/);
        codeServer.install(next);
        await window.page.reload();
        await eventually(() => assertHolds(ctxls("--version"), "99.0.0"));

        const requests = await ask("Finish it.", 50_000, 90_000, 26_000);

        assertHolds(requests.at(-1), "The user and the assistant worked on a shop.", RULE);
      });
      assert.equal(readdirSync(codeServer.environments).length, 2);
    },
  },
);
