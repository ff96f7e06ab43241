import { appendFileSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { lastCallMs } from '../../src/clients/last-call.js';
import { isInTurn } from '../../src/system/session/call-files.js';
import { hooked } from '../support/hooks.js';
import { hookedInProcess } from '../support/hooks-in-process.js';
import { background, minutesAgo } from '../support/sandbox.js';

const [PROMPT, STOP] = ['claude-UserPromptSubmit', 'claude-Stop'];
const CONFIG = { unknown_key: 1, stall_after: '45m', routines: { nightly: { every: '25m' } } };
/** Longer than a tick of the file system's clock, which the test cannot move. */
const settle = () => sleep(30);

afterEach(() => void vi.useRealTimers());

/** A session that has been told of every task, while warnings stand, and the things that can happen to those. */
async function world() {
  vi.useRealTimers();
  const box = hookedInProcess();
  const configure = (config: object) =>
    box.write('watcher.config.json', JSON.stringify({ ...CONFIG, ...config }));
  configure({});
  box.git('init', '-q', '-b', 'main');
  box.git('commit', '-q', '--allow-empty', '-m', 'first');
  box.git('worktree', 'add', '-q', '-b', 'work', 'wt');
  const watcher = await box.open();
  const worker = background('sleep', ['600']);
  const at = minutesAgo(20);
  await watcher.record({ task_id: 'plain', agent: 'a', series: 'nightly', at });
  await watcher.record({ task_id: 'café', at });
  await watcher.record({ task_id: 'expects', expect: ['out/deep/report.md'], at });
  await watcher.record({ task_id: 'living', pid: worker.child.pid, at });
  await watcher.record({ task_id: 'branch', branch: 'work', base: 'main', at: minutesAgo(50) });
  await watcher.record({ task_id: 'beating', at: minutesAgo(60) });
  await watcher.record({ task_id: 'stalled', at: minutesAgo(60) });
  await watcher.record({ task_id: 'garbled', at });
  await watcher.record({ task_id: 'ahead', at });
  appendFileSync(box.path('ledger/delegations.jsonl'), 'not an event\n');
  await box.hook('claude-SessionStart', { session_id: 'other' });
  vi.stubEnv('CLAUDE_CODE_SESSION_ID', 'other');
  await watcher.record({ task_id: 'others', at });
  vi.unstubAllEnvs();
  const write = (path: string, text = '') => box.write(path, text, new Date(Date.now() - 3000));
  const marker = (name: string, text = '') => write(`ledger/events/${name}`, text);
  box.marker('beating.heartbeat', '', minutesAgo(1));
  box.marker('stalled.heartbeat', '', minutesAgo(50));
  marker('cafe\u0301.result.json', '{}');
  box.marker('garbled.result.json', '{', minutesAgo(5));
  box.marker('ahead.heartbeat', '', minutesAgo(-600));
  await box.hook('claude-SessionStart');
  marker('others.done');

  let count = 0;
  const pass = (minutes: number) => {
    const now = Date.now() + minutes * 60_000;
    vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now });
  };
  const changes = {
    'a marker': () => marker('plain.done'),
    'a marker that is rewritten in place': () => marker('cafe\u0301.result.json', '{"status":"blocked"}'),
    'a marker that is removed': () => box.remove('ledger/events/cafe\u0301.result.json'),
    'an expected path': () => write('out/deep/report.md', 'text'),
    'a commit': () => {
      write('wt/file', `${count++}`);
      box.git('-C', 'wt', 'add', '-A');
      box.git('-C', 'wt', 'commit', '-qm', 'work');
    },
    'a stall': () => pass(26),
    'a routine that falls due': () => pass(6),
    'a heartbeat of a stalled task': () => marker('stalled.heartbeat'),
    'a heartbeat that is dated back': () =>
      utimesSync(box.path('ledger/events/beating.heartbeat'), minutesAgo(55), minutesAgo(55)),
    'a dead process': () => worker.stop(),
    'a hold': async () => {
      const task_id = `limited${count++}`;
      await watcher.record({ task_id, agent: task_id });
      await watcher.close(task_id, { status: 'failure', cause: 'usage_limit' });
    },
    'a changed config': () => configure({ stall_after: `${10 + (count++ % 5)}m` }),
    'a new task': () => watcher.record({ task_id: `new${count++}` }),
    "the end of another session's turn to take its news": () => pass(11),
    'the end of that session': () => box.hook('claude-SessionEnd', { session_id: 'other' }),
    'a garbled result that is mended': () => marker('garbled.result.json', '{"status":"blocked"}'),
    'more damage': () => appendFileSync(box.path('ledger/delegations.jsonl'), 'nor is this\n'),
    'a deleted ledger': () => box.remove('ledger/delegations.jsonl'),
  };
  const tookShortWay = () => box.calls.at(-1).tookShortWay;
  /** Takes any news, and then leaves a note for each event. */
  const goQuiet = async () => {
    await box.hook(PROMPT);
    await settle();
    for (const event of [STOP, PROMPT]) await box.hook(event);
  };
  return { ...box, watcher, changes, pass, configure, tookShortWay, goQuiet };
}

const CHANGES = [
  'a marker',
  'a marker that is rewritten in place',
  'a marker that is removed',
  'an expected path',
  'a commit',
  'a stall',
  'a routine that falls due',
  'a heartbeat of a stalled task',
  'a heartbeat that is dated back',
  'a dead process',
  'a hold',
  'a changed config',
  'a new task',
  "the end of another session's turn to take its news",
  'the end of that session',
  'a garbled result that is mended',
  'more damage',
  'a deleted ledger',
];

