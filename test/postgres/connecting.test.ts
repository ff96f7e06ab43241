import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { locationOf, parseAddress } from '../../src/store/postgres/address.js';
import { openStore, withPostgres } from '../support/postgres.js';
import { PASSWORD, type ThrowawayServer, USER } from '../support/postgres-server.js';
import { temporaryFolder } from '../support/sandbox.js';

test.each([
  [
    'postgres://u:p%40ss@db:6000/d?ledger=팀',
    { user: 'u', password: 'p@ss', host: 'db', port: 6000, ledger: '팀' },
  ],
  ['postgresql://u:a@b#c@[::1]/d', { password: 'a@b#c', host: '::1', dbname: 'd', ledger: 'default' }],
  ['postgres://u@/d?host=/run/pg&password=a+b', { user: 'u', host: '/run/pg', password: 'a+b' }],
  ['postgres://', { host: 'env-host', user: 'env-user', dbname: 'env-user', sslmode: 'require' }],
  ['postgres://db?sslmode=disable&connect_timeout=9', { host: 'db', sslmode: 'disable', timeoutMs: 9000 }],
])('%s is read as libpq would, before the variables', (url, expected) => {
  const env = { PGHOST: 'env-host', PGUSER: 'env-user', PGSSLMODE: 'require' };
  expect(parseAddress(url, env)).toMatchObject(expected);
});

test('a location has no user and no password', () => {
  const address = parseAddress('postgres://u:secret@db/d?sslpassword=secret&ledger=x', {});
  expect(locationOf(address)).toBe('postgres://db:5432/d?ledger=x');
});

test.each([
  'postgres://u:12/secret@db/d',
  'postgres://u:12?secret@db/d',
  'postgres://u:secret',
  'postgres://u:secret%@db/d',
  'postgres://u:secret%00@db/d',
  'postgres://db/d?password=a&secret',
  'postgres://u:secret@db:99999/d',
  'postgres://u:secret@a,b/d',
  'postgres://u:secret@db/d?ledger=',
  'postgres://u:secret@db/d?legder=x',
  "postgres://u:secret@db/d?ledger=x';",
  'postgres://u:secret@db/d?sslmode=secret',
  'postgres://u:secret@db/d?connect_timeout=soon',
])('%s is refused without being quoted', (url) => {
  expect(() => parseAddress(url, {})).toThrow(
    expect.objectContaining({ code: 'bad_config', message: expect.not.stringContaining('secret') }),
  );
});

const read = (url: string, env = {}) => openStore(url, env).cursor().read();
const EMPTY = { events: [], atEnd: true };

withPostgres('a server without TLS', (server) => {
  const variables = () => ({
    PGHOST: '127.0.0.1',
    PGPORT: `${server.port}`,
    PGUSER: USER,
    PGDATABASE: 'postgres',
  });

  test('is reached through the variables alone, by TCP or by its socket', async () => {
    for (const PGHOST of ['127.0.0.1', server.folder]) {
      expect(await read('postgres://', { ...variables(), PGHOST, PGPASSWORD: PASSWORD })).toMatchObject(
        EMPTY,
      );
    }
  });

  test('takes a password from the password file, if that is private', async () => {
    const env = { ...variables(), PGPASSFILE: join(temporaryFolder(), 'pgpass') };
    await expect(read('postgres://', env)).rejects.toThrow('the server asks for a password');
    writeFileSync(
      env.PGPASSFILE,
      `# ours\nother:*:*:*:no\n127.0.0.1:*:postgres:${USER}:\\${PASSWORD}\r\n*:*:*:*:later\n`,
    );
    chmodSync(env.PGPASSFILE, 0o644);
    await expect(read('postgres://', env)).rejects.toThrow('chmod 600');
    chmodSync(env.PGPASSFILE, 0o600);
    expect(await read('postgres://', env)).toMatchObject(EMPTY);
  });

  test('names what it refuses, and never the password', async () => {
    for (const [url, cause] of [
      [server.url('postgres', { user: 'nobody' }), 'check the user and the password'],
      [server.url('absent'), 'does not exist; create it'],
      [`${server.url('postgres')}?sslmode=require`, 'does not support SSL'],
    ]) {
      const error = await read(url).catch((error) => error);
      expect(error).toMatchObject({ code: 'store_unavailable', message: expect.stringContaining(cause) });
      expect(inspect(error, { showHidden: true, depth: 9 })).not.toContain('hunter2');
    }
  });
});

/** Self-signed, so each is its own authority. */
function certify(server: ThrowawayServer, name: string, commonName: string) {
  const [key, crt] = [server.write(`${name}.key`, ''), server.write(`${name}.crt`, '')];
  const kind = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes'];
  execFileSync(
    'openssl',
    ['req', '-x509', ...kind, '-subj', `/CN=${commonName}`, '-keyout', key, '-out', crt],
    {
      stdio: 'pipe',
    },
  );
  return { key: server.write(`${name}.key`, readFileSync(key)), crt };
}

withPostgres(
  'a server that demands TLS',
  (server) => {
    const file = (name: string) => join(server.folder, name);
    const url = (host: string, query: string) =>
      `${server.url('template1').replace('127.0.0.1', host)}?${query}`;

    test.each([
      ['127.0.0.1', '', undefined],
      ['127.0.0.1', 'sslmode=allow', undefined],
      ['127.0.0.1', 'sslmode=require&channel_binding=require', undefined],
      ['127.0.0.1', 'sslmode=verify-ca', 'server.crt'],
      ['localhost', 'sslmode=verify-full', 'server.crt'],
    ])('lets in %s?%s with the authority %s', async (host, query, root) => {
      expect(await read(url(host, query), { PGSSLROOTCERT: root && file(root) })).toMatchObject(EMPTY);
    });

    test.each([
      ['127.0.0.1', 'sslmode=disable', undefined, /pg_hba.conf/],
      ['127.0.0.1', 'sslmode=verify-full', 'server.crt', /does not match/],
      ['localhost', 'sslmode=verify-full', undefined, /self.signed/],
      ['localhost', 'sslrootcert=system', undefined, /self.signed/],
      ['localhost', 'sslmode=require', 'client.crt', /self.signed/],
      ['localhost', 'sslmode=verify-ca', undefined, /needs sslrootcert/],
      ['localhost', 'sslmode=verify-ca', 'absent.crt', /cannot read sslrootcert/],
    ])('fails for %s?%s with the authority %s', async (host, query, root, cause) => {
      await expect(read(url(host, query), { PGSSLROOTCERT: root && file(root) })).rejects.toThrow(cause);
    });

    test("takes a client's certificate in place of a password", async () => {
      await server.sql('postgres', 'create database certified');
      const address = `postgres://${USER}@127.0.0.1:${server.port}/certified`;
      await expect(read(address)).rejects.toThrow('requires a valid client certificate');
      const env = { PGSSLCERT: file('client.crt'), PGSSLKEY: file('client.key') };
      expect(await read(address, env)).toMatchObject(EMPTY);
    });
  },
  (server) => {
    const { key, crt } = certify(server, 'server', 'localhost');
    const rules = [
      'host postgres all 127.0.0.1/32 scram-sha-256',
      'hostssl certified all 127.0.0.1/32 cert',
      'hostssl all all 127.0.0.1/32 scram-sha-256',
    ];
    return {
      ssl: 'on',
      ssl_key_file: key,
      ssl_cert_file: crt,
      ssl_ca_file: certify(server, 'client', USER).crt,
      hba_file: server.write('hba.conf', rules.join('\n')),
    };
  },
);
