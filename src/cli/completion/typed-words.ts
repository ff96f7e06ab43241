// Not shell-quote, which is for whole commands: here a quote may still be open, and an id may have a `#` in it.

const QUOTED = /\\(.?)|'([^']*)'?|"((?:[^"\\]|\\.?)*)"?/gs;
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
  const words = matches.map(([word]) => unquote(word));
  const last = matches.at(-1);
  const endsInWord = last !== undefined && last.index + last[0].length === last.input.length;
  const current = (endsInWord && words.pop()) || '';
  const program = words.findIndex((word) => !ASSIGNMENT.test(word));
  return { before: words.slice(program + 1), current: current.normalize('NFC') };
}

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, escaped?: string, single?: string, double?: string) =>
      escaped ?? single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? '',
  );
}
