import assert from "node:assert/strict";
import { test } from "node:test";

import { fitInline } from "../../src/packs/inline";

/** Packs of a scope that is `size` tokens whole. Smaller ones have longer tokens, as signatures do. */
function scopeOf(size: number) {
  const caps: (number | undefined)[] = [];
  const make = (cap: number | undefined) => {
    caps.push(cap);
    const tokens = Math.min(size, cap ?? size);
    return Promise.resolve({ tokens, text: "x".repeat(tokens * (tokens < size ? 5 : 4)) });
  };
  return { caps, make };
}

test("a pack that fits is asked for once, under the caller's cap", async () => {
  const { caps, make } = scopeOf(1000);
  assert.equal((await fitInline(make, 3000, { characters: 8192, tokens: Infinity })).tokens, 1000);
  assert.deepEqual(caps, [3000]);
});

test("a long pack shrinks until it fits, and still uses most of the room", async () => {
  const { text } = await fitInline(scopeOf(8000).make, undefined, { characters: 8192, tokens: Infinity });
  assert.ok(text.length <= 8192 && text.length > 7000, `${text.length} characters`);
});

test("the host's token budget binds too", async () => {
  const { tokens } = await fitInline(scopeOf(8000).make, 5000, { characters: Infinity, tokens: 600 });
  assert.ok(tokens <= 600 && tokens > 500, `${tokens} tokens`);
});

test("a limit that nothing can meet ends at the smallest cap", async () => {
  const { caps, make } = scopeOf(8000);
  await fitInline(make, undefined, { characters: 0, tokens: Infinity });
  assert.deepEqual(caps, [undefined, 1]);
});
