const CRASHES = 4;
const WITHIN_MS = 3 * 60 * 1000;

/** Tells a crash loop from an occasional crash. */
export class CrashCounter {
  private times: number[] = [];

  /** Records a crash, and says whether another start is worth trying. */
  allowRestart(now = Date.now()): boolean {
    this.times = [...this.times.filter((time) => now - time < WITHIN_MS), now];
    return this.times.length < CRASHES;
  }
}
