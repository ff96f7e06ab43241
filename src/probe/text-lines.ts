import { causeOf, errnoOf, WatcherError } from '../domain/errors.js';
import { LIMITS, mebibytes } from '../domain/limits.js';

/** The lines of a stream that are not blank, trimmed, each with its number. */
export async function* numberedLines(
  chunks: AsyncIterable<string | Uint8Array>,
  name: string,
): AsyncGenerator<{ text: string; number: number }> {
  let number = 0;
  let rest = '';
  for await (const text of decode(chunks, name)) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) {
      assertFits(line, ++number, name);
      if (line.trim() !== '') yield { text: line.trim(), number };
    }
    assertFits(rest, number + 1, name);
  }
  if (rest.trim() !== '') yield { text: rest.trim(), number: number + 1 };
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
