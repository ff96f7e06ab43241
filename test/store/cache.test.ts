import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeHistory } from '../../bench/history.mjs';
import { tell } from '../../src/app/session/tell.js';
import { openWatcher, WatcherError } from '../../src/index.js';
import { openContext } from '../../src/open-context.js';
import { collect, LEDGER, minutesAgo, sandbox, temporaryFolder } from '../support/sandbox.js';

const CACHE = 'ledger/.cache';
const IDS = ['a', 'b', 'c', 'd'];
const AT = minutesAgo(20);

const filesIn = (folder: string) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true })
        .map((name) => join(folder, String(name)))
        .filter((path) => /(snapshot|archive-[^/]+)$/.test(path))
        .sort()
    : [];

const refusal = (error: unknown) => {
  if (!(error instanceof WatcherError) || error.code === 'store_unavailable') throw error;
  return error.code;
};

/** All that a ledger can be asked, each by a watcher of its own, as each command is a process of its own. */
async function answers(workspace: string, shared?) {
  const ask = async (question) => question(shared ?? (await openWatcher({ workspace }))).catch(refusal);
  const all = [
    await ask((watcher) => watcher.status()),
    await ask((watcher) => collect(watcher.log({ last: 2 }))),
  ];
  for (const id of IDS) all.push(await ask((watcher) => watcher.status(id)));
  for (const agent of ['x', 'y']) all.push(await ask((watcher) => watcher.admit({ agent, title: 'Digest' })));
  return JSON.stringify(all).replaceAll(workspace, '');
}

function withoutCache(workspace: string, copy: string) {
  rmSync(copy, { recursive: true, force: true });
  mkdirSync(join(copy, 'ledger'), { recursive: true });
  if (existsSync(join(workspace, LEDGER))) cpSync(join(workspace, LEDGER), join(copy, LEDGER));
  // A file in its place, so that none is written either.
  writeFileSync(join(copy, CACHE), '');
  return answers(copy);
}

const id = fc.constantFrom(...IDS);
const command = fc.oneof(
  fc.record({
    task_id: id,
    agent: fc.constantFrom('x', 'y'),
    title: fc.constantFrom('Digest', 'Retry digest', '보고서'),
    key: fc.constantFrom(undefined, 'k1', 'k2'),
    parent: fc.constantFrom(undefined, 'a'),
  }),
  fc.record({ close: id, status: fc.constantFrom('failure', 'failure', 'done', 'cancelled') }),
  fc.record({ reopen: id }),
);
const mishap = fc.record({
  mishap: fc.constantFrom(
    'delete',
    'delete one',
    'flip',
    'cut',
    'zero',
    'back up',
    'old cache',
    'old ledger',
    'other ledger',
  ),
  file: fc.nat(),
  byte: fc.nat(),
});

function perform(watcher, step) {
  if (step.close)
    return watcher.close(step.close, { status: step.status, override: 'a test' }).catch(refusal);
  return (step.reopen ? watcher.reopen(step.reopen) : watcher.record({ ...step, at: AT })).catch(refusal);
}

function befall(workspace: string, backup: string, other: Buffer, { mishap, file, byte }) {
  const [cache, ledger] = [join(workspace, CACHE), join(workspace, LEDGER)];
  const files = filesIn(cache);
  const path = files[file % files.length];
  const bytes = path ? readFileSync(path) : Buffer.alloc(0);
  const place = byte % bytes.length;
  if (mishap === 'delete') rmSync(cache, { recursive: true, force: true });
  if (mishap === 'delete one' && path) rmSync(path);
  if (mishap === 'flip' && bytes.length > 0)
    writeFileSync(path, bytes.fill(bytes[place] ^ 1, place, place + 1));
  if (mishap === 'cut' && bytes.length > 0) writeFileSync(path, bytes.subarray(0, place));
  if (mishap === 'zero' && bytes.length > 0) writeFileSync(path, bytes.fill(0, place));
  if (mishap === 'back up' && existsSync(ledger))
    cpSync(join(workspace, 'ledger'), join(backup, 'ledger'), { recursive: true });
  if (mishap === 'old cache' && existsSync(join(backup, CACHE)))
    cpSync(join(backup, CACHE), cache, { recursive: true });
  if (mishap === 'old ledger' && existsSync(join(backup, LEDGER)))
    writeFileSync(ledger, readFileSync(join(backup, LEDGER)));
  if (mishap === 'other ledger' && existsSync(ledger)) writeFileSync(ledger, other);
}

