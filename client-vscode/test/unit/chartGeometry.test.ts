import assert from "node:assert/strict";
import { test } from "node:test";

import { columns, outline } from "../../src/webview/chartGeometry";

test("a short conversation has a column for each turn", () => {
  assert.deepEqual(columns([3, 1, 2]), [3, 1, 2]);
  assert.deepEqual(columns([]), []);
});

test("a long conversation loses no peak", () => {
  const turns = Array.from({ length: 5003 }, (_, at) => (at === 2501 ? 900 : at === 5002 ? 70 : 10));
  const peaks = columns(turns, 100);
  assert.equal(peaks.length, 100);
  assert.deepEqual([peaks[49], peaks[99], peaks.filter((peak) => peak === 10).length], [900, 70, 98]);
});

test("the outline steps from column to column", () => {
  assert.equal(outline([50, 200], 200), "M0 75.00H50.00V0.00H100.00");
});
