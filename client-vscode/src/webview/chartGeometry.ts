/** Works out the geometry of the chart of tokens by turn, in a square whose side is 100. */

const MOST_COLUMNS = 500;

/** Returns the largest figure of each of at most `most` equal runs of turns, so that no peak is lost. */
export function columns(turns: number[], most = MOST_COLUMNS): number[] {
  const count = Math.min(most, turns.length);
  const peaks = new Array<number>(count).fill(0);
  turns.forEach((tokens, at) => {
    const column = Math.floor((at * count) / turns.length);
    peaks[column] = Math.max(peaks[column] ?? 0, tokens);
  });
  return peaks;
}

/** Returns the path along the tops of the columns, where a figure of `top` touches the upper edge. */
export function outline(peaks: number[], top: number): string {
  const steps = peaks.map((tokens, at) => {
    const [y, x] = [100 - (100 * tokens) / top, (100 * (at + 1)) / peaks.length];
    return `${at ? "V" : "M0 "}${y.toFixed(2)}H${x.toFixed(2)}`;
  });
  return steps.join("");
}
