import { causeOf, errnoOf, WatcherError } from '../../domain/errors.js';
import { LIMITS, mebibytes } from '../../domain/limits.js';

interface NumberedLine {
  readonly text: string;
  readonly number: number;
}

/** The lines of a stream that are not blank, trimmed, as many at a time as have come. */
export async function* numberedLines(
  chunks: AsyncIterable<string | Uint8Array>,
  name: string,
): AsyncGenerator<NumberedLine[]> {
  let number = 0;
  let rest = '';
  const numbered = (lines: readonly string[]): NumberedLine[] =>
    lines
      .map((line) => {
        assertFits(line, ++number, name);
        return { text: line.trim(), number };
      })
      .filter(({ text }) => text !== '');
  for await (const text of decode(chunks, name)) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() ?? '';
    yield numbered(lines);
    assertFits(rest, number + 1, name);
  }
  yield numbered([rest]);
}

/** Strict, because a guess at another encoding would store garbled names for ever. */
async function* decode(chunks: AsyncIterable<string | Uint8Array>, name: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const chunk of chunks)
      yield typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const problem = errnoOf(error)
      ? `cannot be read (${causeOf(error)}); check the path`
      : 'is not UTF-8 text; save it as UTF-8';
    throw new WatcherError('bad_input', `${name} ${problem}`);
  }
}

function assertFits(line: string, number: number, name: string): void {
  if (Buffer.byteLength(line) <= LIMITS.lineBytes) return;
  const limit = mebibytes(LIMITS.lineBytes);
  throw new WatcherError(
    'bad_input',
    `${name} line ${number} is longer than the limit of ${limit}; write one JSON object a line`,
  );
}
