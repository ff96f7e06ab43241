// Which values are secrets, and how each may be spelled in a text.

export type Variable = readonly [name: string, value: string | undefined];

export interface Secret {
  /** The variable or flag that has it. */
  readonly name: string;
  readonly text: string;
}

const SECRET_PART =
  /^(\w*((?<!mon|don|tur|hoc|hot|joc)key|token|secret|passw(or)?d|passphrase)|(db|pg|ssh|smtp)?(pass|pwd?)|pat|cred(ential)?|webhook)s?$/;
/** `NPM_AUTH` is a secret, and `AUTH_DOMAIN` is not. */
const SECRET_LAST_PART = /^(auth|authorization|bearer|jwt|cookie|salt|dsn)$/;
const ABOUT_A_SECRET =
  /_(name|file|path|dir|type|prefix|header|algorithm|endpoint|helper)$|token_ur[il]$|(public|publishable|project|sort|partition|git_config)_key/;

/** A shorter value would be masked all over ordinary output, unless it mixes letters and digits. */
export const SURELY_LONG = 12;
export const SHORTEST = 8;
const COMMON_WORD =
  /^(|a|my|your|the|not|no|not?set|set|is|here|api|key|token|secret|pass(word)?|change|change(me|it|this)|me|in|for|only|replace|example|sample|dummy|fake|placeholder|default|test(ing)?|dev(elopment)?|local(host)?|staging|production|true|false|none|null|undefined|enabled|disabled|root|admin|user|guest|postgres(ql)?|mysql|redis|x+)$/;
/** It stands for a value, as in a script or a template. */
const REFERENCE = /^(\$([{(].*|[A-Z_][A-Z\d_]*(\/.*)?|[a-z_]+)|\{[^"]*\}|<[\w -]*>|%\w+%|`.*)$/;
const PATH = /^(\/|~\/|\.\.?\/|[a-z]:\\)|^[\w.-]+(\/[\w.-]+)+\.[a-z]{2,5}$/i;
/** One base64 key in 64 begins with a slash. */
const RANDOM_BASE64 = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.{32}|.*[+=])[a-zA-Z\d+/]+=*$/;

/** In a variable, where the address is all there is: a password may have a slash, and a token may stand alone. */
const LOGIN = /^[\w+.:-]+:\/\/[^\s:/@]*:(?!\d+[/?])(\S+)@|^https?:\/\/([^\s:/@]{20,})[:@]/i;
const PARAMETER = /(?:^|[?&;]\s*)([\w-]+)=([^&;\s]+)/g;
const SERVER = /^https?:\/\/[^/]*\/?/i;
const ASSIGNMENT = /^([\w.-]+)=(.*)$/s;
const ASSIGNMENT_IN_SCRIPT = /(?:^|[\s;&|(=])([A-Z][A-Z\d_]*)=(?:"([^"]*)"|'([^']*)'|([^\s;&|)'"]*))/g;

export function secretsIn(variables: Iterable<Variable>): Secret[] {
  return [...variables].flatMap(([name, value = '']) =>
    secretParts(name, value.trim())
      .flatMap(spellingsOf)
      .map((text) => ({ name, text })),
  );
}

/** What a command gives by `NAME=value`, also inside a script, or by a flag such as `--api-key`. */
export function variablesOf(command: readonly string[]): Variable[] {
  return command.flatMap((word, place): Variable[] => {
    const before = command[place - 1] ?? '';
    const inScript = [...word.matchAll(ASSIGNMENT_IN_SCRIPT)].map(
      ([, variable = '', double, single, bare]): Variable => [variable, double ?? single ?? bare],
    );
    if (/^-\w*c$/.test(before) && /\s/.test(word)) return inScript;
    // A bare `--key` names an entry more often than it opens anything.
    const isOfFlag = /^--(?!key$)[\w-]+$/.test(before) && !/^-|\s/.test(word);
    const [, name = 'an address', value = word] = ASSIGNMENT.exec(word) ?? [];
    return [[isOfFlag ? before : 'an address', word], [name, value], ...inScript];
  });
}

/** Such as `postgres` or `your-api-key-here`. */
export function isCommon(value: string): boolean {
  const words = value.toLowerCase().split(/[\s_.*-]+/);
  return REFERENCE.test(value) || words.every((word) => COMMON_WORD.test(word));
}

function secretParts(name: string, value: string): string[] {
  const isSecret = value.length >= SHORTEST && isSecretName(name);
  if (!isSecret && !/[@=]/.test(value)) return [];
  const [, password, token] = LOGIN.exec(value) ?? [];
  const parameters = /[?;]/.test(value) ? [...value.matchAll(PARAMETER)] : [];
  return [
    // Of a secret address, such as a webhook's, only the path is masked: its server's name is no secret.
    isSecret && !isPath(value) ? value.replace(SERVER, '') : '',
    ...[password, token].flatMap((part = '') => [part, decoded(part)]),
    ...parameters.map(([, key = '', part = '']) => (isSecretName(key) ? part : '')),
  ].filter(isWorthMasking);
}

function isSecretName(name: string): boolean {
  const parts =
    name
      .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  const isNamedSo = parts.some((part) => SECRET_PART.test(part)) || SECRET_LAST_PART.test(parts.at(-1) ?? '');
  return isNamedSo && !ABOUT_A_SECRET.test(parts.join('_'));
}

function isWorthMasking(value: string): boolean {
  if (value.length < SHORTEST) return false;
  const isMixed = /\d/.test(value) && /[^ -@]/.test(value);
  return (isMixed || value.length >= SURELY_LONG) && !isCommon(value);
}

function isPath(value: string): boolean {
  return PATH.test(value) && !RANDOM_BASE64.test(value);
}

function spellingsOf(value: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const plain = [value, ...value.split(/\s*\n\s*/), value.replace(/^(bearer|basic) +/i, '')];
  const escaped = [inJson(value), inJson(inJson(value)), encodeURIComponent(Buffer.from(value).toString())];
  // A stream is masked as Latin-1, which has one letter for each byte.
  const asBytes = [...plain, ...escaped].map((text) => Buffer.from(text).toString('latin1'));
  return [...new Set([...plain, ...escaped, ...asBytes])].filter(isWorthMasking);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
