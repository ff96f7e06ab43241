type Row = readonly (number | undefined)[];

const CELLS_IN_A_PAGE = 8192;

/** Rows of numbers, by a whole number. They take a small part of the memory of a `Map` of objects, and none of the heap. */
export class NumberRows {
  size = 0;
  #firstKey = Number.POSITIVE_INFINITY;
  /** For each key, its row's place in the columns. */
  readonly #places = new Column();
  readonly #columns: Column[] = [];

  set(key: number, row: Row): void {
    const place = this.#places.get(key) ?? this.size++;
    this.#places.set(key, place);
    this.#firstKey = Math.min(this.#firstKey, key);
    for (const [index, cell] of row.entries()) {
      this.#columns[index] ??= new Column();
      this.#columns[index].set(place, cell);
    }
  }

  /** In the order of their keys. */
  *[Symbol.iterator](): Generator<[key: number, row: Row]> {
    for (let key = this.#firstKey, left = this.size; left > 0; key++) {
      const place = this.#places.get(key);
      if (place === undefined) continue;
      left -= 1;
      yield [key, this.#columns.map((column) => column.get(place))];
    }
  }
}

/** An array of numbers that grows without being copied, and in which a long gap takes no room. */
class Column {
  readonly #pages: (Float64Array | undefined)[] = [];

  get(index: number): number | undefined {
    const cell = this.#pages[Math.floor(index / CELLS_IN_A_PAGE)]?.[index % CELLS_IN_A_PAGE];
    return Number.isNaN(cell) ? undefined : cell;
  }

  set(index: number, value: number | undefined): void {
    if (value === this.get(index)) return;
    const page = Math.floor(index / CELLS_IN_A_PAGE);
    this.#pages[page] ??= new Float64Array(CELLS_IN_A_PAGE).fill(Number.NaN);
    this.#pages[page][index % CELLS_IN_A_PAGE] = value ?? Number.NaN;
  }
}
