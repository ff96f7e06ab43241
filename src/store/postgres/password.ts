import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Address } from './address.js';

const OPEN_TO_OTHERS = 0o077;
const FIELD = /((?:\\.|[^:\\])*)(?::|$)/g;

/** For a server that asks. `pg` would read the password file itself, but prints a deprecation when it does. */
export function passwordFor(address: Address): string {
  const file = address.passfile ?? join(homedir(), '.pgpass');
  const password = address.password ?? passwordInFile(file, address);
  if (password) return password;
  throw new Error(`the server asks for a password; give it in PGPASSWORD, in ${file} or in the address`);
}

function passwordInFile(file: string, { host, port, dbname, user }: Address): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (process.platform !== 'win32' && stats.mode & OPEN_TO_OTHERS) {
    throw new Error(`others can read the password file ${file}; run chmod 600 on it`);
  }
  const wanted = [host.startsWith('/') ? 'localhost' : host, String(port), dbname, user];
  const entry = readFileSync(file, 'utf8')
    .split(/\r?\n/)
    .map((line) => [...line.matchAll(FIELD)].map(([, field = '']) => field.replace(/\\(.)/g, '$1')))
    .find((fields) => wanted.every((value, index) => fields[index] === '*' || fields[index] === value));
  return entry?.[wanted.length];
}
