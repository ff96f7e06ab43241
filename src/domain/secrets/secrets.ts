import { WatcherError } from '../errors.js';
import { isCommon, type Secret, SHORTEST, SURELY_LONG } from './values.js';

const MASK = '***';
const CUT_OFF = /^(|[…`'"])$/;
/** The group is the password. None takes in a quote or a backslash, so that JSON around it still parses. */
const PASSWORDS = [
  /:\/\/[^\s:/@"'\\]*:(?!\d+[?#,;])([^\s/"'\\]{3,512})(?=@)/dg,
  /[?&](?:ssl)?password=([^\s&"'\\]{3,512})/dgi,
  // As a shell, JSON or a program's dump of its environment prints it.
  /\bPGPASSWORD(?:=|\\?['"]?: ?)\\?(['"])(?![,}\]])((?:(?!\1)(?:[^\\\n]|\\[^"])){3,512})/dg,
  /\bPGPASSWORD=([^\s"'\\]{3,512})/dg,
];

/** Where a text has a secret. */
export interface Find {
  /** Undefined for a password that is known only by what stands around it. */
  readonly name?: string;
  readonly start: number;
  readonly end: number;
  /** Where the text that gives it away begins, such as `PGPASSWORD=`, if that is before `start`. */
  readonly from?: number;
}

export interface SecretsOptions {
  /** Finds secrets whose values this process does not have. */
  recognise?(text: string): Secret[];
  /** The names of the work, such as its folder. A value that is part of them is no secret, and masking it would break them. */
  names?(): string;
}

/** The secrets of one piece of work, and the one way to take them out of a text. */
export class Secrets {
  readonly known: readonly Secret[];
  readonly #options: SecretsOptions;

  constructor(known: readonly Secret[], options: SecretsOptions = {}) {
    this.known = known;
    this.#options = options;
  }

  /** Also knows those that are recognised in the text, so that a quote which is cut inside one is masked too. */
  quoting(text = ''): Secrets {
    return new Secrets(this.#knownIn(text), this.#options);
  }

  /** In the order of the text. They may overlap. */
  find(text: string): Find[] {
    if (text.length < SHORTEST) return [];
    return this.#knownIn(text)
      .filter((secret) => text.includes(secret.text.slice(0, SURELY_LONG)))
      .flatMap((secret) => placesOf(secret, text))
      .concat(passwordsIn(text))
      .filter(({ start, end }) => !this.#options.names?.().includes(text.slice(start, end)))
      .sort((a, b) => a.start - b.start);
  }

  mask(text: string): string {
    return masked(text, this.find(text));
  }

  /** Masks each text in plain data, at any depth. */
  maskAll<Data>(data: Data): Data {
    return mapTexts(data, (text) => this.mask(text));
  }

  /** For a file that may be JSON, in which an escape can hide a secret and a number can look like one. */
  maskFile(text: string): string {
    if (!text.includes('\\') && this.find(text).length === 0) return text;
    try {
      const data: unknown = JSON.parse(text);
      const safe = JSON.stringify(this.maskAll(data));
      return safe === JSON.stringify(data) ? text : safe;
    } catch {
      return this.mask(text);
    }
  }

  /** For ids, paths and commands, which would mean something else once masked. */
  assertNoneIn(fields: object, where = ''): void {
    mapTexts(fields, (text, [field]) => {
      const finds = this.find(text);
      if (finds.length === 0) return text;
      const name = finds.find((each) => each.name)?.name;
      const remedy =
        field === 'check'
          ? `have it read ${name && /^\w+$/.test(name) ? `$${name}` : 'a variable'} from the environment, and put the check in single quotes`
          : 'choose one without it';
      throw new WatcherError(
        'bad_input',
        `${where}${field}: it holds ${name ? `the secret of ${name}` : 'a password'}, and would be stored; ${remedy}`,
      );
    });
  }

  #knownIn(text: string): readonly Secret[] {
    return this.known.concat(this.#options.recognise?.(text) ?? []);
  }
}

/** Masks what can be told from the text alone: the password in an address, and `PGPASSWORD`. */
export function withoutPasswords(text: string): string {
  return new Secrets([]).mask(text);
}

export function masked(text: string, finds: readonly Find[]): string {
  let [result, done] = ['', 0];
  for (const { start, end } of finds) {
    if (start >= done) result += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** A copy of plain data, with each text changed. */
export function mapTexts<Data>(
  data: Data,
  change: (text: string, path: readonly string[]) => string,
  path: readonly string[] = [],
): Data {
  if (typeof data === 'string') return change(data, path) as Data;
  if (typeof data !== 'object' || data === null) return data;
  const inner = (value: unknown, key: string | number): unknown =>
    mapTexts(value, change, [...path, `${key}`]);
  if (Array.isArray(data)) return data.map(inner) as Data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, inner(value, key)])) as Data;
}

/** A long beginning counts too, where a quote was cut inside the secret. */
function placesOf({ name, text: secret }: Secret, text: string): Find[] {
  const beginning = secret.slice(0, SURELY_LONG);
  const finds: Find[] = [];
  for (let start = text.indexOf(beginning); start >= 0; start = text.indexOf(beginning, start + 1)) {
    let end = start + beginning.length;
    while (end < text.length && text[end] === secret[end - start]) end++;
    if (end - start === secret.length || CUT_OFF.test(text.charAt(end))) finds.push({ name, start, end });
  }
  return finds;
}

function passwordsIn(text: string): Find[] {
  if (!/:\/\/|password/i.test(text)) return [];
  return PASSWORDS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ index, indices }) => {
    const [start, end] = indices?.at(-1) ?? [0, 0];
    return isCommon(text.slice(start, end)) ? [] : { start, end, from: index };
  });
}
