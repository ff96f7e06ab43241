import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isOwnName, refusalOf } from '../../src/web/access.js';
import { dashboard } from '../support/dashboard.js';
import { LEDGER, sandbox } from '../support/sandbox.js';

const TOKEN = 'a-token-for+the/tests';

test('/api/status gives what `status --json` prints', async () => {
  const box = await dashboard();
  await box.watcher.record({ task_id: '보고서#1', agent: 'claude' });
  for (const task_id of ['t2', 't3']) await box.watcher.record({ task_id, agent: 'codex' });
  await box.watcher.close('t3', { status: 'cancelled' });
  box.marker('t2.done');
  for (const [query, flags] of [
    ['', []],
    ['?all&agent=codex', ['--all', '--agent', 'codex']],
    ['?state=pending&limit=1', ['--state', 'pending', '--limit', '1']],
    [`?id=${encodeURIComponent('보고서#1')}`, ['보고서#1']],
  ]) {
    expect(`${(await box.get(`/api/status${query}`)).body}\n`).toBe(
      box.run(['status', ...flags, '--json']).stdout,
    );
  }
});

test('an error has the code that the command line gives, and a lost ledger is not an empty one', async () => {
  const box = await dashboard();
  const failure = async (path: string) => {
    const { status, body } = await box.get(path);
    return `${status} ${JSON.parse(body).error.code}`;
  };
  expect(await failure('/api/status?id=t9')).toBe('404 unknown_task');
  expect(await failure('/api/status?limit=many')).toBe('400 bad_input');
  expect(await failure('/api/status?colour=red')).toBe('400 bad_input');
  box.write(`${LEDGER}/in a folder`);
  for (const path of ['/api/status', '/metrics', '/data/overview'])
    expect(await failure(path)).toBe('503 store_unavailable');
});

test('it writes no event and runs no check', async () => {
  const box = await dashboard();
  await box.watcher.record({ task_id: 't1', check: 'touch checked' });
  box.marker('t1.result.json', '{}');
  const before = box.read(LEDGER);
  for (const path of ['/', '/metrics', '/data/overview', '/data/activity', '/data/tasks/t1'])
    expect((await box.get(path)).status, path).toBe(200);
  for (const method of ['POST', 'PUT', 'DELETE'])
    expect((await box.get('/api/status', {}, method)).status).toBe(405);
  expect([box.read(LEDGER), existsSync(box.path('checked'))]).toEqual([before, false]);
});

test('it answers to its own names alone, under a content security policy, and serves no file', async () => {
  const box = await dashboard();
  await box.watcher.record({ task_id: 't1' });
  expect(box.url).toBe(`http://127.0.0.1:${box.port}/`);
  for (const [host, status] of [
    [`localhost:${box.port}`, 200],
    ['[::1]:8000', 200],
    [`other.example:${box.port}`, 403],
    ['127.0.0.1.other.example', 403],
    ['localhost.other.example', 403],
  ])
    expect((await box.get('/api/status', { host })).status, host).toBe(status);

  for (const path of [`/${LEDGER}`, '/package.json', '/../package.json', '/web.js'])
    expect((await box.get(path)).status, path).toBe(404);
  for (const path of ['/', '/api/status', '/nothing'])
    expect((await box.get(path)).headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self'; style-src 'self';/,
    );
});

test('an answer that has not changed is not sent again', async () => {
  const box = await dashboard();
  const { etag } = (await box.get('/data/overview')).headers;
  const ask = async () => (await box.get('/data/overview', { 'if-none-match': etag })).status;
  expect(await ask()).toBe(304);
  await box.watcher.record({ task_id: 't1' });
  await expect.poll(ask).toBe(200);
});

test('with a token, each request carries it as a header, in the address or in the cookie', async () => {
  const box = await dashboard(['--allow-host', 'board.example'], { WATCHER_TOKEN: TOKEN });
  for (const path of ['/', '/script.js', '/api/status', '/metrics', '/data/overview', '/?token=wrong'])
    expect((await box.get(path)).status, path).toBe(401);
  expect((await box.get('/metrics', { authorization: 'Bearer wrong' })).status).toBe(401);

  const authorization = `Bearer ${TOKEN}`;
  expect((await box.get('/metrics', { authorization, host: 'board.example' })).status).toBe(200);
  expect((await box.get('/metrics', { authorization, host: 'other.example' })).status).toBe(403);
  expect((await box.get(`/api/status?token=${TOKEN}`)).status).toBe(200);

  const { status, headers } = await box.get(`/?agent=codex&token=${TOKEN}`, { accept: 'text/html' });
  expect([status, headers.location]).toEqual([303, '/?agent=codex']);
  const [cookie, ...attributes] = headers['set-cookie'][0].split('; ');
  expect(attributes).toContain('HttpOnly');
  expect((await box.get('/data/overview', { cookie })).status).toBe(200);
});

describe('where it may listen', () => {
  const access = (fields: object) => ({ host: '127.0.0.1', port: 0, token: undefined, names: [], ...fields });

  test.each([
    [{ host: '0.0.0.0' }, 'needs a token'],
    [{ host: '::' }, 'needs a token'],
    [{ host: '192.0.2.1' }, 'needs a token'],
    [{ host: '127.0.0.1.example' }, 'needs a token'],
    [{ host: '' }, 'not an address'],
    [{ host: 'localhost:80' }, 'not an address'],
    [{ port: 70_000 }, 'not a port'],
    [{ token: 'two words' }, 'only letters'],
  ])('not with %j', (fields, why) => expect(refusalOf(access(fields))).toContain(why));

  test.each([{ host: '::1' }, { host: 'localhost' }, { host: '0.0.0.0', token: TOKEN }])(
    'with %j',
    (fields) => expect(refusalOf(access(fields))).toBeUndefined(),
  );

  test('on all addresses it answers to a bare address, and still to no foreign name', () => {
    const open = access({ host: '0.0.0.0', token: TOKEN });
    expect(['192.0.2.1', 'other.example'].map((name) => isOwnName(name, open))).toEqual([true, false]);
  });

  test('a name that others can reach is refused without a token', () => {
    expect(sandbox().run(['serve', '--port', '0', '--allow-host', 'board.example'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^watcher: others can reach board.example, so it needs a token/),
    });
  });
});

test('a port in use gets a clear message, and a stop is no failure', async () => {
  const box = await dashboard();
  expect(box.run(['serve', '--port', String(box.port)])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^watcher: port \d+ on 127.0.0.1 is in use.*--port 0\n$/),
  });
  expect(await box.stop()).toBe(0);
});
