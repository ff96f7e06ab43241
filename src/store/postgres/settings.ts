import { WatcherError } from '../../domain/errors.js';
import { orUndefined } from '../../system/debug.js';
import { PARAMETERS, type Settings } from './parameters.js';

/**
 * Not `URL`, which refuses libpq's `user@/database`.
 * A database's name may have no `@`: that is the rest of a password with an unencoded `/`.
 */
const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?(?:\[(?<ipv6>[\da-f:.]+)\]|(?<host>[^:/?@]*))(?::(?<port>\d*))?(?:\/(?<dbname>[^?@]*))?(?:\?(?<query>.*))?$/is;
const HOST_LIST = /^[^/]*\/\/(?:[^/?]*@)?[^/?@]*,[^/?@]*(?:[/?]|$)/;
const ENCODING_RULE = 'any @ / ? & % inside a part percent-encoded';

export const SEVERAL_HOSTS = 'it names several hosts; name one';

/** What the URL says, and else the variables. No error quotes a value: in a mistyped URL it may be the password. */
export function readSettings(url: string, env: NodeJS.ProcessEnv): Settings {
  const inUrl = settingsInUrl(url);
  const settings: Record<string, string> = {};
  for (const [keyword, { variable, only }] of PARAMETERS) {
    const value = inUrl.get(keyword) ?? (variable && env[variable]);
    if (!value) continue;
    const name = inUrl.has(keyword) ? keyword : variable;
    if (only?.length === 0) throw badAddress(`${name} is not supported; do without it`);
    if (only && !only.includes(value)) throw badAddress(`${name} is supported only as ${only.join(', ')}`);
    settings[keyword] = value;
  }
  return settings;
}

export function badAddress(problem: string): WatcherError {
  return new WatcherError('bad_config', `the address of the PostgreSQL store cannot be used: ${problem}`);
}

function settingsInUrl(url: string): Map<string, string> {
  if (HOST_LIST.test(url)) throw badAddress(SEVERAL_HOSTS);
  const parts = URL_PARTS.exec(url)?.groups;
  if (!parts)
    throw badAddress(
      `write it as postgres://user:password@host:port/database?ledger=name, with ${ENCODING_RULE}`,
    );
  const { query = '', ipv6, host = ipv6, ...named } = parts;
  const pairs = [...Object.entries({ ...named, host }), ...parametersIn(query)];
  return new Map(pairs.flatMap(([keyword, value]) => (value ? [[keyword, decode(value)] as const] : [])));
}

function parametersIn(query: string): [keyword: string, value: string][] {
  const texts = query.split('&').filter(Boolean);
  return texts.map((text, index) => {
    const [, keyword = '', value = ''] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
    const parameter = PARAMETERS.get(keyword);
    if (!parameter) {
      const mayBePassword = query.includes('@') || /password=/.test(texts.slice(0, index).join());
      throw badAddress(
        keyword && !mayBePassword
          ? `the parameter ${keyword} is not supported; correct it or leave it out`
          : `its parameter number ${index + 1} is not supported; leave it out, or write the address with ${ENCODING_RULE}`,
      );
    }
    // An unset shell variable must not quietly mean the default ledger, or the default protection.
    if (value === '' && (parameter.only || keyword === 'ledger' || keyword === 'require_auth'))
      throw badAddress(`${keyword} is empty; give it a value or leave it out`);
    return [keyword, value];
  });
}

function decode(part: string): string {
  const text = orUndefined(() => decodeURIComponent(part));
  if (text !== undefined && !part.includes('%00')) return text;
  throw badAddress('it has a % that does not encode a character; write a % itself as %25');
}
