/** Fits a pack into what a host shows the model inline. */

import type { Pack } from "../protocol";

export interface InlineLimit {
  characters: number;
  tokens: number;
}

/** Aims a little low, since a pack's characters per token change as it shrinks. */
const MARGIN = 0.95;

/** The pack under the caller's cap, or under a lower one when that pack is over the limit. */
export async function fitInline<Sized extends Pick<Pack, "text" | "tokens">>(
  make: (cap: number | undefined) => Promise<Sized>,
  cap: number | undefined,
  limit: InlineLimit,
): Promise<Sized> {
  for (;;) {
    const pack = await make(cap);
    const share = Math.min(limit.characters / pack.text.length, limit.tokens / pack.tokens);
    if (share >= 1 || cap === 1) {
      return pack;
    }
    cap = Math.max(1, Math.floor(Math.min(pack.tokens, cap ?? Infinity) * share * MARGIN));
  }
}
