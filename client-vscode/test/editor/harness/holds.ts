import assert from "node:assert/strict";

export function assertHolds(text: string | undefined, ...expected: string[]): void {
  for (const part of expected) {
    assert.ok(text?.includes(part), `${JSON.stringify(part)} is not in:\n${String(text?.slice(-6000))}`);
  }
}
