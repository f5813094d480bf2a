import assert from "node:assert/strict";
import { test } from "node:test";

import type { EventRecord } from "../../src/protocol";
import { headline, injectedRules, describeFigures, describeSearchResult } from "../../src/timeline/wording";

function event(
  kind: EventRecord["kind"],
  detail: EventRecord["detail"] = {},
  label = "",
  tokens = 0,
): EventRecord {
  return { time: 1, kind, label, tokens, detail };
}

test("a trim names its command without the reference, and its figure is an estimate", () => {
  const trim = event("trim", { ref: "ref:ab" }, "make; make test (build); ref:ab", 1200);
  assert.equal(headline(trim), "Trimmed make; make test");
  assert.deepEqual(describeFigures(trim, "reported"), ["~1,200 freed", "Freed ~1,200 tokens, estimated"]);
});

test("an injected task is named in the panel's own words, and a pack by its label", () => {
  assert.equal(headline(event("inject", {}, "The task's record, on change")), "Injected the task");
  assert.equal(headline(event("inject", {}, "Cart.total")), "Injected Cart.total");
});

test("an injection lists its constraints, and a sent pack, which has only their tokens, lists none", () => {
  assert.deepEqual(injectedRules(event("inject", { constraints: ["Keep cents."] })), ["Keep cents."]);
  assert.deepEqual(injectedRules(event("sent", { constraints: 0 })), []);
  assert.deepEqual(injectedRules(event("trim")), []);
});

test("a turn's figure has the source of the conversation's totals, and a pack's its own", () => {
  assert.equal(describeFigures(event("request", {}, "", 9), "reported")[1], "9 tokens, reported");
  assert.equal(
    describeFigures(event("sent", { source: "counted" }, "", 9), "reported")[1],
    "9 tokens, counted",
  );
});

test("a search is answered by the last coming or going", () => {
  const [enter, leave] = [event("enter", { turn: 2 }), event("leave", { turn: 7 })];
  assert.equal(
    describeSearchResult("{1}", [enter, leave, event("trim")]),
    "“{1}” left the window after turn 7.",
  );
  assert.equal(describeSearchResult("tax", [enter, leave, enter]), "“tax” is in the window.");
  assert.match(describeSearchResult("tax", [event("slide")]), /stored/);
  assert.match(describeSearchResult("tax", []), /not in this conversation/);
});
