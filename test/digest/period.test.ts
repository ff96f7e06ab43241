import { expect, test } from 'vitest';
import { segmentOf } from '../../src/domain/ledger/events.js';
import { SegmentDates } from '../../src/domain/state/segment-dates.js';
import { collect, sandbox } from '../support/sandbox.js';
import { event, FAILED, hoursAgo, used, writeLedger } from './history.js';

const tasks = (prefix: string, count: number, hours: number) =>
  Array.from({ length: count }, (_, index) => [
    event('dispatch', prefix + index, hours),
    event('close', prefix + index, hours, { status: 'done' }),
  ]).flat();

test('a period is found wherever an import or a wrong clock has put its events', async () => {
  const box = sandbox();
  const parts = [tasks('a', 300, 90), tasks('b', 2, 3), tasks('c', 600, 50), tasks('d', 200, 1)];
  writeLedger(box.root, [...parts.flat(), ...tasks('imported', 300, 900)]);
  const watcher = await box.open();
  const recent = (await collect(watcher.log())).filter(({ task_id }) => /^[bd]/.test(task_id));
  expect(await collect(watcher.log({ since: '12h' }))).toEqual(recent);
  expect((await watcher.stats({ since: '12h' })).total.attempts).toBe(202);
  expect(box.run(['log', 'b1', '--since', '4h']).stdout).toMatch(/dispatch.*\n.*close.*\n$/);
  expect(box.run(['log', 'b1', '--since', '2h']).stdout).toBe('');
});

test('only the segments that have an event of the period are to be read', () => {
  const dates = new SegmentDates(new Map());
  const recent = [700, 70_000, 99_999];
  const [longAgo, now] = [hoursAgo(90), hoursAgo(0)];
  for (let seq = 1; seq <= 100_000; seq++) dates.note({ seq, at: recent.includes(seq) ? now : longAgo });
  expect(dates.since(hoursAgo(12))).toEqual(recent.map(segmentOf));
});

test('a cost that nobody gave is unknown, and a sum says how many attempts it lacks', () => {
  const box = sandbox();
  writeLedger(box.root, [
    event('dispatch', 'a', 5, { agent: 'claude', series: 's' }),
    event('finish', 'a', 5, used({ cost_usd: 0.1, input_tokens: 1000, output_tokens: 50 })),
    event('observe', 'a', 5, { seen: FAILED }),
    event('dispatch', 'a', 4, { attempt: 2 }),
    event('close', 'a', 4, { attempt: 2, status: 'done' }),
    event('finish', 'a', 4, { attempt: 2, ...used({ cost_usd: 0.2, input_tokens: 500, output_tokens: 5 }) }),
    event('dispatch', 'b', 3, { agent: 'claude', series: 's' }),
    event('dispatch', 'c', 3, { agent: 'codex' }),
    event('finish', 'c', 3, used({ input_tokens: 7, output_tokens: 3 })),
  ]);
  for (const period of [[], ['--since', '6h']]) {
    expect(box.json(['stats', ...period])).toMatchObject({
      total: { cost_usd: 0.3, attempts_without_cost: 2, input_tokens: 1507, attempts_without_tokens: 1 },
      agents: [
        { agent: 'claude', cost_usd: 0.3, attempts_without_cost: 1 },
        { agent: 'codex', cost_usd: null, output_tokens: 3 },
      ],
      series: [
        { series: 's', cost_usd: 0.3 },
        { series: 'c', cost_usd: null },
      ],
    });
  }
  const { stdout } = box.run(['stats']);
  expect(stdout).toMatch(/^claude .* \$0\.30\+ +2k\+ .*\ncodex [^$]*\n\n/m);
  expect(stdout).toContain('Cost: $0.30, and unknown for 2 attempts.');
});
