/** Where the editor tests find things. */

import path from "node:path";

export const EXTENSION = path.resolve(__dirname, "../../..");
export const VOCABULARY = path.resolve(EXTENSION, "../../shared/data/tiktoken");
/** A failed test leaves its screenshot, logs and model requests here. */
export const RESULTS = path.join(EXTENSION, "test-results");

function required(name: string, remedy: string): string {
  const value = process.env[name];
  if (!value) {
    throw new Error(`${name} is not set. ${remedy}`);
  }
  return value;
}

export function codeServerEntry(): string {
  const folder = required("CTXLS_TEST_CODE_SERVER", 'Run: eval "$(tests/editor/install-tools)"');
  return path.join(folder, "out/node/entry.js");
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
