import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { secretsOf } from '../../src/system/secrets/secrets-of.js';
import { dashboard } from '../support/dashboard.js';
import { note, taskWith } from '../support/gate.js';
import { repo } from '../support/repo.js';
import { jsonl, LAUNCHER, LEDGER, parseJsonl, sandbox } from '../support/sandbox.js';

const KEY = 'sk-example-0123456789';
/** Enough of it to show in a cut quote, or in a series that is named after a title. */
const TRACE = /sk.example.0/i;

/** The files under the folders that have a trace of the key. */
const filesWithKey = (...folders: string[]) =>
  folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((name) => join(folder, name))
      .filter((path) => lstatSync(path).isFile() && TRACE.test(readFileSync(path, 'latin1'))),
  );

function withVariable(name: string, value: string) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("a worker's own envelope under run is masked for commands that do not know the secret", () => {
  const box = sandbox();
  const script = 'echo "{\\"reason\\":\\"bad $EXAMPLE_API_KEY\\"}" > ledger/events/t1.failure-envelope.json';
  box.run(['run', 't1', '--', 'sh', '-c', script], { env: { EXAMPLE_API_KEY: KEY } });
  expect(box.json(['status']).tasks).toMatchObject([{ failure: { reason: 'bad ***' } }]);
});

test('masking changes no verdict, and covers a secret that a reason cuts short', async () => {
  const box = await taskWith({ written: { 'logs/linux-node-20.log': 'ok\n', 'out/report.md': 'x' } });
  const reasons = (changes) =>
    box.json(['verify', 't1', '--report', '-'], {
      input: note(changes),
      env: { CACHE_KEY: 'linux-node-20', API_KEY: KEY },
    }).reasons;
  expect(reasons({ 'Evidence file': 'logs/linux-node-20.log' })).toEqual([]);
  expect(reasons({ Artifacts: 'out/linux-node-20.md' })).toContainEqual(
    expect.objectContaining({ code: 'artifact_missing', message: 'out/***.md does not exist' }),
  );
  expect(reasons({ Verification: `curl ${'x'.repeat(178)} ${KEY} → exit 1` })[0].message).toContain('x ***`');
});

test('what a worker, a step or a check prints passes through, and is stored masked', () => {
  const box = sandbox();
  Object.assign(box.env, { EXAMPLE_API_KEY: KEY });
  const leak = 'echo "bad key $EXAMPLE_API_KEY"; echo "refused $EXAMPLE_API_KEY" >&2; exit 1';
  const passedOn = { code: 1, stdout: `bad key ${KEY}\n`, stderr: `refused ${KEY}\n` };
  expect(box.run(['run', 't1', '--', 'sh', '-c', leak])).toMatchObject(passedOn);
  expect(box.run(['step', '--task', 't1', '--', 'sh', '-c', leak, KEY])).toMatchObject(passedOn);
  box.run(['record', 'own', '--check', leak]);
  box.marker('own.failure-envelope.json', JSON.stringify({ reason: `rejected ${KEY}` }));
  const briefing = box.run(['briefing']).stdout;
  box.run(['adjudicate', 't1', 'own']);

  for (const stored of [
    briefing,
    ...[LEDGER, 'ledger/logs/t1.log', 'ledger/events/t1.failure-envelope.json'].map(box.read),
  ]) {
    expect(stored).toContain('refused ***');
    expect(stored).not.toContain(KEY);
  }
});

test("a check that prints the main checkout's .env leaves it in no log, ledger, copy or feedback", () => {
  const box = repo({ '.gitignore': '.env*\n' });
  box.run([
    'run',
    't',
    '--worktree',
    '--check',
    `. "${box.path('repo/.env.local')}"; echo "got $API_TOKEN"; exit 1`,
    '--',
    'sh',
    '-c',
    'cat "$WATCHER_FEEDBACK"; echo x >> f; git add f; git commit -qm f',
  ]);
  box.write('repo/.env.local', `export API_TOKEN="${KEY}" # staging\n`);
  expect(box.judged()).toContain('check_failed');
  expect(box.run(['retry', 't']).stdout).toContain('got ***');
  expect(box.read(`repo/${LEDGER}`)).toContain('got ***');
  expect(box.read('repo/ledger/logs/checks/t.log')).toContain('got ***');
  expect(filesWithKey(box.root, box.env.HOME)).toEqual([box.path('repo/.env.local')]);
});

test.each([
  ['.env', `\uFEFFAPI_TOKEN=${KEY}\r\nA=1\r\n`, '***'],
  ['.env', `A=1\rAPI_TOKEN = '${KEY}'\r`, '***'],
  ['.env', `# API_TOKEN=${KEY}\n`, '***'],
  ['.env', `API_TOKEN=${KEY}\nAPI_TOKEN=another\n`, '***'],
  ['.env.production', `PRIVATE_KEY="first\n${KEY}\nlast"\n`, '***'],
  ['.env.example', `API_TOKEN=${KEY}\n`, KEY],
])('with %s as %j, the key is shown as %s', (name, text, shown) => {
  const box = sandbox();
  box.write(name, text);
  expect(secretsOf({ cwd: box.root }).mask(KEY)).toBe(shown);
});

