import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, fleet } from '../support/fleet.js';

const AGENTS = ['a', 'b'];
const SERIES = ['s', 't'];
const APPLICANTS = AGENTS.flatMap((agent) => SERIES.map((series) => ({ agent, series })));
const OPTIONS = { seed: 5, numRuns: 40 };

const id = fc.constantFrom('t1', 't2', 't3', 't4', 't5');
const applicant = fc.constantFrom(...APPLICANTS);
const marker = fc.constantFrom(
  ['failure-envelope.json', '{}'],
  ['failure-envelope.json', '{}'],
  ['failure-envelope.json', '{"kind":"transient"}'],
  ['failure-envelope.json', '{"kind":"evidence"}'],
  ['supervisor-crash-marker.json', '{}'],
  ['result.json', '{}'],
);
const status = fc.constantFrom('failure', 'failure', 'zero_source', 'zero_source', 'cancelled', 'merged');
const step = fc.record({
  id,
  applicant,
  pause: fc.constantFrom(1, 1, 5, 12, 41, 70, 400),
  ending: fc.oneof(
    fc.record({ marker }),
    fc.record({ status }),
    fc.record({ marker, status }),
    fc.constant({}),
  ),
});

/** Lives through the steps, and returns the time at their end. Whatever the product refuses is passed over. */
async function live(box, steps, fields) {
  const refused = (error) => expect(['not_admitted', 'already_closed', 'unknown_task']).toContain(error.code);
  let minutes = 0;
  for (const { id, applicant, pause, ending, skew = 0 } of steps) {
    minutes += pause;
    await box.record(id, minutes + skew, { ...applicant, ...fields }).catch(refused);
    if (ending.marker)
      box.marker(`${id}.${ending.marker[0]}`, ending.marker[1], box.at(minutes + skew + 0.2));
    if (ending.status) await box.close(id, minutes + skew + 0.4, ending.status, { note: 'n' }).catch(refused);
  }
  return minutes + 1;
}

const history = fc.array(step, { minLength: 8, maxLength: 25 });
const jumbled = fc.array(
  fc
    .tuple(step, fc.constantFrom(0, 0, 0, -30, -3 * DAY, 4000 * DAY))
    .map(([each, skew]) => ({ ...each, skew })),
  { minLength: 8, maxLength: 25 },
);

test('a success never trips a rule', async () => {
  let sawHolds = 0;
  await fc.assert(
    fc.asyncProperty(history, applicant, async (steps, winner) => {
      const box = await fleet();
      const now = await live(box, steps, {});
      const answers = () => Promise.all(APPLICANTS.map((each) => box.answer(now, each)));
      const before = await answers();
      await box.ended('fine', now, 'done', winner);
      for (const [index, answer] of (await answers()).entries()) {
        const rules = answer.match(/(agent|series)_\w+ \d+/g) ?? [];
        expect(rules.filter((rule) => !before[index].includes(rule))).toEqual([]);
      }
      expect(await box.answer(now, winner)).toBe('admitted');
      sawHolds += Number(before.some((answer) => answer.includes('_')));
    }),
    OPTIONS,
  );
  expect(sawHolds).toBeGreaterThan(10);
});

test('every hold ends when it says, whatever the order of the times', async () => {
  let sawHolds = 0;
  await fc.assert(
    fc.asyncProperty(jumbled, async (steps) => {
      const box = await fleet();
      const now = await live(box, steps, {});
      for (const each of APPLICANTS) {
        const { admitted, retry_at } = await box.watcher.admit({ ...each, at: box.at(now) });
        if (admitted) continue;
        sawHolds += 1;
        // A dispatch that was recorded without asking can be the probe, and hold on until it stalls.
        const { retry_at: again } = await box.watcher.admit({ ...each, at: retry_at });
        expect((await box.watcher.admit({ ...each, at: again ?? retry_at })).admitted).toBe(true);
        expect(Date.parse(again ?? retry_at)).toBeLessThanOrEqual(box.at(now + 7 * DAY).getTime());
      }
    }),
    OPTIONS,
  );
  expect(sawHolds).toBeGreaterThan(10);
});

test('replay agrees with every recorded admission, with the files gone', async () => {
  let probes = 0;
  await fc.assert(
    fc.asyncProperty(fc.oneof(history, jumbled), async (steps) => {
      const box = await fleet();
      await live(box, steps, { if_admitted: true });
      box.remove('ledger/events');
      const { recorded, blocked } = await box.watcher.replay();
      expect([recorded.agreed, recorded.disagreed, blocked]).toEqual([recorded.admissions, [], 0]);
      probes += box.read('ledger/delegations.jsonl').split('"probe":true').length - 1;
    }),
    { ...OPTIONS, numRuns: 80 },
  );
  expect(probes).toBeGreaterThan(20);
});
