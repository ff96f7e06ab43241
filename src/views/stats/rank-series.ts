interface Ranked {
  readonly series: number;
  readonly failures: number;
  readonly size: number;
}

/**
 * The series with the most failures, then the largest, then the oldest, and how many series there are. Nearly every
 * attempt may be a series of its own, so it counts in sorted arrays where a `Map` would take ten times the memory.
 */
export function rankSeries(
  attempts: () => Iterable<{ series: number; failed: boolean }>,
  count: number,
  most: number,
): { worst: number[]; total: number } {
  const [all, failing] = [new Float64Array(count), new Float64Array(count)];
  let [row, failed] = [0, 0];
  for (const attempt of attempts()) {
    all[row++] = attempt.series;
    if (attempt.failed) failing[failed++] = attempt.series;
  }
  all.sort();
  const failures = failing.subarray(0, failed).sort();

  const isRanked = new Uint8Array(count);
  let worst: Ranked[] = [];
  let total = 0;
  for (const { series } of attempts()) {
    const place = countBelow(all, series);
    if (isRanked[place]) continue;
    isRanked[place] = 1;
    total += 1;
    worst.push({ series, failures: countOf(failures, series), size: countOf(all, series) });
    if (worst.length > 2 * most) worst = worstOf(worst, most);
  }
  return { worst: worstOf(worst, most).map(({ series }) => series), total };
}

/** The sort is stable, so the oldest of equals comes first. */
function worstOf(ranked: Ranked[], most: number): Ranked[] {
  return ranked.sort((a, b) => b.failures - a.failures || b.size - a.size).slice(0, most);
}

function countOf(sorted: Float64Array, whole: number): number {
  return countBelow(sorted, whole + 1) - countBelow(sorted, whole);
}

function countBelow(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? value) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
