import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { temporaryFolder } from '../support/sandbox.js';
import { DONE, event, FAILED, used, writeLedger } from './history.js';

const attempt = fc.record({
  agent: fc.constantFrom('a', 'b', 'c'),
  // On both sides of the period's start, and never near it.
  hours: fc.constantFrom(1, 5, 20, 30, 200),
  cents: fc.option(fc.nat(500), { nil: undefined }),
  seen: fc.constantFrom(DONE, FAILED),
  close: fc.constantFrom(undefined, 'done', 'failure', 'cancelled'),
});
const tasks = fc.array(fc.array(attempt, { minLength: 1, maxLength: 3 }), { maxLength: 25, size: 'max' });

function eventsOf(attempts, id: string) {
  return attempts.flatMap(({ agent, hours, cents, seen, close }, index) => {
    const of = (type: string, fields) => event(type, id, hours, { attempt: index + 1, ...fields });
    return [
      of('dispatch', { agent }),
      of('observe', used(cents === undefined ? {} : { cost_usd: cents / 100 }, seen)),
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

test("the digest's figures are those of stats, and both are right", async () => {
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
      expect((await watcher.stats()).total).toMatchObject(expectedOf(tasks.flat()));
      await watcher.dispose();
    }),
    { seed: 16, numRuns: 30 },
  );
});
