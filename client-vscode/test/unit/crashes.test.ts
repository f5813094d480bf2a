import assert from "node:assert/strict";
import { test } from "node:test";

import { CrashCounter } from "../../src/server/crashes";

function restartsAfterCrashesAt(seconds: number[]): boolean[] {
  const crashes = new CrashCounter();
  return seconds.map((second) => crashes.allowRestart(second * 1000));
}

test("the fourth crash within three minutes is the last", () => {
  assert.deepEqual(restartsAfterCrashesAt([0, 1, 2, 179]), [true, true, true, false]);
});

test("occasional crashes never add up to a loop", () => {
  assert.deepEqual(restartsAfterCrashesAt([0, 100, 200, 300, 400]), [true, true, true, true, true]);
});
