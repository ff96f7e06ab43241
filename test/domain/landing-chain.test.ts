import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findChain } from '../../src/domain/landing/chain.js';

const GATE = { command: 'gate', folder: '', source: 'gate' };
const OWN = { command: 'own', folder: '', source: 'task' };

const entry = (id: string, more = {}) => ({
  id,
  tip: `fork ${id}`,
  fork: 'fork',
  parents: [],
  checks: [GATE],
  ...more,
});
const entries = (count: number, more = {}) => Array.from({ length: count }, (_, n) => entry(`t${n}`, more));

/** A commit is the words of what it holds. `fails` gets them, the command, and the number of the run. */
async function search(queue, fails, conflicts = (_has: string[], _id: string) => false) {
  const runs: { commit: string; command: string; failed: boolean }[] = [];
  const { links, left } = await findChain('base', queue, {
    merge: (onto, { id }) => (conflicts(onto.split(' '), id) ? { reason: 'conflict' } : `${onto} ${id}`),
    async check({ commit }, checks) {
      for (const check of checks) {
        const failed = Boolean(fails(commit.split(' '), check.command, runs.length));
        runs.push({ commit, command: check.command, failed });
        if (failed) return { check, detail: 'red' };
      }
    },
  });
  const reasons = Object.fromEntries([...left].map(([id, { reason }]) => [id, reason]));
  return { landed: links.map(({ entry }) => entry.id), commit: links.at(-1)?.commit, left, reasons, runs };
}

test('sixteen sound tasks take one run, and a command that they share runs once', async () => {
  expect((await search(entries(16), () => false)).runs).toHaveLength(1);
  const { runs } = await search(entries(16, { checks: [GATE, OWN] }), () => false);
  expect(runs.map(({ command }) => command)).toEqual(['gate', 'own']);
});

test.each([GATE, OWN])(
  'one bad task of sixteen takes at most 8 runs of $command, wherever it is',
  async (check) => {
    for (let bad = 0; bad < 16; bad++) {
      const queue = entries(16, { checks: [check] });
      const { landed, left, runs } = await search(queue, (has) => has.includes(`t${bad}`));
      expect(landed).toHaveLength(15);
      expect([...left]).toMatchObject([
        [`t${bad}`, { reason: 'fails_with_base', after: landed.slice(0, bad) }],
      ]);
      expect(runs.length).toBeLessThanOrEqual(8);
    }
  },
);

test('a task lands if it conflicted only with one that is left', async () => {
  const { landed } = await search(
    entries(2),
    (has) => has.includes('t0'),
    (has, id) => id === 't1' && has.includes('t0'),
  );
  expect(landed).toEqual(['t1']);
});

test('a red base blames nobody, in few runs', async () => {
  const queue = entries(16).map((each, n) => ({ ...each, passedAt: String(10 + n) }));
  const { reasons, runs } = await search(queue, () => true);
  expect(Object.values(reasons)).toEqual(Array(16).fill('base_failing'));
  expect(runs.length).toBeLessThanOrEqual(7);
});

test('the task that mends a red base lands with the others, despite a bad one before it', async () => {
  const queue = [
    entry('docs', { passedAt: '1' }),
    entry('bad', { passedAt: '2' }),
    entry('fix', { passedAt: '3' }),
  ];
  const found = await search(queue, (has) => has.includes('bad') || !has.includes('fix'));
  expect([found.landed, found.reasons]).toEqual([['fix', 'docs'], { bad: 'fails_with_base' }]);
});

test('nobody is blamed when what the check needs goes down in mid-search', async () => {
  for (let downAt = 1; downAt < 5; downAt++) {
    const { reasons } = await search(entries(8), (has, _, run) => run >= downAt || has.includes('t7'));
    expect(Object.values(reasons)).toEqual(Array(8).fill('base_failing'));
  }
});

