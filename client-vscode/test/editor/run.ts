/**
 * Runs the editor tests on the packaged .vsix. Arguments go to `node --test`: test files, or its options.
 *
 * Whatever needs the network is fetched first. The tests then run in a network namespace with only loopback.
 */

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import { EXTENSION, RESULTS, VOCABULARY } from "./harness/places";
import { prepare } from "./harness/prepare";

function runOffline(args: string[], prepared: string): number {
  const isolate = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const node = [
    process.execPath,
    "--import=tsx",
    "--test",
    "--test-concurrency=1",
    "--test-reporter=spec",
    ...args,
  ];
  const { status, error } = spawnSync(
    "unshare",
    [...isolate, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...node],
    {
      cwd: EXTENSION,
      env: { ...process.env, CTXLS_TEST_PREPARED: prepared },
      stdio: "inherit",
    },
  );
  if (error) {
    throw error;
  }
  return status ?? 1;
}

async function main(args: string[]): Promise<number> {
  if (!existsSync(VOCABULARY)) {
    throw new Error(
      `The editor tests need the vocabulary in ${VOCABULARY}. \`tests/run extension\` gets it.`,
    );
  }
  const all = readdirSync(__dirname)
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => path.join(__dirname, name));
  rmSync(RESULTS, { recursive: true, force: true });
  const prepared = mkdtempSync(path.join(tmpdir(), "ctxls-editor-"));
  try {
    await prepare(prepared);
    return runOffline(args.some((arg) => arg.endsWith(".ts")) ? args : [...args, ...all], prepared);
  } finally {
    rmSync(prepared, { recursive: true, force: true });
  }
}

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    console.error(String(error));
    process.exitCode = 1;
  },
);