test.each(CHANGES)('%s is news to a session that was taking the short way', async (change) => {
  const box = await world();
  await box.goQuiet();
  for (const event of [STOP, PROMPT]) expect([await box.say(event), box.tookShortWay()]).toEqual(['', true]);
  await box.changes[change]();
  expect(await box.say(PROMPT)).toContain('watcher: ');
});

test('after any changes, the short way is taken only where the full one has no news', async () => {
  const repeatable = CHANGES.filter((change) => !/removed|deleted/.test(change));
  const steps = fc.array(fc.tuple(fc.constantFrom(...repeatable), fc.constantFrom(PROMPT, STOP)), {
    minLength: 8,
    maxLength: 8,
  });
  let shortWays = 0;
  const property = fc.asyncProperty(steps, async (taken) => {
    const box = await world();
    for (const [change, event] of taken) {
      await box.goQuiet();
      shortWays += Number((await box.say(event)) === '' && box.tookShortWay());
      await box.changes[change]();
      await box.hook(event);
      // A call with another setting has no note.
      if (box.tookShortWay()) expect(await box.say(event, {}, { env: { WATCHER_DEBUG: '0' } })).toBe('');
    }
  });
  await fc.assert(property, { seed: 18, numRuns: 6 });
  expect(shortWays).toBeGreaterThan(24);
});

test.each([
  ['a stall', { routines: {}, stall_after: '24m' }, 5],
  ["the end of another session's turn", { routines: {}, stall_after: '9h' }, 11],
  ['a routine that falls due', { stall_after: '9h' }, 6],
])('the note runs out at %s, if nothing is due sooner', async (_, config, minutes) => {
  const box = await world();
  box.configure(config);
  await box.goQuiet();
  box.pass(minutes - 2);
  expect([await box.say(PROMPT), box.tookShortWay()]).toEqual(['', true]);
  box.pass(2);
  expect(await box.say(PROMPT)).toContain('watcher: ');
});

test('the warnings of this world are those of the config, the ledger and two tasks', async () => {
  const { warnings, tasks } = await (await world()).watcher.status();
  expect(warnings).toEqual([expect.stringContaining('unknown_key'), expect.stringContaining('line')]);
  expect(tasks.flatMap((task) => (task.warnings.length > 0 ? task.task_id : [])).sort()).toEqual([
    'ahead',
    'garbled',
  ]);
});

test('workers that only show signs of life leave the short way open', async () => {
  const box = await world();
  await box.goQuiet();
  box.marker('beating.heartbeat');
  box.write('notes.md', 'the agent edits its project');
  expect([await box.say(PROMPT), box.tookShortWay()]).toEqual(['', true]);
});

test('the short way still notes the call, and begins and ends the turn', async () => {
  const box = await world();
  await box.goQuiet();
  box.remove('ledger/.cache/called');
  for (const event of [STOP, PROMPT, STOP]) {
    await box.hook(event);
    expect([box.tookShortWay(), isInTurn(box.root, 'claude/one')]).toEqual([true, event === PROMPT]);
  }
  expect(lastCallMs(box.root, 'claude')).toBeDefined();
});

test.each([
  ['a folder is expected', (box) => box.watcher.record({ task_id: 'folder', expect: ['wt'] })],
  ['a result may be half written', (box) => box.write('ledger/events/plain.result.json', '{')],
  ['a marker cannot be read', (box) => symlinkSync('nowhere', box.path('ledger/events/plain.done'))],
  ['git cannot answer', (box) => box.remove('.git/HEAD')],
  ['a subagent is at work', (box) => box.hook('claude-SubagentStart')],
])('it is not taken while %s', async (_, arrange) => {
  const box = await world();
  await arrange(box);
  await box.goQuiet();
  await box.hook(PROMPT);
  expect(box.tookShortWay()).toBe(false);
});

test('a session that starts again, as after a compaction, is briefed again', async () => {
  const box = await world();
  await box.goQuiet();
  await box.hook('claude-SessionStart', {}, { flags: ['--wired'] });
  expect(await box.idsIn('claude-SessionStart')).toContain('plain');
});

test('the real command loads no more than its start, and passes over a damaged note', async () => {
  const box = hooked();
  box.run(['record', 't1']);
  box.write('loaded.cjs', `process.on('exit', () => console.log(Object.keys(require.cache).join()))`);
  const loaded = () =>
    box.hook(PROMPT, {}, { env: { NODE_OPTIONS: `-r "${box.path('loaded.cjs')}"` } }).stdout;
  expect(loaded()).toContain('bytecode.js');
  await expect.poll(loaded).not.toContain('bytecode.js');
  expect(readFileSync('dist/hook-start.js', 'utf8')).not.toMatch(/zod|node:zlib/i);

  const notes = readdirSync(box.path('ledger/.cache/calls')).filter((name) => name.endsWith('.quiet'));
  expect(notes).toHaveLength(1);
  const note = `ledger/.cache/calls/${notes[0]}`;
  for (const damaged of ['', '{', 'null', JSON.stringify({ ...JSON.parse(box.read(note)), stamps: 7 })]) {
    box.write(note, damaged);
    expect(loaded()).toContain('bytecode.js');
  }
});
