const MASK = '***';
const IN_AN_ADDRESS = /(postgres(?:ql)?:\/\/[^\s:/@]*:)[^\s/]*(?=@)|([?&](?:ssl)?password=)[^\s&'"]+/gi;
/** As a shell, JSON or a program's dump of its environment prints it. */
const IN_A_VARIABLE = /(\bPGPASSWORD(?:=|['"]?: ?(?=['"])))(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\S+)/gi;

const SECRET_NAME = /(key|token|secret|passw(or)?d|passphrase|(^|_)(pass|pwd))s?($|[^a-z])/;
/** A shorter value, such as `true` or `4096`, would be masked all over ordinary output. */
const SHORTEST_SECRET = 12;
const PATH = /^(\/|~\/|\.\.?\/|[a-z]:\\)|^[\w.-]+(\/[\w.-]+)+\.[a-z]{2,5}$/i;
/** One base64 key in 64 begins with a slash. */
const RANDOM_BASE64 = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.{32}|.*[+=])[a-zA-Z\d+/]+=*$/;

/** Masks PostgreSQL passwords. Workers inherit the store's address, and their output goes into a shared ledger. */
export function withoutPasswords(text: string): string {
  return text.replace(IN_AN_ADDRESS, `$1$2${MASK}`).replace(IN_A_VARIABLE, `$1${MASK}`);
}

/** The secret values of an environment, as they may be printed: plain, inside JSON, or line by line. Longest first. */
export function secretsIn(env: Readonly<Record<string, string | undefined>>): string[] {
  const spellings = Object.entries(env).flatMap(([name, given = '']) => {
    const value = given.trim();
    const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();
    if (value.length < SHORTEST_SECRET || !SECRET_NAME.test(words) || isPath(value)) return [];
    return [value, JSON.stringify(value).slice(1, -1), ...value.split(/\s*\n\s*/)];
  });
  return [...new Set(spellings)]
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
}

function isPath(value: string): boolean {
  return PATH.test(value) && !RANDOM_BASE64.test(value);
}

export function masked(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** Also masks the beginning of a secret, if that is as long as a secret has to be. */
export function maskedEvenIfCut(text: string, secrets: readonly string[]): string {
  let rest = masked(text, secrets);
  for (const secret of secrets) {
    if (!rest.includes(secret.slice(0, SHORTEST_SECRET))) continue;
    for (let length = secret.length; length >= SHORTEST_SECRET; length--)
      rest = rest.replaceAll(secret.slice(0, length), MASK);
  }
  return rest;
}

/** Masks text that comes in pieces, where a cut may fall inside a secret. */
export class StreamMask {
  readonly #secrets: readonly string[];
  #held = '';

  constructor(secrets: readonly string[]) {
    this.#secrets = secrets;
  }

  /** Returns what is safe to pass on. An end that may be the start of a secret waits for the next piece. */
  push(piece: string): string {
    const text = masked(this.#held + piece, this.#secrets);
    const safeChars = Math.min(text.length, ...this.#secrets.map((secret) => whereStartOf(secret, text)));
    this.#held = text.slice(safeChars);
    return text.slice(0, safeChars);
  }

  end(): string {
    const rest = this.#held;
    this.#held = '';
    return rest;
  }
}

/** The earliest place from which the rest of the text is a beginning of the secret; else the text's length. */
function whereStartOf(secret: string, text: string): number {
  let at = Math.max(text.length - secret.length + 1, 0);
  while (at < text.length && !(text[at] === secret[0] && secret.startsWith(text.slice(at)))) at++;
  return at;
}
