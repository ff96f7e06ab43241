import type { EventEmitter } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
// @ts-expect-error It has no types. Its main entry takes the file's name only from the environment.
import { getPassword } from 'pgpass/lib/helper.js';
import type { Address } from './address.js';
import { Unfit } from './failure.js';

const OPEN_TO_OTHERS = 0o077;
const BOUND_SCRAM = 'SCRAM-SHA-256-PLUS';

/**
 * Holds the server to `require_auth` and `channel_binding=require`, which `pg` does not. Call it before connecting:
 * these listeners then come before those of `pg`, and `refuse` can hang up before a password is sent.
 */
export function guardLogin(
  messages: EventEmitter,
  { loginMethods, channel_binding }: Address,
  isEncrypted: boolean,
  refuse: (error: Unfit) => void,
): void {
  const check = (method: string, isBound = false): void => {
    if (!loginMethods.includes(method))
      refuse(new Unfit(`the server's login method is ${method}, which require_auth rules out`));
    else if (channel_binding === 'require' && !isBound)
      refuse(new Unfit('the server offers no channel binding, and channel_binding is require'));
  };
  // SCRAM counts only at its end, where the server proves that it knows the password too.
  let hasLoggedIn = false;
  const onPassword = (method: string) => (): void => {
    check(method);
    hasLoggedIn = true;
  };
  const onAdmitted = (): void => {
    if (!hasLoggedIn) check('none');
  };
  messages
    .on('authenticationCleartextPassword', onPassword('password'))
    .on('authenticationMD5Password', onPassword('md5'))
    .on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) =>
      check('scram-sha-256', isEncrypted && mechanisms.includes(BOUND_SCRAM)),
    )
    .on('authenticationSASLFinal', () => (hasLoggedIn = true))
    .once('readyForQuery', onAdmitted);
}

/** Called if the server asks for one. `pg` would read the password file itself, but prints a deprecation then. */
export async function passwordFor(address: Address): Promise<string> {
  const file = address.passfile ?? join(homedir(), '.pgpass');
  const password = address.password ?? (await passwordInFile(file, address));
  if (password) return password;
  throw new Error(`the server asks for a password; give it in PGPASSWORD, in ${file} or in the address`);
}

async function passwordInFile(
  file: string,
  { host, port, dbname, user }: Address,
): Promise<string | undefined> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (process.platform !== 'win32' && stats.mode & OPEN_TO_OTHERS)
    throw new Error(`others can read the password file ${file}; run chmod 600 on it`);
  const wanted = { host: host.startsWith('/') ? 'localhost' : host, port, database: dbname, user };
  // libpq lets a backslash escape any letter, and pgpass only a colon or a backslash.
  const text = readFileSync(file, 'utf8').replace(/(\\[:\\])|\\/g, '$1');
  return new Promise((resolve) => getPassword(wanted, Readable.from([text]), resolve));
}
