import assert from "node:assert/strict";
import { test } from "node:test";

import {
  compact,
  describeCompactionOutlook,
  describeWindow,
  exact,
  nearsCompaction,
  overCeiling,
  parseWindow,
  percent,
  shareOfCeiling,
} from "../../src/figures";

test("an estimate is marked and a count is not", () => {
  assert.equal(exact(12345, "estimated"), "~12,345");
  assert.equal(exact(12345, "counted"), "12,345");
});

test("a share is marked if its total is an estimate or its window a guess", () => {
  assert.equal(shareOfCeiling(20, 80, { source: "reported", windowIsGuess: false }), "25%");
  assert.equal(shareOfCeiling(20, 80, { source: "reported", windowIsGuess: true }), "~25%");
  assert.equal(shareOfCeiling(20, 80, { source: "estimated", windowIsGuess: false }), "~25%");
});

test("compact figures keep three digits", () => {
  assert.deepEqual(
    [0, 999, 1234, 89_600, 1e6].map((tokens) => compact(tokens)),
    ["0", "999", "1.23k", "89.6k", "1M"],
  );
});

test("a small share is not shown as nothing", () => {
  assert.deepEqual(
    [0, 1, 500, 1500].map((part) => percent(part, 1000)),
    ["0%", "<1%", "50%", "150%"],
  );
});

test("only a known ceiling can be passed", () => {
  assert.equal(overCeiling({ total: 101, ceiling: 100 }), true);
  assert.equal(overCeiling({ total: 100, ceiling: 100 }), false);
  assert.equal(overCeiling({ total: 101, ceiling: null }), false);
  assert.equal(overCeiling({ total: null, ceiling: 100 }), false);
});

test("what a host has not reported is left unsaid", () => {
  assert.equal(describeCompactionOutlook({ turnsLeft: 12 }), "Compaction in ~12 turns.");
  assert.equal(describeCompactionOutlook({ turnsLeft: 0 }), "Compaction is likely within a turn.");
  assert.equal(
    describeCompactionOutlook({ turnsLeft: 0, compactedSince: true }),
    "Compacted since that request.",
  );
  assert.equal(describeCompactionOutlook({ turnsLeft: null }), "");
});

test("a compaction is near only while it is known and still to come", () => {
  const budget = { total: 90, compactsAt: 100 };
  assert.equal(nearsCompaction(budget, 0.9), true);
  assert.equal(nearsCompaction(budget, 0.91), false);
  assert.equal(nearsCompaction(budget, 0), false);
  assert.equal(nearsCompaction({ ...budget, compactedSince: true }, 0.9), false);
  assert.equal(nearsCompaction({ total: 90, compactsAt: null }, 0.9), false);
});

test("a window says where its size came from", () => {
  const window = 128_000;
  assert.equal(
    describeWindow({ window, windowSource: "assumed", model: "Mini" }),
    "128k window (Mini, assumed).",
  );
  assert.equal(
    describeWindow({ window, windowSource: "setting", model: null }),
    "128k window (from settings).",
  );
  assert.equal(
    describeWindow({ window: 128_000, windowSource: "table", model: "Mini" }),
    "128k window, as is usual for Mini.",
  );
  assert.equal(describeWindow({ window, windowSource: "host", model: null }), "128k window.");
  assert.match(describeWindow({ window: null, windowSource: null, model: null }), /no ceiling/);
});

test("a window size is read as people type it", () => {
  for (const text of ["200000", "200,000", " 200 K", "0.2m"]) {
    assert.equal(parseWindow(text), 200_000, text);
  }
  for (const text of ["", "k", "200", "-200k", "1e5", "2000m", "large"]) {
    assert.equal(parseWindow(text), undefined, text);
  }
});
