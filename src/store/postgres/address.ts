import { isIP } from 'node:net';
import { userInfo } from 'node:os';
import { type Settings, SSL_MODES } from './parameters.js';
import { badAddress, readSettings, SEVERAL_HOSTS } from './settings.js';

const DEFAULT_TIMEOUT_SECONDS = 3;
const LEDGER_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,62}$/u;
const LOGIN_METHODS = ['none', 'password', 'md5', 'scram-sha-256', 'gss', 'sspi', 'oauth'];

type SslMode = (typeof SSL_MODES)[number];

/** How to connect to a server, and which of its ledgers to use. */
export interface Address extends Omit<Settings, 'port' | 'connect_timeout'> {
  /** A name, an IP address, or the folder of a Unix socket. */
  readonly host: string;
  readonly port: number;
  readonly dbname: string;
  readonly user: string;
  readonly sslmode: SslMode;
  /** The ways of logging in that `require_auth` leaves to the server. */
  readonly loginMethods: readonly string[];
  /** How long the server may stay silent when it owes an answer. */
  readonly timeoutMs: number;
  readonly ledger: string;
}

/** Reads the URL and the variables as libpq does. */
export function parseAddress(url: string, env: NodeJS.ProcessEnv): Address {
  const given = readSettings(url, env);
  const { hostaddr, host = hostaddr ?? 'localhost', port = '5432' } = given;
  const { user = userInfo().username, ledger = 'default' } = given;
  const seconds = Number(given.connect_timeout ?? 0);
  if (host.includes(',')) throw badAddress(SEVERAL_HOSTS);
  if (hostaddr && !isIP(hostaddr)) throw badAddress('hostaddr must be one IP address');
  if (!/^[1-9]\d*$/.test(port) || Number(port) > 65_535) throw badAddress('the port must be from 1 to 65535');
  if (!(seconds >= 0 && seconds <= 3600)) throw badAddress('connect_timeout must be up to 3600 seconds');
  if (!LEDGER_NAME.test(ledger)) throw badAddress("a ledger's name is 1 to 63 letters, digits and . _ -");
  return {
    ...given,
    host,
    port: Number(port),
    user,
    dbname: given.dbname ?? user,
    sslmode: sslModeOf(given),
    loginMethods: loginMethodsOf(given),
    timeoutMs: (seconds || DEFAULT_TIMEOUT_SECONDS) * 1000,
    ledger: ledger.normalize('NFC'),
  };
}

/** A URL without the user and the password. */
export function locationOf({ host, port, dbname, ledger }: Address): string {
  const server = host.includes(':') ? `[${host}]` : encodeURIComponent(host);
  return `postgres://${server}:${port}/${encodeURIComponent(dbname)}?ledger=${ledger}`;
}

/** Other parameters ask for TLS too, and a mode that could go without it gives way to them. */
function sslModeOf(given: Settings): SslMode {
  const { sslmode = 'prefer' } = given;
  const demand = [
    given.ssl && 'ssl=true',
    given.requiressl === '1' && 'requiressl=1',
    given.channel_binding === 'require' && 'channel_binding=require',
    given.sslnegotiation === 'direct' && 'sslnegotiation=direct',
    given.sslrootcert === 'system' && 'sslrootcert=system',
  ].find(Boolean);
  if (!demand || SSL_MODES.indexOf(sslmode) >= SSL_MODES.indexOf('require')) return sslmode;
  if (sslmode === 'disable') throw badAddress(`${demand} needs TLS, which sslmode=disable forbids; drop one`);
  return 'require';
}

/** `require_auth` lists either the methods that are allowed or, each after a `!`, those that are not. */
function loginMethodsOf({ require_auth }: Settings): readonly string[] {
  if (require_auth === undefined) return LOGIN_METHODS;
  const listed = require_auth.split(',');
  const prefix = require_auth.startsWith('!') ? '!' : '';
  const named = LOGIN_METHODS.filter((method) => listed.includes(prefix + method));
  if (named.length !== listed.length)
    throw badAddress(`require_auth must list some of ${LOGIN_METHODS.join(', ')}, all or none after a !`);
  return prefix ? LOGIN_METHODS.filter((method) => !named.includes(method)) : named;
}
