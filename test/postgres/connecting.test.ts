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

test.each([
  ['postgresql://u:p@ep-a-pooler.example.com/d?sslmode=require&channel_binding=require', { port: 5432 }],
  ['postgresql://u:p@db/d?sslmode=require&options=endpoint%3Dep-a', { options: 'endpoint=ep-a' }],
  ['postgres://postgres.ref:p@db:6543/postgres?sslmode=require&supa=base-pooler.x', { user: 'postgres.ref' }],
  ['postgres://u:p@db/d?ssl=true&pgbouncer=true&connection_limit=1&schema=public', { dbname: 'd' }],
  ['postgres://db/d?user=u@server&sslmode=require&gssencmode=disable&sslcert=', { user: 'u@server' }],
  [
    'postgres://u:a,b@db/d?requiressl=1&keepalives=1&keepalives_idle=30&client_encoding=utf8',
    { password: 'a,b' },
  ],
  ['postgres://db/d?sslmode=allow&channel_binding=require', {}],
  ['postgres://db/d?sslnegotiation=direct', {}],
])('%s is taken, and never goes without TLS', (url, expected) => {
  expect(parseAddress(url, {})).toMatchObject({ ...expected, sslmode: 'require' });
});

test('PGREQUIRESSL asks for TLS, and ssl=true weakens no stronger mode', () => {
  expect(parseAddress('postgres://db', { PGREQUIRESSL: '1' }).sslmode).toBe('require');
  expect(parseAddress('postgres://db?ssl=true', { PGSSLMODE: 'verify-full' }).sslmode).toBe('verify-full');
});

