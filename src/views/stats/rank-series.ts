/**
 * The series with the most failures, then the largest, then the oldest, and how many series there are. Nearly every
 * attempt may be a series of its own, so it sorts arrays of numbers where a `Map` would take ten times the memory.
 */
export function rankSeries(
  attempts: Iterable<{ series: number; failed: boolean }>,
  count: number,
  most: number,
): { worst: number[]; total: number } {
  const [seriesOf, sizes, failures] = [
    new Float64Array(count),
    new Uint32Array(count),
    new Uint32Array(count),
  ];
  const rows = new Uint32Array(count);
  let row = 0;
  for (const { series, failed } of attempts) {
    seriesOf[row] = series;
    failures[row] = Number(failed);
    rows[row] = row++;
  }
  const at = (numbers: ArrayLike<number>, index: number): number => numbers[index] ?? 0;

  // Each series' sums go to its first row, and those rows to the front.
  let [first, total] = [-1, 0];
  for (const row of rows.sort((a, b) => at(seriesOf, a) - at(seriesOf, b) || a - b)) {
    if (seriesOf[row] === seriesOf[first]) failures[first] = at(failures, first) + at(failures, row);
    else first = rows[total++] = row;
    sizes[first] = at(sizes, first) + 1;
  }
  const ranked = rows
    .subarray(0, total)
    .sort((a, b) => at(failures, b) - at(failures, a) || at(sizes, b) - at(sizes, a) || a - b);
  return { worst: Array.from(ranked.subarray(0, most), (row) => at(seriesOf, row)), total };
}
