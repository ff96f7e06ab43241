import { QUOTED, unquoted } from '../../domain/testing/shell-line.js';

/** Unlike in a whole command, a quote may be open, and a `#` belongs to an id. */
const WORD = new RegExp(`(?:${QUOTED.source}|[^\\s'"\\\\])+`, 'gs');
const ASSIGNMENT = /^\w+=/;

export interface TypedWords {
  /** The arguments before the cursor's word. */
  readonly before: readonly string[];
  readonly current: string;
}

/** Splits a command line that ends at the cursor. Quotes are taken off, and nothing is expanded. */
export function typedWords(line: string): TypedWords {
  const matches = [...line.replaceAll('\\\n', '').matchAll(WORD)];
  const words = matches.map(([word]) => unquoted(word));
  const last = matches.at(-1);
  const endsInWord = last !== undefined && last.index + last[0].length === last.input.length;
  const current = (endsInWord && words.pop()) || '';
  const program = words.findIndex((word) => !ASSIGNMENT.test(word));
  return { before: words.slice(program + 1), current: current.normalize('NFC') };
}