test.each([
  ['db/d?legder=x', {}, 'the parameter legder is not'],
  ['db/d?sslaccept=strict', {}, 'the parameter sslaccept is not'],
  ['db/d?password=a&b=c', {}, 'parameter number 2 is not'],
  ['db/d?sslmode=', {}, 'sslmode is empty'],
  ['db/d?gssencmode=require', {}, 'gssencmode is supported only as disable, prefer'],
  ['db/d?channel_binding=required', {}, 'channel_binding is supported only as'],
  ['db/d?require_auth=md5,!none', {}, 'require_auth must list'],
  ['db/d?sslmode=disable', { PGCHANNELBINDING: 'require' }, 'channel_binding=require needs TLS'],
  ['db/d?sslmode=disable&sslrootcert=system', {}, 'sslrootcert=system needs TLS'],
  ['db/d', { PGGSSENCMODE: 'require' }, 'PGGSSENCMODE'],
  ['db/d', { PGSERVICE: 'prod' }, 'PGSERVICE is not supported'],
  ['db/d', { PGSSLCRLDIR: '/lists' }, 'PGSSLCRLDIR is not supported'],
  ['db/d', { PGSSLCERTMODE: 'require' }, 'PGSSLCERTMODE'],
  ['/d', { PGREQUIREPEER: 'postgres' }, 'PGREQUIREPEER is not supported'],
  ['u:p@a:5432,b:5432/d', {}, 'several hosts'],
])('the refusal of postgres://%s with %j names its cause', (rest, env, cause) => {
  expect(() => parseAddress(`postgres://${rest}`, env)).toThrow(cause);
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
  'postgres://db/d?password=a&secret=b',
  'postgres://u:12?secret=b@db/d',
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
      [`${server.url('postgres')}?channel_binding=require`, 'does not support SSL'],
      [`${server.url('postgres')}?channel_binding=require&host=${server.folder}`, 'no channel binding'],
      [`${server.url('postgres')}?target_session_attrs=standby`, 'is not standby'],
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
      ['127.0.0.1', 'require_auth=scram-sha-256&target_session_attrs=read-write', undefined],
      ['127.0.0.1', 'require_auth=!password,!none&ssl_max_protocol_version=TLSv1.2', undefined],
      ['localhost', 'sslmode=verify-full&hostaddr=127.0.0.1', 'server.crt'],
      ['127.0.0.1', 'sslmode=verify-ca', 'server.crt'],
      ['localhost', 'sslmode=verify-full', 'server.crt'],
    ])('lets in %s?%s with the authority %s', async (host, query, root) => {
      expect(await read(url(host, query), { PGSSLROOTCERT: root && file(root) })).toMatchObject(EMPTY);
    });

    test.each([
      ['127.0.0.1', 'sslmode=disable', undefined, /pg_hba.conf/],
      ['127.0.0.1', 'sslmode=verify-full', 'server.crt', /does not match/],
      ['other.invalid', 'sslmode=verify-full&hostaddr=127.0.0.1', 'server.crt', /does not match/],
      ['localhost', 'require_auth=md5', undefined, /method is scram-sha-256/],
      ['localhost', 'sslmode=require&ssl_min_protocol_version=TLSv1.3', undefined, /protocol version/],
      ['localhost', 'sslmode=verify-full', undefined, /self.signed/],
      ['localhost', 'sslrootcert=system', undefined, /self.signed/],
      ['localhost', 'sslmode=require', 'client.crt', /self.signed/],
      ['localhost', 'sslmode=verify-ca', undefined, /needs sslrootcert/],
      ['localhost', 'sslmode=verify-ca', 'absent.crt', /cannot read sslrootcert/],
    ])('fails for %s?%s with the authority %s', async (host, query, root, cause) => {
      await expect(read(url(host, query), { PGSSLROOTCERT: root && file(root) })).rejects.toThrow(cause);
    });

    test.each([
      ['trusted', 'channel_binding=require', 'no channel binding'],
      ['trusted', 'require_auth=scram-sha-256', 'method is none'],
      ['in_clear', 'channel_binding=require', 'no channel binding'],
      ['in_clear', 'require_auth=!password', 'method is password'],
    ])('a database that lets users in %s is left when the address has %s', async (name, query, cause) => {
      await server.sql('postgres', `create database ${name}`).catch(() => {});
      expect(await read(server.url(name))).toMatchObject(EMPTY);
      // The server logs a wrong password, so its log tells whether one was sent.
      await expect(read(`${server.url(name)}?password=wrong&${query}`)).rejects.toThrow(cause);
      expect(await read(server.url(name))).toMatchObject(EMPTY);
      expect(readFileSync(file('log'), 'utf8')).not.toContain('password authentication failed');
    });

    test('is left once its certificate is on the revocation list', async () => {
      const config = server.write(
        'ca.conf',
        `[ca]\ndefault_ca=own\n[own]\ndatabase=${server.write('index', '')}\n`,
      );
      const signer = [
        '-config',
        config,
        '-cert',
        file('server.crt'),
        '-keyfile',
        file('server.key'),
        '-md',
        'sha256',
      ];
      const authority = (...args: string[]) =>
        execFileSync('openssl', ['ca', ...signer, ...args], { stdio: 'pipe' });
      const env = { PGSSLROOTCERT: file('server.crt'), PGSSLCRL: file('list.crl') };
      const withNewList = () => {
        authority('-gencrl', '-crldays', '1', '-out', env.PGSSLCRL);
        return read(url('localhost', 'sslmode=verify-full'), env);
      };
      expect(await withNewList()).toMatchObject(EMPTY);
      authority('-revoke', file('server.crt'));
      await expect(withNewList()).rejects.toThrow('revoked');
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
      'hostssl trusted all 127.0.0.1/32 trust',
      'hostssl in_clear all 127.0.0.1/32 password',
      'hostssl all all 127.0.0.1/32 scram-sha-256',
    ];
    return {
      ssl: 'on',
      ssl_max_protocol_version: 'TLSv1.2',
      ssl_key_file: key,
      ssl_cert_file: crt,
      ssl_ca_file: certify(server, 'client', USER).crt,
      hba_file: server.write('hba.conf', rules.join('\n')),
    };
  },
);