test('addresses, GH_PAT, an argument of env and a new .env are masked in the log and the ledger', () => {
  const box = sandbox();
  const env = {
    REDIS_URL: 'redis://:short1@cache:6379',
    DATABASE_URL: 'mysql://app:s3cret%2Fword@db/app',
    GH_PAT: 'ghp_0123456789abcdef',
  };
  const script = `echo NEW_TOKEN=made-$((6*7))-later > .env; . ./.env
    echo $REDIS_URL $DATABASE_URL s3cret/word $GH_PAT $MY_API_KEY $NEW_TOKEN >&2; exit 1`;
  const command = ['--', 'env', `MY_API_KEY=${KEY}`, 'sh', '-c', script];
  box.run(['run', 't1', ...command], { env });
  box.run(['step', '--task', 't1', ...command], { env });
  for (const file of [LEDGER, 'ledger/logs/t1.log'])
    expect(box.read(file)).toContain('redis://:***@cache:6379 mysql://app:***@db/app *** *** *** ***');
  expect(filesWithKey(box.root)).toEqual([]);
});

test.each(['run', 'record'])('a result is masked for commands that lack the variable that %s had', (how) => {
  const box = sandbox();
  box.run([how, 't1', ...(how === 'run' ? ['--', 'true'] : [])], { env: { MY_API_KEY: KEY } });
  const result = JSON.stringify({ status: 'blocked', question: `is ${KEY} right?` }).replace(
    'k-',
    'k\\u002d',
  );
  box.marker('t1.result.json', result);
  expect(box.run(['briefing']).stdout).toContain('is *** right?');
  expect(box.read('ledger/events/t1.result.json')).toBe(result);
  expect(filesWithKey(box.env.HOME)).toEqual([]);
});

test.each([
  ['check', `curl -u ${KEY}`, 'have it read $MY_API_KEY from the environment'],
  ['check', 'OTHER_TOKEN=abcd-1234-efgh npm test', '$OTHER_TOKEN'],
  ['check', 'psql postgres://app:hunter2@db/x', 'it holds a password'],
  ...['task_id', 'agent', 'team', 'branch', 'base', 'series', 'parent', 'host', 'dir', 'key'].map((name) => [
    name,
    `a-${KEY}`,
    `${name}: it holds the secret of MY_API_KEY`,
  ]),
  ...['expect', 'protect', 'only'].map((name) => [name, [`out/${KEY}`], 'MY_API_KEY']),
])('a secret in %s is refused, and nothing is made', async (name, value, message) => {
  withVariable('MY_API_KEY', KEY);
  const box = sandbox();
  const watcher = await box.open();
  const request = { task_id: 't1', [name]: value };
  for (const call of [() => watcher.record(request), () => watcher.run({ ...request, command: ['true'] })]) {
    const error = await call().catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'bad_input', message: expect.stringContaining(message) });
    expect(error.message).not.toMatch(TRACE);
  }
  expect(readdirSync(box.root)).toEqual([]);
});

test.each([
  'API_KEY=$MY_API_KEY npm test',
  'TOKEN=$(cat token-2.txt) SECRET_KEY=test-secret-key pytest',
  'PGPASSWORD=postgres psql postgres://postgres:postgres@localhost/test',
  'psql "postgres://app:$DB_PASSWORD@db/x"',
])('the check %s is stored as it is', async (check) => {
  const { events } = await (await sandbox().open()).record({ task_id: 't1', check });
  expect(events).toMatchObject([{ check }]);
});

test("a secret's value does not garble a folder, a path or a commit that has it", async () => {
  const box = repo();
  box.sh('git checkout -qb work && mkdir shop_backend && git commit -q --allow-empty -m work');
  const env = { DB_PASSWORD: 'shop_backend', CACHE_KEY: box.sh('git rev-parse main') };
  const [event] = box.json(
    [
      'record',
      't',
      '--dir',
      'shop_backend',
      '--branch',
      'work',
      '--base',
      'main',
      '--expect',
      'shop_backend/out.md',
    ],
    { env },
  ).events;
  expect(event).toMatchObject({ dir: 'shop_backend', expect: ['shop_backend/out.md'] });
  expect(JSON.stringify(event)).toContain(env.CACHE_KEY);
});

test('an import masks what is prose, refuses a name with a secret, and knows its lines again', async () => {
  const [box, other] = [sandbox(), sandbox()];
  await (await other.open()).record({ task_id: 'b', title: `rotate ${KEY}` });
  box.write(
    'in.jsonl',
    jsonl(
      { task_id: 'a', title: `use ${KEY}`, status: 'failure', note: KEY },
      ...parseJsonl(other.read(LEDGER)),
    ),
  );
  box.write('bad.jsonl', jsonl({ task_id: KEY }));
  const env = { MY_API_KEY: KEY };
  expect(box.json(['import', 'in.jsonl'], { env })).toMatchObject({ imported: 2 });
  expect(box.json(['import', 'in.jsonl'])).toMatchObject({ imported: 0 });
  expect(box.json(['import', 'bad.jsonl'], { env }).error.message).toContain('line 1: task_id: it holds');
  expect(filesWithKey(box.path('ledger'))).toEqual([]);
});

