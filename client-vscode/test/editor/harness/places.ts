/** Where the editor tests find things. */

import { readFileSync } from "node:fs";
import path from "node:path";

export const EXTENSION = path.resolve(__dirname, "../../..");
export const REPOSITORY = path.dirname(EXTENSION);
export const SHARED = path.resolve(REPOSITORY, "../shared/data");
/** `tests/run` finds or downloads the vocabulary, and says where it is. */
export const VOCABULARY = process.env.TIKTOKEN_CACHE_DIR ?? path.join(SHARED, "tiktoken");
/** A failed test leaves its screenshot, logs and model requests here. */
export const RESULTS = path.join(EXTENSION, "test-results");

export function required(name: string, remedy: string): string {
  const value = process.env[name];
  if (!value) {
    throw new Error(`${name} is not set. ${remedy}`);
  }
  return value;
}

/** Each code-server runs on one major version of Node, which for an older one is not the tests' own. */
export function codeServerProgram(): { node: string; entry: string; vscode: string } {
  const folder = required("CTXLS_TEST_CODE_SERVER", 'Run: eval "$(tests/editor/install-tools)"');
  const manifest = readFileSync(path.join(folder, "lib/vscode/package.json"), "utf8");
  return {
    node: process.env.CTXLS_TEST_CODE_SERVER_NODE ?? process.execPath,
    entry: path.join(folder, "out/node/entry.js"),
    vscode: (JSON.parse(manifest) as { version: string }).version,
  };
}

export function hostPrograms(): string {
  return required("CTXLS_TEST_HOSTS", 'Run: eval "$(tests/agents/install-hosts)"');
}

/** What all the tests of one run share. */
export function preparedIn(root = required("CTXLS_TEST_PREPARED", "Run: npm run test:editor")) {
  const wheelhouse = path.join(root, "wheelhouse");
  return {
    extensions: path.join(root, "extensions"),
    wheelhouse,
    /** Makes pip and uv install from the wheelhouse. */
    offlineIndex: {
      PIP_NO_INDEX: "1",
      PIP_FIND_LINKS: wheelhouse,
      UV_OFFLINE: "1",
      UV_FIND_LINKS: wheelhouse,
    },
    /** The installed server, for the tests that are not about a first start. */
    environments: path.join(root, "environments"),
    python: path.join(root, "python3"),
    uv: path.join(root, "bin/uv"),
  };
}
