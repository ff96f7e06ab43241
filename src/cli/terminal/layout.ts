import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { Colour, Screen } from './terminal.js';

export interface Column<Row> {
  readonly heading: string;
  readonly text: (row: Row) => string;
  readonly colour?: (row: Row) => Colour;
  /** On a narrow screen it may be cut to this width, and then dropped unless it is the first. Other columns stay whole. */
  readonly shrinksTo?: number;
}

/** Text that can be measured without a library: one cell a letter, and two for a Korean one. */
const OF_KNOWN_WIDTH = /^[ -~→…가-힣]*$/;
/** With the punctuation that follows it. */
const OFFERED_COMMAND = /(`watcher [^`]*`\S*)/;
const GAP = '  ';

type Sized<Row> = Column<Row> & { readonly width: number };

/** Widths are in terminal cells, of which a Korean letter takes two. A column with no text is left out. */
export function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[], screen: Screen): string[] {
  const natural = columns.flatMap((column) => {
    const width = rows.reduce((widest, row) => Math.max(widest, cellsOf(column.text(row))), 0);
    return width === 0 ? [] : { ...column, width: Math.max(width, column.heading.length) };
  });
  const sized = narrowed(natural, screen.columns);
  const line = (cell: (column: Column<Row>) => { text: string; colour?: Colour }): string =>
    sized
      .map((column) => {
        const { text, colour } = cell(column);
        const fitted = cut(text, column.width);
        return (colour ? screen.paint(colour, fitted) : fitted) + ' '.repeat(column.width - cellsOf(fitted));
      })
      .join(GAP)
      .trimEnd();
  const lines = [
    line(({ heading }) => ({ text: heading, colour: 'bold' })),
    ...rows.map((row) => line(({ text, colour }) => ({ text: text(row), colour: colour?.(row) }))),
  ];
  // An id is for copying, so one that is wider than the screen is wrapped, never cut.
  if (totalWidth(sized) <= screen.columns) return lines;
  return lines.flatMap((text) => wrap(text.replace(/ {2,}/g, GAP), screen));
}

/** The last columns give way first: they are cut as far as they allow, and dropped if that is not enough. */
function narrowed<Row>(columns: readonly Sized<Row>[], available: number): Sized<Row>[] {
  const fitted = [...columns];
  for (const [index, column] of [...columns.entries()].reverse()) {
    const { width, shrinksTo = width } = column;
    fitted[index] = {
      ...column,
      width: Math.min(width, Math.max(shrinksTo, width + available - totalWidth(fitted))),
    };
  }
  const last = columns.findLastIndex(({ shrinksTo }, index) => index > 0 && shrinksTo !== undefined);
  return totalWidth(fitted) <= available || last === -1
    ? fitted
    : narrowed(columns.toSpliced(last, 1), available);
}

function totalWidth(columns: readonly { width: number }[]): number {
  return columns.reduce((sum, { width }) => sum + width + GAP.length, -GAP.length);
}

/**
 * Lines after the first are indented by `hanging`; the first keeps its own indent, up to as much.
 * A command in backticks stays whole, since a line break would be copied with it.
 */
export function wrap(text: string, { columns }: Screen, hanging = 2): string[] {
  if (cellsOf(stripVTControlCharacters(text)) <= columns) return [text];
  const indent = Math.min(text.length - text.trimStart().length, hanging);
  const lines = text
    .split(OFFERED_COMMAND)
    .flatMap((part, index) =>
      index % 2 === 1 ? part : wrapAnsi(part, Math.max(columns - hanging, 2), { hard: true }).split('\n'),
    )
    .filter(Boolean);
  return lines.map((line, index) => ' '.repeat(index === 0 ? indent : hanging) + line);
}

/** A command or a path after its label, or under it if they do not fit together. Only the terminal may wrap it. */
export function toCopy(label: string, text: string, screen: Screen): string[] {
  const line = `${label} ${text}`;
  return cellsOf(stripVTControlCharacters(line)) <= screen.columns
    ? [line]
    : [...wrap(label, screen), `  ${text}`];
}

function cut(text: string, width: number): string {
  if (cellsOf(text) <= width) return text;
  return `${startOf(text, width - 1).trimEnd()}…`;
}

function startOf(text: string, width: number): string {
  if (!OF_KNOWN_WIDTH.test(text))
    return wrapAnsi(text, width, { hard: true, wordWrap: false, trim: false }).split('\n')[0] ?? '';
  let start = text.slice(0, width);
  while (cellsOf(start) > width) start = start.slice(0, -1);
  return start;
}

/** string-width takes longer to load than `status` to run, so it measures only text of unknown width. */
function cellsOf(text: string): number {
  return OF_KNOWN_WIDTH.test(text) ? text.replace(/[가-힣]/g, '..').length : stringWidth(text);
}
