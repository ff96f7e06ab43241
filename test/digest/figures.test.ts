import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { openInspector } from '../../src/open-inspector.js';
import { activity } from '../../src/web/views/activity.js';
import { lengthOf } from '../../src/web/views/filters.js';
import { temporaryFolder } from '../support/sandbox.js';
import { DONE, event, FAILED, used, writeLedger } from './history.js';

const attempt = fc.record({
  agent: fc.constantFrom('a', 'b', 'c'),
  repo: fc.constantFrom('shop', 'manual'),
  // On both sides of the period's start, and never near it.
  hours: fc.constantFrom(1, 5, 20, 30, 200),
  cents: fc.option(fc.nat(500), { nil: undefined }),
  seen: fc.constantFrom(DONE, FAILED),
  close: fc.constantFrom(undefined, 'done', 'failure', 'cancelled'),
});
const tasks = fc.array(fc.array(attempt, { minLength: 1, maxLength: 3 }), { maxLength: 25, size: 'max' });

function eventsOf(attempts, id: string) {
  return attempts.flatMap(({ agent, repo, hours, cents, seen, close }, index) => {
    const of = (type: string, fields) => event(type, id, hours, { attempt: index + 1, ...fields });
    return [
      of('dispatch', { agent, repo }),
      of('finish', used(cents === undefined ? {} : { cost_usd: cents / 100 })),
      of('observe', { seen }),
      ...(close ? [of('close', { status: close })] : []),
    ];
  });
}

/** Worked out from the plan, and not from the ledger. */
function expectedOf(attempts) {
  const costs = attempts.flatMap(({ cents }) => cents ?? []);
  return {
    attempts: attempts.length,
    failures: attempts.filter(({ seen, close }) => (close ? close === 'failure' : seen === FAILED)).length,
    cost_usd: costs.length === 0 ? null : costs.reduce((a, b) => a + b) / 100,
    attempts_without_cost: attempts.length - costs.length,
  };
}

/** The page's charts have these figures, in this order, and draw each attempt once. */
async function expectOnThePage(workspace: string, repo: string, { total, agents }) {
  const inspector = await openInspector({ workspace });
  const report = await inspector.period(lengthOf('24h'), repo);
  inspector.dispose();
  const page = activity(report, { agent: '', range: '24h', nowMs: Date.now(), zoneOffsetMs: 0 });
  const sum = (items, key: string) => items.reduce((sum, item) => sum + item[key], 0);
  expect(page).toMatchObject({ total, lanes: agents });
  expect([sum(page.outcomes, 'succeeded'), sum(page.outcomes, 'failed')]).toEqual([
    total.successes,
    total.failures,
  ]);
  for (const { timeline, attempts, failures } of page.lanes) {
    const { bars, piles } = timeline;
    expect(bars.length + sum(piles, 'total')).toBe(attempts);
    expect(bars.filter(({ result }) => result === 'failed').length + sum(piles, 'failed')).toBe(failures);
  }
}

test("the page's figures and the digest's are those of stats, and all are right", async () => {
  const parent = temporaryFolder();
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(tasks, async (tasks) => {
      const workspace = `${parent}/${runs++}`;
      writeLedger(
        workspace,
        tasks.flatMap((attempts, n) => eventsOf(attempts, `t${n}`)),
      );
      const watcher = await openWatcher({ workspace });
      const [stats, digest] = [await watcher.stats({ since: '24h' }), await watcher.status({ since: '24h' })];
      const recent = tasks.flat().filter(({ hours }) => hours < 24);
      expect(stats.total).toMatchObject(expectedOf(recent));
      for (const row of stats.agents)
        expect(row).toMatchObject(expectedOf(recent.filter(({ agent }) => agent === row.agent)));
      expect(digest).toMatchObject({ total: stats.total, agents: stats.agents });
      await expectOnThePage(workspace, '', stats);

      const ofShop = await watcher.status({ since: '24h', repo: 'shop' });
      expect(ofShop.total).toMatchObject(expectedOf(recent.filter(({ repo }) => repo === 'shop')));
      await expectOnThePage(workspace, 'shop', ofShop);
      expect((await watcher.stats()).total).toMatchObject(expectedOf(tasks.flat()));
      await watcher.dispose();
    }),
    { seed: 16, numRuns: 30 },
  );
});
