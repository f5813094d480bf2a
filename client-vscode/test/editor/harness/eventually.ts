import { setTimeout as sleep } from "node:timers/promises";

/** How long any one wait may take. It only bounds a failure, so it allows for an install on a busy machine. */
export const PATIENCE_MS = Number(process.env.CTXLS_TEST_PATIENCE_MS ?? 180_000);

/** Repeats `check` until it stops throwing, and fails with its last error. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(100);
    }
  }
}
