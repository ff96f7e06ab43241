import { appendFileSync, existsSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/domain/limits.js';
import { isInRepo, repoNamer } from '../../src/views/repos.js';
import { hookedInProcess } from '../support/hooks-in-process.js';
import { gitBox } from '../support/repo.js';
import { jsonl, LEDGER, sandbox } from '../support/sandbox.js';
import { DONE, event, FAILED, hoursAgo, writeLedger } from './history.js';

const REFUSALS = 'ledger/.local/refusals.jsonl';
const ids = (items) => items.map(({ task_id }) => task_id);

test('the digest has what ended in its time, whenever that began, and all that is open', async () => {
  const box = sandbox();
  writeLedger(box.root, [
    ...['old', 'long', 'waits', 'again'].map((id) => event('dispatch', id, 50, { team: id })),
    ...['old', 'again'].map((id) => event('close', id, 40, { status: 'failure' })),
    event('dispatch', 'again', 5, { attempt: 2 }),
    event('dispatch', 'again', 4, { attempt: 3, previous_outcome: FAILED }),
    event('close', 'long', 2, { status: 'done', seen: DONE }),
  ]);
  box.marker('long.result.json', '{"summary":"It \\u001b[31mworks."}');
  const watcher = await box.open();
  expect(await watcher.status({ since: '12h' })).toMatchObject({
    tasks: [{ task_id: 'waits' }, { task_id: 'again', attempt: 3 }, { task_id: 'long' }],
    earlier_attempts: [{ task_id: 'again', attempt: 2, open: false, failed: true }],
    refused: [],
    total: { attempts: 2, failures: 1, cost_usd: null },
  });
  expect(await watcher.status({ since: '12h', team: 'LONG' })).toMatchObject({
    tasks: [{ task_id: 'long' }],
    earlier_attempts: [],
    total: { attempts: 0 },
  });
  expect(box.run(['status', '--since', '12h']).stdout).toMatch(/^long +done +trust +It +\[31mworks\.$/m);
  expect(box.run(['status', '--since', '12h', '--limit', '1']).stdout).toContain('leaves out 2 tasks');
  await expect(watcher.status({ task_id: 'old', since: '1h' })).rejects.toThrow(
    'either a task id or --since',
  );
});

describe('a refusal', () => {
  async function full() {
    const box = sandbox();
    box.write('watcher.config.json', '{"breakers":{"agents":{"a":{"max_running":1}}}}');
    const watcher = await box.open();
    await watcher.record({ task_id: 'first', agent: 'a' });
    const refuse = (task_id: string) =>
      expect(watcher.record({ task_id, agent: 'a', if_admitted: true })).rejects.toThrow('not admitted');
    return { ...box, watcher, refuse, refused: async () => (await watcher.status({ since: '1h' })).refused };
  }

  test('is noted by record and run, never by admit, and is no event', async () => {
    const box = await full();
    const ledger = box.read(LEDGER);
    expect((await box.watcher.admit({ agent: 'a' })).admitted).toBe(false);
    expect(existsSync(box.path(REFUSALS))).toBe(false);
    await box.refuse('t1');
    await box.refuse('t1');
    expect(box.run(['run', 't2', '--agent', 'a', '--title', 'Two', '--', 'true']).code).toBe(3);
    expect(box.read(LEDGER)).toBe(ledger);
    await box.watcher.record({ task_id: 't1', agent: 'b' });
    expect(await box.refused()).toMatchObject([
      { task_id: 't2', title: 'Two', rules: ['max_running'], times: 1, admitted_later: false },
      { task_id: 't1', agent: 'a', times: 2, admitted_later: true },
    ]);
  });

  test('is not called admitted while its task only waits', async () => {
    const box = await full();
    await box.refuse('t1');
    box.run(['run', 't1', '--agent', 'a', '--when-admitted', '--detach', '--', 'true']);
    const waiting = await box.refused();
    await box.watcher.cancel('t1');
    expect([...waiting, ...(await box.refused())]).toMatchObject(Array(2).fill({ admitted_later: false }));
  });

  test('outlasts a storm of others and a torn line, in a file of bounded size', async () => {
    const box = await full();
    await box.refuse('early');
    const [line] = await box.refused();
    const storm = [
      { ...line, task_id: 'yesterday', at: hoursAgo(30) },
      ...Array(5000).fill({ ...line, task_id: 'storm' }),
    ];
    appendFileSync(box.path(REFUSALS), `${jsonl(...storm)}{"task_id":"to`);
    await box.refuse('storm');
    expect(statSync(box.path(REFUSALS)).size).toBeLessThan(LIMITS.refusalsBytes / 100);
    expect(await box.refused()).toMatchObject([{ task_id: 'storm', times: 5001 }, { task_id: 'early' }]);
  });

  test('is still a refusal where it cannot be noted', async () => {
    const box = await full();
    box.write(`${REFUSALS}/in a folder`);
    await box.refuse('t1');
    expect((await box.watcher.status({ since: '1h' })).warnings).toEqual([
      expect.stringContaining('no refusal is listed'),
    ]);
  });
});

describe('a routine', () => {
  const routines = (...names: string[]) =>
    JSON.stringify({ routines: Object.fromEntries(names.map((name) => [name, { every: '25h' }])) });

  test('is overdue by its series or its title, until it is dispatched', async () => {
    const box = sandbox();
    box.write('watcher.config.json', routines('Backup', 'Build the digest', 'never'));
    const watcher = await box.open();
    const overdue = async () => (await watcher.status()).overdue;
    const at = hoursAgo(30);
    await watcher.record({ task_id: 'b1', series: 'backup', at });
    await watcher.record({ task_id: 'd1', title: 'Build the digest', at: hoursAgo(24) });
    await watcher.close(['b1', 'd1'], { status: 'cancelled' });
    expect(await overdue()).toEqual([
      { series: 'never', due_at: null, last_dispatched_at: null },
      {
        series: 'Backup',
        due_at: new Date(Date.parse(at) + 25 * 3_600_000).toISOString(),
        last_dispatched_at: at,
      },
    ]);
    expect(box.run(['status']).stdout).toMatch(/^Backup +due 5h ago, last dispatched 30h ago$/m);
    expect((await watcher.briefing()).text).toMatch(
      /^Overdue .*never \(never dispatched\); Backup \(due 5h ago/m,
    );
    expect((await watcher.briefing({ max_bytes: 100 })).text).toContain('2 overdue');
    await watcher.reopen('b1');
    expect(await overdue()).toMatchObject([{ series: 'never' }]);
  });

  test('that is overdue is news once, and holds no stop', async () => {
    const box = hookedInProcess();
    await box.say('claude-SessionStart');
    box.write('watcher.config.json', routines('backup'));
    expect((await box.hook('claude-Stop')).stdout).toBe('');
    expect(await box.say('claude-UserPromptSubmit')).toContain('backup (never dispatched)');
    expect((await box.hook('claude-UserPromptSubmit')).stdout).toBe('');
  });

  test('with a wrong value is named', () => {
    const box = sandbox();
    box.write('watcher.config.json', '{"routines":{"backup":"1d"}}');
    expect(box.run(['status'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/routines\.backup.*every/),
    });
  });
});

describe('several repositories', () => {
  test('get a column and a filter, and share a routine that is named by its title', async () => {
    const box = gitBox('.');
    box.configure({ routines: { 'Update the packages': { every: '1h' } } });
    box.sh('git init -q api && git init -q web && mkdir web/src');
    const watcher = await box.open();
    await watcher.record({ task_id: 'a', dir: 'api', title: 'Update the packages', at: hoursAgo(2) });
    await watcher.record({ task_id: 'w', dir: 'web', title: 'Update the packages' });
    expect(box.run(['status']).stdout).toMatch(/REPO.*\na .* api .*\nw .* web .*\n\n2 under way/);
    for (const repo of ['web', 'WEB/', './web/src', box.path('web')])
      expect(ids((await watcher.status({ repo })).tasks)).toEqual(['w']);
    expect(ids(box.json(['status', '--repo', '.'], { folder: 'api' }).tasks)).toEqual(['a']);
    expect(box.run(['status', '--repo', 'eb']).stdout).toBe('No task matches.\n');
  });

  test('are told apart where two have one name, and one alone is not named', () => {
    const items = [{ repo: '/a/app' }, { repo: '/b/app' }, { repo: '/b/web' }, { repo: null }];
    expect(items.map(repoNamer(items, '/a/app'))).toEqual(['a/app', 'b/app', 'web', '']);
    expect(repoNamer([items[0], { repo: '.', remote: true }], '/a/app')(items[0])).toBe('');
    expect(isInRepo({ repo: '.', remote: true }, '/a/app', '/a/app')).toBe(true);
  });
});