test('a record that waits in the outbox is masked', () => {
  const box = sandbox();
  box.write(join(LEDGER, 'in the way'));
  const args = ['record', 't1', '--best-effort', '--title', `use ${KEY}`];
  expect(box.json(args, { env: { MY_API_KEY: KEY } }).kept).toBe(true);
  expect(filesWithKey(box.root)).toEqual([]);
});

test('a key that is planted everywhere is in no file of ours, briefing, page or MCP reply', async () => {
  const box = repo();
  const root = box.path('repo');
  const env = { MY_API_KEY: KEY };
  const run = (...args: string[]) => box.run(args, { env });
  const stream = jsonl(
    { type: 'system', subtype: 'init', session_id: 's', model: 'KEY' },
    {
      type: 'assistant',
      session_id: 's',
      message: {
        content: [
          { type: 'tool_use', id: '1', name: 'Write', input: { file_path: 'KEY.md' } },
          { type: 'tool_use', id: '2', name: 'Bash', input: { command: 'npm test -- KEY' } },
        ],
      },
    },
    {
      type: 'user',
      message: {
        content: [
          { type: 'tool_result', tool_use_id: '1', content: 'KEY' },
          { type: 'tool_result', tool_use_id: '2', content: 'KEY' },
        ],
      },
    },
    {
      type: 'result',
      subtype: 'success',
      is_error: false,
      num_turns: 1,
      result: 'used KEY',
      session_id: 's',
    },
  );
  box.write('stream.jsonl', stream);
  const worker = `sed "s/KEY/$MY_API_KEY/g" "${box.path('stream.jsonl')}"; echo $MY_API_KEY >&2
    echo "key = $MY_API_KEY" > "conf-$MY_API_KEY"; git add -A; git commit -qm "add $MY_API_KEY"
    echo "{\\"summary\\":\\"$MY_API_KEY\\",\\"artifacts\\":[\\"out/$MY_API_KEY\\"]}" > "$WATCHER_RESULT"`;
  run('run', 'a', '--worktree', '--title', KEY, '--check', 'cat conf-*; exit 1', '--', 'sh', '-c', worker);
  run('step', '--task', 'a', '--', 'echo', KEY);
  // From here on, nothing that is asked about `a` has the variable.
  expect(box.judged('a')).toContain('check_failed');
  for (const id of ['b', 'c', 'd', 'e']) run('record', id, '--title', `${id} ${KEY}`);
  run('ask', '--task', 'b', '--no-wait', `is it ${KEY}?`);
  box.write('repo/ledger/events/c.failure-envelope.json', JSON.stringify({ reason: KEY, kind: KEY }));
  box.write('repo/ledger/events/d.supervisor-crash-marker.json', JSON.stringify({ reason: KEY }));
  box.write('repo/ledger/events/e.pr', `https://github.com/o/r/pull/1?${KEY}`);
  box.run(['close', 'c', '--status', 'failure', '--note', KEY]);
  box.run(['reopen', 'c', '--note', KEY]);
  box.run(['run', 'f', '--override', KEY, '--', 'sh', '-c', `cat ledger/events/d.*; exit 1`]);
  box.run(['retry', 'f', '--note', KEY, '--override', KEY]);

  const page = await dashboard([], {}, { ...box, root });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [LAUNCHER, 'mcp'], cwd: root, env: box.env }),
  );
  onTestFinished(() => client.close());
  const tool = async (name: string, input = {}) =>
    JSON.stringify(await client.callTool({ name, arguments: input }));
  const get = async (path: string) => (await page.get(path)).body;

  const shown = [box.run(['briefing']).stdout, await tool('status')];
  for (const path of ['/api/status?all', '/data/overview', '/data/tasks/a/diff']) shown.push(await get(path));
  for (const task_id of 'abcdef')
    shown.push(await get(`/data/tasks/${task_id}`), await tool('status', { task_id }));
  shown.push(
    await tool('verify', { task_id: 'e', report: note({ Artifacts: `out/${KEY}` }) }),
    await tool('status', { task_id: KEY }),
  );
  for (const text of shown) {
    expect(text).toContain('***');
    expect(text).not.toMatch(TRACE);
  }
  expect(parseJsonl(box.read(`repo/${LEDGER}`)).find(({ worker }) => worker).worker).toMatchObject({
    files: ['***.md'],
    verification: { command: 'npm test -- ***' },
  });
  const workers =
    /events\/(a\.result\.json|d\.supervisor-crash-marker\.json|e\.pr|c\.failure-envelope\.json)$/;
  expect(
    filesWithKey(join(root, 'ledger'), join(root, '.git/watcher')).filter((path) => !workers.test(path)),
  ).toEqual([]);
});
