import MarkdownIt from 'markdown-it';

/** A note as a flat list. Text is as it was typed, because in a command `*` and `_` are no emphasis. */
export type Block =
  | { readonly kind: 'heading'; readonly text: string; readonly level: number }
  | Line
  | { readonly kind: 'fence'; readonly lines: readonly string[]; readonly language: string }
  | Row;

export interface Line {
  readonly kind: 'line';
  readonly text: string;
  /** How many lists it is inside. */
  readonly depth: number;
  readonly quoted: boolean;
  /** It is the first line of a paragraph. */
  readonly opens?: boolean;
}

export interface Row {
  readonly kind: 'row';
  readonly cells: readonly string[];
  readonly header: readonly string[];
}

/** markdown-it silently drops what lies deeper than its limit of 100. */
const MAX_NESTING = 60;

// Indentation is only layout in a note, and `[Label]: text` is no link definition.
const parser = new MarkdownIt().disable([
  'code',
  'reference',
  'inline',
  'linkify',
  'replacements',
  'smartquotes',
  'text_join',
]);

/** Undefined if the note is nested too deeply to be read whole. */
export function blocksOf(note: string): Block[] | undefined {
  const source = note.split(/\r\n?|\n/);
  const blocks: Block[] = [];
  const inside = { lists: 0, quotes: 0, table: false, heading: 0 };
  let header: string[] | undefined;
  const addLine = (text: string, index?: number): void => {
    blocks.push({
      kind: 'line',
      text: text.trim(),
      depth: inside.lists,
      quoted: inside.quotes > 0,
      opens: index === 0,
    });
  };

  for (const { type, nesting, level, tag, content, info, map } of parser.parse(note, {})) {
    if (level > MAX_NESTING) return undefined;
    if (type.startsWith('list_item')) inside.lists += nesting;
    else if (type.startsWith('blockquote')) inside.quotes += nesting;
    else if (type.startsWith('heading')) inside.heading = nesting > 0 ? Number(tag.slice(1)) : 0;
    else if (type.startsWith('table')) [inside.table, header] = [nesting > 0, undefined];
    else if (type === 'fence')
      blocks.push({
        kind: 'fence',
        lines: content.trimEnd().split('\n'),
        language: info.trim().toLowerCase(),
      });
    else if (type === 'tr_open') {
      // From the source, because Markdown splits a cell at the pipe of a command, and takes the next line for a row.
      const text = source[map?.[0] ?? 0] ?? '';
      if (!text.includes('|')) addLine(text);
      else if (header) blocks.push({ kind: 'row', cells: cellsOf(text), header });
      else header = cellsOf(text);
    } else if (type === 'inline' && !inside.table) {
      // A rule of dashes right under a paragraph makes a heading of it, which no writer of a note means.
      const isHeading =
        inside.heading > 0 && !content.includes('\n') && !(map && isUnderlinedText(source[map[0]]));
      if (isHeading) blocks.push({ kind: 'heading', text: content, level: inside.heading });
      else content.split('\n').forEach(addLine);
    }
  }
  return blocks;
}

function isUnderlinedText(sourceLine = ''): boolean {
  return !sourceLine.includes('#') && /[:→`/.]/.test(sourceLine);
}

function cellsOf(row: string): string[] {
  const inner = row
    .trim()
    .replace(/^[>\s]*\|/, '')
    .replace(/(?<!\\)\|$/, '');
  const cells = [''];
  for (const [piece] of inner.matchAll(/`[^`]{0,2000}`|\\\||[^|`\\]+|./gs)) {
    if (piece === '|') cells.push('');
    else cells[cells.length - 1] += piece.replaceAll('\\|', '|');
  }
  return cells.map((cell) => cell.trim());
}
