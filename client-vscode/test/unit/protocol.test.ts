import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

function methodsIn(file: string): Set<string> {
  return new Set(
    readFileSync(path.join(__dirname, "../..", file), "utf8").match(/(?<=["`])ctxls\/\w+(?=["`])/g),
  );
}

test("every method that the client uses is documented", () => {
  const used = methodsIn("src/protocol.ts");
  const documented = methodsIn("../docs/protocol.md");
  assert.ok(used.has("ctxls/pack"));
  assert.deepEqual(
    [...used].filter((method) => !documented.has(method)),
    [],
  );
});
