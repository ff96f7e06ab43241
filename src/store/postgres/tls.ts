import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { causeOf } from '../../domain/errors.js';
import { type Address, badAddress } from './address.js';

/** `false` is no TLS. */
export type Transport = ConnectionOptions | false;

/**
 * What to try first, and what next if the server turns that down. These are libpq's meanings of `sslmode`.
 * `pg` has others, and reads no certificate that a variable names.
 */
export function transportsFor(address: Address): [first: Transport, fallback?: Transport] {
  const { sslmode, host } = address;
  if (sslmode === 'disable' || host.startsWith('/')) return [false];
  const tls = tlsOptions(address);
  if (sslmode === 'allow') return [false, tls];
  return sslmode === 'prefer' && address.sslrootcert !== 'system' ? [tls, false] : [tls];
}

function tlsOptions({ sslmode, sslrootcert, sslcert, sslkey, sslpassword }: Address): ConnectionOptions {
  const identity = {
    cert: readPem('sslcert', sslcert, 'postgresql.crt'),
    key: readPem('sslkey', sslkey, 'postgresql.key'),
    passphrase: sslpassword,
  };
  // Anyone can get a certificate from a public authority, so with those the name is always checked.
  if (sslrootcert === 'system') return { ...identity, rejectUnauthorized: true };
  const ca = readPem('sslrootcert', sslrootcert, 'root.crt');
  if (sslmode === 'verify-full') return { ...identity, ca, rejectUnauthorized: true };
  if (sslmode === 'verify-ca' && !ca) throw badAddress('sslmode=verify-ca needs sslrootcert');
  return { ...identity, ca, rejectUnauthorized: ca !== undefined, checkServerIdentity: () => undefined };
}

function readPem(keyword: string, named: string | undefined, defaultName: string): Buffer | undefined {
  const file = named ?? join(homedir(), '.postgresql', defaultName);
  try {
    return named || existsSync(file) ? readFileSync(file) : undefined;
  } catch (error) {
    throw badAddress(`cannot read ${keyword} ${file}: ${causeOf(error)}`);
  }
}
