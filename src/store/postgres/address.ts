import { userInfo } from 'node:os';
import { WatcherError } from '../../domain/errors.js';
import { orUndefined } from '../../system/debug.js';

/** libpq's keywords, each with the variable that stands in for it, and our own `ledger`. */
const VARIABLE_OF = {
  host: 'PGHOST',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  passfile: 'PGPASSFILE',
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslpassword: undefined,
  channel_binding: 'PGCHANNELBINDING',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  application_name: 'PGAPPNAME',
  options: 'PGOPTIONS',
  ledger: undefined,
} as const;

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'] as const;
const DEFAULT_TIMEOUT_SECONDS = 3;
const LEDGER_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,62}$/u;
/** Not `URL`, which refuses libpq's `user@/database`. An `@` after the host is a password cut in two. */
const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?(?:\[(?<ipv6>[\da-f:.]+)\]|(?<host>[^:/?@]*))(?::(?<port>\d*))?(?:\/(?<dbname>[^?@]*))?(?:\?(?<query>[^@]*))?$/i;

type Keyword = keyof typeof VARIABLE_OF;
type Settings = Partial<Record<Keyword, string>>;

/** How to connect to a server, and which of its ledgers to use. */
export interface Address extends Omit<Settings, 'port' | 'sslmode' | 'connect_timeout'> {
  /** A name, an IP address, or the folder of a Unix socket. */
  readonly host: string;
  readonly port: number;
  readonly dbname: string;
  readonly user: string;
  readonly sslmode: (typeof SSL_MODES)[number];
  /** How long the server may stay silent when it owes an answer. */
  readonly timeoutMs: number;
  readonly ledger: string;
}

/** Parses the URL as libpq does. No error quotes it: in a mistyped one, any part may be the password. */
export function parseAddress(url: string, env: NodeJS.ProcessEnv): Address {
  const given = { ...settingsInEnvironment(env), ...settingsInUrl(url) };
  const { host = 'localhost', port = '5432', user = userInfo().username, ledger = 'default' } = given;
  const sslmode = SSL_MODES.find((mode) => mode === (given.sslmode ?? 'prefer'));
  const seconds = Number(given.connect_timeout ?? 0);
  if (env.PGSERVICE && !given.host) throw badAddress('PGSERVICE is not supported; name the host');
  if (host.includes(',')) throw badAddress('it names several hosts; name one');
  if (!/^[1-9]\d*$/.test(port) || Number(port) > 65_535) throw badAddress('the port must be from 1 to 65535');
  if (!sslmode) throw badAddress(`sslmode must be one of ${SSL_MODES.join(', ')}`);
  if (!(seconds >= 0 && seconds <= 3600)) throw badAddress('connect_timeout must be up to 3600 seconds');
  if (!LEDGER_NAME.test(ledger)) throw badAddress("a ledger's name is 1 to 63 letters, digits and . _ -");
  return {
    ...given,
    host,
    port: Number(port),
    user,
    dbname: given.dbname ?? user,
    sslmode,
    timeoutMs: (seconds || DEFAULT_TIMEOUT_SECONDS) * 1000,
    ledger: ledger.normalize('NFC'),
  };
}

/** A URL without the user and the password. */
export function locationOf({ host, port, dbname, ledger }: Address): string {
  const server = host.includes(':') ? `[${host}]` : encodeURIComponent(host);
  return `postgres://${server}:${port}/${encodeURIComponent(dbname)}?ledger=${ledger}`;
}

export function badAddress(problem: string): WatcherError {
  return new WatcherError('bad_config', `the address of the PostgreSQL store cannot be used: ${problem}`);
}

function settingsInEnvironment(env: NodeJS.ProcessEnv): Settings {
  const pairs = Object.entries(VARIABLE_OF).map(([keyword, name]) => [keyword, name && env[name]]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

function settingsInUrl(url: string): Settings {
  const parts = URL_PARTS.exec(url)?.groups;
  if (!parts) {
    throw badAddress(
      'write it as postgres://user:password@host:port/database?ledger=name, with any @ / ? & % inside a part percent-encoded',
    );
  }
  const { query = '', ipv6, host = ipv6, ...named } = parts;
  const parameters = query.split('&').filter(Boolean).map(parameter);
  const pairs = [...Object.entries({ ...named, host }), ...parameters];
  return Object.fromEntries(pairs.flatMap(([keyword, value]) => (value ? [[keyword, decode(value)]] : [])));
}

/** A mistyped or empty `ledger` must not quietly mean the default one. */
function parameter(text: string): [string, string] {
  const [, keyword = '', value = ''] = /^(\w+)=(.+)$/.exec(text) ?? [];
  if (Object.hasOwn(VARIABLE_OF, keyword)) return [keyword, value];
  throw badAddress(
    `a parameter is unknown or empty; the known ones are ${Object.keys(VARIABLE_OF).join(', ')}`,
  );
}

function decode(part: string): string {
  const text = orUndefined(() => decodeURIComponent(part));
  if (text !== undefined && !part.includes('%00')) return text;
  throw badAddress('it has a % that does not encode a character; write a % itself as %25');
}
