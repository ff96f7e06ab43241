import { existsSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { causeOf } from '../../domain/errors.js';
import type { Address } from './address.js';
import { badAddress } from './settings.js';

/** `false` is no TLS. */
export type Transport = ConnectionOptions | false;

/**
 * What to try first, and what next if the server turns that down. These are libpq's meanings of `sslmode`.
 * `pg` has others, and reads no certificate that a variable names.
 */
export function transportsFor(address: Address): [first: Transport, fallback?: Transport] {
  const { sslmode, host, hostaddr = host } = address;
  if (sslmode === 'disable' || hostaddr.startsWith('/')) return [false];
  const tls = tlsOptions(address);
  if (sslmode === 'allow') return [false, tls];
  return sslmode === 'prefer' ? [tls, false] : [tls];
}

function tlsOptions(address: Address): ConnectionOptions {
  const { host } = address;
  return {
    // With `hostaddr`, it is still this name that the certificate must have.
    host,
    servername: isIP(host) ? undefined : host,
    minVersion: address.ssl_min_protocol_version,
    maxVersion: address.ssl_max_protocol_version,
    ...ownIdentity(address),
    ...trust(address),
  };
}

function ownIdentity({ sslcertmode, sslcert, sslkey, sslpassword }: Address): ConnectionOptions {
  if (sslcertmode === 'disable') return {};
  return {
    cert: readPem('sslcert', sslcert, 'postgresql.crt'),
    key: readPem('sslkey', sslkey, 'postgresql.key'),
    passphrase: sslpassword,
  };
}

function trust({ sslmode, sslrootcert, sslcrl }: Address): ConnectionOptions {
  // Node reads only the first list of a file, and a chain needs one from each authority.
  const lists = readPem('sslcrl', sslcrl, 'root.crl')?.toString();
  const crl = lists?.split(/(?=-----BEGIN X509 CRL)/).filter((part) => part.includes('-----BEGIN'));
  if (crl?.length === 0) throw badAddress('sslcrl must be a revocation list in PEM form');
  // Anyone can get a certificate from a public authority, so with those the name is always checked.
  if (sslrootcert === 'system') return { crl: sslcrl && crl, rejectUnauthorized: true };
  const ca = readPem('sslrootcert', sslrootcert, 'root.crt');
  if (sslmode === 'verify-full') return { ca, crl, rejectUnauthorized: true };
  if (sslmode === 'verify-ca' && !ca) throw badAddress('sslmode=verify-ca needs sslrootcert');
  return { ca, crl, rejectUnauthorized: ca !== undefined, checkServerIdentity: () => undefined };
}

function readPem(keyword: string, named: string | undefined, defaultName: string): Buffer | undefined {
  const file = named ?? join(homedir(), '.postgresql', defaultName);
  try {
    return named || existsSync(file) ? readFileSync(file) : undefined;
  } catch (error) {
    throw badAddress(`cannot read ${keyword} ${file}: ${causeOf(error)}`);
  }
}
