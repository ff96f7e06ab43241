import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { payload } from '../support/hooks.js';
import { machine, newLedger } from '../support/hosts.js';
import { withPostgres } from '../support/postgres.js';
import { faultyProxy } from '../support/postgres-proxy.js';
import { PASSWORD } from '../support/postgres-server.js';
import { parseJsonl, sandbox } from '../support/sandbox.js';

const OUTBOX = 'ledger/.local/outbox';
const SECRET = 'hunter2';

test.each([
  ['{"store":"mysql://u:hunter2@db"}', {}],
  ['{"store":["postgres://u:hunter2@db"]}', {}],
  ['{"store":"postgres://u:hunter2@d",x}', {}],
  ['{"store":["postgres://u:hunter2@d",]}', {}],
  ['{}', { WATCHER_STORE: 'u:hunter2@db' }],
  ['{}', { WATCHER_STORE: 'postgres://u:hunter2/x@db' }],
])('the config %s with %j is refused without its password', (config, env) => {
  const box = sandbox();
  box.write('watcher.config.json', config);
  const { code, stderr } = box.run(['status'], { env });
  expect([code, stderr]).toEqual([2, expect.not.stringMatching(/hunt|ter2/)]);
});

withPostgres('faults', (server) => {
  const logOf = (box: ReturnType<typeof machine>) => parseJsonl(box.run(['log', '--json']).stdout);

  test('with the server down, commands exit 4 and the hook says so in one line', async () => {
    const box = machine('a', newLedger(server).url);
    box.run(['record', 't1']);
    await server.stop();
    for (const command of ['status', 'record t2', 'wait t1', 'watch', 'log --follow', 'doctor']) {
      const { code, stdout, stderr } = box.run(command.split(' '));
      expect([command, code, stdout]).toEqual([command, 4, '']);
      expect(stderr).toMatch(/^[^\n@]*postgres:\/\/127.0.0.1[^\n@]*ECONNREFUSED[^\n@]*\n$/);
    }
    for (const event of ['SessionStart', 'Stop', 'SubagentStop', 'PostToolUse']) {
      const input = payload(`claude-${event}`, { cwd: box.root });
      const { code, stdout, stderr } = box.run(['hook', 'run', '--client', 'claude', '--wired'], { input });
      expect([event, code, stdout + stderr]).toEqual([
        event,
        0,
        expect.stringMatching(/^[^\n@]*cannot read the ledger[^\n@]*\n$/),
      ]);
    }
  });

  test('best-effort records wait on disk, and later commands deliver each once and in order', async () => {
    const box = machine('a', newLedger(server).url);
    await server.stop();
    for (const args of [['t1', '--title', 'first'], ['t2'], ['t1', '--title', 'second']]) {
      expect(box.json(['record', ...args, '--best-effort'])).toMatchObject({ kept: true, events: [] });
    }
    const backAt = new Date().toISOString();
    await server.start();
    Object.assign(box.env, { WATCHER_HOST: 'renamed' });
    await Promise.all([1, 2, 3, 4].map(() => box.start(['status']).closed));
    expect(readdirSync(box.path(OUTBOX))).toEqual([]);
    expect(logOf(box).map(({ task_id, title, host, at }) => [task_id, title, host, at < backAt])).toEqual([
      ['t1', 'first', 'a', true],
      ['t2', undefined, 'a', true],
      ['t1', 'second', undefined, true],
    ]);
  });

  test('a best-effort record whose commit got no answer is kept, and still counts once', async () => {
    const { url, via } = newLedger(server);
    const proxy = await faultyProxy(server.port);
    const box = machine('a', url);
    box.run(['record', 't0']);
    Object.assign(box.env, { WATCHER_STORE: via(proxy) });
    proxy.cutAt('commit\0', 'answer', { stayDown: true });
    const recording = box.start(['record', 't1', '--best-effort']);
    expect([await recording.closed, recording.output.stderr]).toEqual([
      0,
      expect.stringContaining('It is kept'),
    ]);
    Object.assign(box.env, { WATCHER_STORE: url });
    expect(logOf(box).map(({ task_id }) => task_id)).toEqual(['t0', 't1']);
    expect(readdirSync(box.path(OUTBOX))).toEqual([]);
  });

  test('a best-effort record does not wait for a server that never answers', async () => {
    const proxy = Object.assign(await faultyProxy(server.port), { silent: true });
    const box = machine('a', `${newLedger(server).via(proxy)}&connect_timeout=3600`);
    const recording = box.start(['record', 't1', '--best-effort']);
    expect([await recording.closed, recording.output.stderr]).toEqual([
      0,
      expect.stringContaining('It is kept'),
    ]);
  });

  test('a password that a worker prints does not reach the ledger', async () => {
    const box = machine('a', newLedger(server).url);
    Object.assign(box.env, { PGPASSWORD: PASSWORD });
    const leak = ['--', 'sh', '-c', 'env | grep -e ^PGPASS -e ^WATCHER_STORE >&2; exit 1'];
    box.run(['run', 't1', ...leak]);
    box.run(['step', '--task', 't1', ...leak]);
    box.run(['close', 't1', '--status', 'failure']);
    const told = box.run(['log', '--json']).stdout + box.run(['doctor', '--json']).stdout;
    expect(told.match(/PGPASSWORD=\*\*\*/g)).toHaveLength(2);
    expect(told).not.toContain(SECRET);
  });

  test('a check that holds the password is refused', () => {
    const { url } = newLedger(server);
    const { code, stderr } = machine('a', url).run(['record', 't1', '--check', `psql ${url}`]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('single quotes')]);
    expect(stderr).not.toContain(SECRET);
  });

  test('a kept record does not reopen a task that was recorded and closed meanwhile', async () => {
    const { url } = newLedger(server);
    const [a, b] = [machine('a', url), machine('b', url)];
    await server.stop();
    a.run(['record', 't1', '--host', 'b', '--best-effort']);
    await server.start();
    b.run(['record', 't1']);
    b.run(['close', 't1', '--status', 'merged']);
    expect(a.json(['status'])).toMatchObject({
      tasks: [],
      warnings: [expect.stringContaining('was dropped')],
    });
    expect(readdirSync(a.path(OUTBOX))).toEqual([]);
  });

  test('after a later release has migrated the schema, watch ends and a best-effort record is kept', async () => {
    const database = await server.newDatabase();
    const box = machine('a', server.url(database));
    const watching = await box.watch();
    await server.sql(database, 'insert into watcher.migrations values (1000)');
    expect(box.json(['record', 't1', '--best-effort'])).toMatchObject({ kept: true });
    expect(await watching.closed).toBe(4);
  });

  test('a database that cannot hold every text is refused at its first write', async () => {
    await server.sql('postgres', `create database latin encoding 'LATIN1' locale 'C' template template0`);
    expect(machine('a', server.url('latin')).run(['record', 't1'])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('encoding is LATIN1'),
    });
  });
});
