type Row = readonly (number | undefined)[];

const ROWS_IN_A_PAGE = 1024;

/**
 * Rows of numbers, by a whole number. It takes a small part of the memory of a `Map` of objects, and none of it is the
 * collector's to copy. A row's first cell must have a value.
 */
export class NumberRows {
  readonly #width: number;
  readonly #pages = new Map<number, Float64Array>();

  constructor(width: number) {
    this.#width = width;
  }

  set(key: number, row: Row): void {
    const number = Math.floor(key / ROWS_IN_A_PAGE);
    const page = this.#pages.get(number) ?? new Float64Array(ROWS_IN_A_PAGE * this.#width).fill(Number.NaN);
    this.#pages.set(number, page);
    page.set(
      row.map((cell) => cell ?? Number.NaN),
      (key % ROWS_IN_A_PAGE) * this.#width,
    );
  }

  /** In the order of their keys. */
  *[Symbol.iterator](): Generator<Row> {
    for (const [, page] of [...this.#pages].sort(([a], [b]) => a - b)) {
      for (let start = 0; start < page.length; start += this.#width) {
        if (Number.isNaN(page[start])) continue;
        yield Array.from(page.subarray(start, start + this.#width), (cell) =>
          Number.isNaN(cell) ? undefined : cell,
        );
      }
    }
  }
}
