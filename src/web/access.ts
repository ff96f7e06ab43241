import { isIP } from 'node:net';
import { hostname } from 'node:os';

/** Where the dashboard listens, and whom it answers. */
export interface Access {
  readonly host: string;
  readonly port: number;
  readonly token: string | undefined;
  /** Further names under which it is reached. */
  readonly names: readonly string[];
}

const HIGHEST_PORT = 65_535;
const SOUND_TOKEN_CHARS = 16;
/** What a Bearer header can carry. */
const TOKEN = /^[\w.~+/-]+=*$/;
const MAKE_A_TOKEN = 'such as the output of `openssl rand -hex 16`';

/** Why the server must not start like this. */
export function refusalOf({ host, port, token, names }: Access): string | undefined {
  const badName = [host, ...names].find((name) => asInUrl(name) === undefined);
  if (badName !== undefined)
    return `${JSON.stringify(badName)} is not an address or a host name; give one with no scheme or port, such as 127.0.0.1`;
  if (port > HIGHEST_PORT) return `--port: ${port} is not a port; give one from 0 to ${HIGHEST_PORT}`;
  if (token?.trim() === '') return `the token is empty; give one ${MAKE_A_TOKEN}`;
  if (token !== undefined && !TOKEN.test(token))
    return `the token may hold only letters, digits and . _ ~ + / -; give one ${MAKE_A_TOKEN}`;
  const exposed = [host, ...names].find((name) => !isLoopback(asInUrl(name)));
  return exposed !== undefined && token === undefined
    ? `others can reach ${exposed}, so it needs a token: set WATCHER_TOKEN or --token to a secret, ${MAKE_A_TOKEN}`
    : undefined;
}

export function warningsOf({ token }: Access): string[] {
  return token !== undefined && token.length < SOUND_TOKEN_CHARS
    ? [`a token of under ${SOUND_TOKEN_CHARS} characters can be guessed; take one ${MAKE_A_TOKEN}`]
    : [];
}

/**
 * Any site can point a name of its own at this machine, and a browser would then let it read the answers. It cannot
 * do that with a bare address, or with a name that we were given. The port is not compared, since tunnels change it.
 */
export function isOwnName(name: string, { host, names }: Access): boolean {
  if (isLoopback(name) || [host, ...names].some((own) => asInUrl(own) === name)) return true;
  return !isLoopback(asInUrl(host)) && (isIP(withoutBrackets(name)) !== 0 || name === asInUrl(hostname()));
}

export function urlOf(host: string, port: number): string {
  const name = asInUrl(host) ?? host;
  return `http://${['0.0.0.0', '[::]'].includes(name) ? 'localhost' : name}:${port}/`;
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}

function isLoopback(name: string | undefined): boolean {
  return name === 'localhost' || name === '[::1]' || (name?.startsWith('127.') === true && isIP(name) === 4);
}

/** In the one spelling that a URL gives it. */
function asInUrl(host: string): string | undefined {
  const address = withoutBrackets(host);
  const isIpv6 = isIP(address) === 6;
  if (!isIpv6 && /[:/@?#\\]/.test(host)) return undefined;
  const url = `http://${isIpv6 ? `[${address}]` : host}`;
  return URL.canParse(url) ? new URL(url).hostname : undefined;
}