test.each([
  [
    'is meant to fail without its task',
    (has) => has.includes('base') || !has.includes('t0'),
    'fails_with_base',
  ],
  ['was broken by the base', (has) => has.includes('base'), 'base_failing'],
  ['fails everywhere by now', () => true, 'base_failing'],
  ['fails only on the merge', (has) => has.includes('base') && has.includes('t0'), 'fails_with_base'],
])("a task's own check that %s", async (_, fails, reason) => {
  const queue = [entry('t0', { checks: [GATE, OWN] }), entry('t1')];
  const found = await search(queue, (has, command) => command === 'own' && fails(has));
  expect([found.landed, found.reasons]).toEqual([['t1'], { t0: reason }]);
});

test('a failure that does not come again is chance', async () => {
  const found = await search(entries(3), (_has, _command, run) => run === 0);
  expect([found.landed, found.reasons]).toEqual([['t0', 't1'], { t2: 'flaky_check' }]);
});

test('a stacked task lands after its parent, or not at all', async () => {
  const queue = [
    entry('child', { parents: ['parent'] }),
    entry('parent'),
    entry('orphan', { parents: ['open'] }),
  ];
  expect((await search(queue, () => false)).landed).toEqual(['parent', 'child']);
  expect((await search(queue, (has) => has.includes('parent'))).reasons).toEqual({
    parent: 'fails_with_base',
    child: 'parent_not_landed',
    orphan: 'parent_not_landed',
  });
});

test('on any input, the last commit has passed every check, and each task is landed or left', async () => {
  const ids = entries(9).map(({ id }) => id);
  const id = fc.constantFrom(...ids);
  const world = fc.record({
    tasks: fc.tuple(
      ...ids.map((each) =>
        fc.record({
          id: fc.constant(each),
          parents: fc.oneof(
            { weight: 5, arbitrary: fc.constant([]) },
            { weight: 1, arbitrary: fc.tuple(id) },
          ),
          checks: fc.constantFrom([GATE], [GATE, OWN]),
          passedAt: fc.constantFrom('1', '2', undefined),
        }),
      ),
    ),
    // Each set fails once all of it is merged, so an empty one is a red base.
    failing: fc.array(fc.tuple(fc.constantFrom('gate', 'own'), fc.array(id, { maxLength: 2 })), {
      maxLength: 3,
    }),
    conflicting: fc.array(fc.tuple(id, id), { maxLength: 3 }),
    flakes: fc.oneof(fc.constant([]), fc.array(fc.nat(20), { maxLength: 6 })),
  });
  const property = fc.asyncProperty(world, async ({ tasks, failing, conflicting, flakes }) => {
    const isRed = (has, command) =>
      failing.some(([which, set]) => which === command && set.every((each) => has.includes(each)));
    const queue = tasks.map((task) => entry(task.id, task));
    const { landed, commit, left, runs } = await search(
      queue,
      (has, command, run) => isRed(has, command) || flakes.includes(run),
      (has, added) => conflicting.some(([a, b]) => a === added && has.includes(b)),
    );

    expect([...landed, ...left.keys()].sort()).toEqual(ids);
    for (const task of queue.filter((each) => landed.includes(each.id))) {
      for (const { command } of task.checks)
        expect(runs.findLast((run) => run.commit === commit && run.command === command)?.failed).toBe(false);
      expect(landed.slice(0, landed.indexOf(task.id))).toEqual(expect.arrayContaining(task.parents));
    }
    if (flakes.length > 0) return;
    for (const [task, obstacle] of left) {
      expect(obstacle.reason).not.toBe('flaky_check');
      if (obstacle.reason === 'base_failing') expect(isRed([], obstacle.check.command)).toBe(true);
      if (obstacle.reason !== 'fails_with_base') continue;
      expect(isRed([...obstacle.after, task], obstacle.check.command)).toBe(true);
      expect(isRed([], obstacle.check.command)).toBe(false);
    }
  });
  await fc.assert(property, { numRuns: 1500 });
});