test('the cache never changes an answer', async () => {
  const other = sandbox();
  for (const task_id of IDS) await (await other.open()).record({ task_id, agent: 'y', at: AT });
  const parent = temporaryFolder();
  let [runs, cached] = [0, 0];
  const steps = fc.array(fc.oneof({ arbitrary: command, weight: 2 }, mishap), {
    minLength: 8,
    maxLength: 24,
  });
  await fc.assert(
    fc.asyncProperty(steps, async (steps) => {
      const [workspace, backup, copy] = ['own', 'backup', 'copy'].map((name) =>
        join(parent, `${name}${runs}`),
      );
      runs += 1;
      mkdirSync(workspace);
      const longLived = await openWatcher({ workspace });
      for (const step of steps) {
        if (!('mishap' in step)) {
          await perform(await openWatcher({ workspace }), step);
          continue;
        }
        cached += Number(filesIn(join(workspace, CACHE)).length > 0);
        befall(workspace, backup, readFileSync(other.path(LEDGER)), step);
        const expected = await withoutCache(workspace, copy);
        expect(await answers(workspace)).toBe(expected);
        expect(await answers(workspace, longLived)).toBe(expected);
      }
      expect(await answers(workspace)).toBe(await withoutCache(workspace, copy));
    }),
    { seed: 6, numRuns: 40 },
  );
  expect(cached).toBeGreaterThan(100);
}, 120_000);

function longHistory(events = 6010) {
  const box = sandbox();
  writeHistory(box.root, { events, open: 10 });
  return box;
}

test('with a cache, the everyday commands do not read the old lines', () => {
  const box = longHistory();
  box.run(['status']);
  // Decay, which leaves the size and the time alone.
  const ledger = readFileSync(box.path(LEDGER));
  box.run(['record', 'first']);
  writeFileSync(
    box.path(LEDGER),
    Buffer.concat([
      ledger.fill('x', 1000, 1100),
      readFileSync(box.path(LEDGER)).subarray(ledger.length),
      Buffer.from('\n'),
    ]),
  );

  expect(box.json(['status'])).toMatchObject({ counts: { open: 11 }, warnings: [] });
  expect(box.json(['record', 't77']).events).toMatchObject([{ attempt: 2 }]);
  expect(box.json(['record', 'other', '--key', 'key-70'])).toMatchObject({
    events: [],
    tasks: [{ task_id: 't70' }],
  });
  expect(box.json(['doctor']).ok).toBe(false);
  expect(box.json(['status']).warnings).toEqual([expect.stringContaining('ledger line 4')]);
});

test('a refusal leaves the cache as it is', () => {
  const box = longHistory(100);
  box.run(['status']);
  const files = filesIn(box.path(CACHE));

  expect(box.run(['close', 'nobody', '--status', 'done']).stderr).toContain('nobody');
  expect(box.run(['status', 'nobody']).stderr).toContain('nobody');
  expect(files).toHaveLength(2);
  expect(filesIn(box.path(CACHE))).toEqual(files);
});

test('the snapshot does not grow with history', () => {
  const [young, old] = [2010, 20_010].map((events) => {
    const box = longHistory(events);
    box.run(['status']);
    return statSync(filesIn(box.path(CACHE)).find((path) => path.endsWith('snapshot'))).size;
  });
  expect(old).toBeLessThan(young * 1.25);
});

test('stricter breakers see the trouble that the cache had left out', async () => {
  const box = sandbox();
  await (await box.open()).record({ task_id: 't1', title: 'Digest', at: minutesAgo(200) });
  await (await box.open()).close('t1', { status: 'failure', at: minutesAgo(190) });
  expect((await (await box.open()).status()).holds).toEqual([]);
  box.write('watcher.config.json', '{"breakers":{"series_failing":{"strikes":1,"wait":"9d"}}}');
  expect((await (await box.open()).status()).holds).toMatchObject([{ series: 'digest' }]);
});

test('a hook that runs out of time says so, and the next one goes on from there', async () => {
  const box = longHistory(60_010);
  const shares: number[] = [];
  let briefing: string | undefined;
  while (briefing === undefined) {
    const context = await openContext({ workspace: box.root }, Date.now() + 250);
    briefing = await tell(context, { session: 's', program: 'watcher' }, 'start').catch(
      (error) => void shares.push(Number(error.message.match(/being rebuilt, and is (\d+)% done/)[1])),
    );
  }
  expect(briefing).toContain('open0');
  expect(shares.length).toBeGreaterThan(0);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
}, 60_000);

test('processes that all miss the cache come to the same answer', async () => {
  const box = longHistory(30_010);
  const all = [1, 2, 3, 4].map((n) => box.start(['record', `t${n}`, '--json']));
  expect(await Promise.all(all.map(({ closed }) => closed))).toEqual([0, 0, 0, 0]);
  expect(all.map(({ lines }) => lines()[0].events[0].attempt)).toEqual([2, 2, 2, 2]);
  expect(box.json(['status']).counts.open).toBe(14);
});
