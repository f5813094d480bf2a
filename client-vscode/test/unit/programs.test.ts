import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { findPrograms, outsideWorkspace, run } from "../../src/install/programs";
import { scratchFolder, writeFiles } from "../folders";

const PROGRAM = "#!/bin/sh\n";

test("nothing in the environment leads into the workspace", (t) => {
  const root = scratchFolder(t);
  writeFiles(root, { "project/.venv/bin/python3": PROGRAM });
  symlinkSync(`${root}/project/.venv/bin`, `${root}/link`);
  const inherited = {
    PATH: [`${root}/project/.venv/bin`, `${root}/link`, "", ".", "bin", `${root}/project-tools`].join(":"),
    PYTHONPATH: `${root}/project`,
    VIRTUAL_ENV: `${root}/project/.venv`,
    LANG: "C",
  };
  assert.deepEqual(outsideWorkspace(inherited, [`${root}/project`], "/home/ada"), {
    LANG: "C",
    PATH: `${root}/project-tools:/home/ada/.local/bin`,
  });
});

test("opening the home folder does not hide the user's own programs", () => {
  const { PATH } = outsideWorkspace({ PATH: "/home/ada/bin" }, ["/home/ada"], "/home/ada");
  assert.equal(PATH, "/home/ada/bin:/home/ada/.local/bin");
});

test("a name means the executable files on PATH, in order", (t) => {
  const root = scratchFolder(t);
  writeFiles(root, { "a/tool": PROGRAM, "b/tool": "plain text", "c/tool/inside": "", "d/tool": PROGRAM });
  const PATH = ["d", "c", "b", "a"].map((name) => path.join(root, name)).join(":");
  assert.deepEqual(findPrograms("tool", { PATH }), [`${root}/d/tool`, `${root}/a/tool`]);
});

test("a path must be absolute", (t) => {
  const root = scratchFolder(t);
  writeFiles(root, { tool: PROGRAM });
  assert.deepEqual(findPrograms(`${root}/tool`, {}), [`${root}/tool`]);
  assert.deepEqual(findPrograms(path.relative(".", `${root}/tool`), {}), []);
});

test("a failed program is explained by its last error line, and all of its output is logged", async () => {
  const logged: string[] = [];
  const shell = { cwd: ".", env: {}, log: (line: string) => logged.push(line) };
  const script = "echo working; echo warning >&2; echo disk full >&2; exit 1";
  await assert.rejects(run("/bin/sh", ["-c", script], shell), { message: "disk full" });
  assert.deepEqual(logged.sort(), ["disk full", "warning", "working"]);
});
