import { appendFileSync, mkdirSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { appendsOf, RELEASES, releasedFile, reportsOf } from '../support/releases.js';
import { collect, LEDGER, parseJsonl, sandbox } from '../support/sandbox.js';

/** The time at which 13d1408 made the stored reports. */
const NOW = new Date('2026-12-31T04:45:00.000Z');

interface Difference {
  lines: number;
  field: string;
  released: unknown;
  today: unknown;
}

/** Where 13d1408 was at fault. Each entry says what was wrong, and picks out the differences that mend it. */
const CORRECTED: Record<string, (difference: Difference, today: Record<string, unknown>) => boolean> = {
  'a stalled task was offered `status`, which changes nothing': ({ field, released }, today) =>
    /^inspect$|^watcher status /.test(String(released)) && today[beside(field, 'group')] === 'stalled',
  'accepted work was offered `diff`, and then a merge that nothing checked': ({ field }, today) =>
    /\.next_\w+$/.test(field) && today[beside(field, 'next_action')] === 'land',
  'a run that was lost with its worker counted as a failure': ({ field }, today) =>
    /\.(cause|group|next_\w+)$/.test(field) && field.startsWith('status.tasks.')
      ? today[beside(field, 'cause')] === 'interrupted'
      : /^stats\.|^status\.(holds|counts|tasks$)/.test(field) && Object.values(today).includes('interrupted'),
  'a branch that git did not answer for was called unmerged': ({ field }, today) =>
    field.startsWith('status.unmerged')
      ? Boolean(today['status.merge_unknown'])
      : /\.next_\w+$/.test(field) && today[beside(field, 'standing')] === 'merge_unknown',
};

/** Another field of the same task. */
const beside = (field: string, name: string) => field.replace(/\w+$/, name);

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: NOW }));
afterEach(() => void vi.useRealTimers().unstubAllEnvs());

describe.each(RELEASES)('the ledger that %s wrote', (release) => {
  const ledger = releasedFile(release, 'ledger.jsonl');

  // Another host goes by the ledger alone, and so sees the workers as they were. Its own finds every process gone
  // and asks git, which is slow, so it looks less often.
  test.each([
    ['other', 1],
    ['builder', 8],
  ])('gives what 13d1408 gave on the host %s, append by append', async (host, stride) => {
    vi.stubEnv('WATCHER_HOST', host);
    const box = sandbox();
    mkdirSync(box.path('ledger/events'), { recursive: true });
    const watcher = await box.open();
    const appends = appendsOf(ledger);
    const steps = parseJsonl(releasedFile(release, `reports-on-${host}.jsonl.gz`));
    expect(steps).toHaveLength(appends.length);

    const expected: Record<string, unknown> = {};
    const firstDifferences = new Map<string, Difference>();
    for (const [index, { lines, set, gone = [] }] of steps.entries()) {
      Object.assign(expected, set);
      for (const field of gone) delete expected[field];
      appendFileSync(box.path(LEDGER), appends[index]);
      if ((steps.length - 1 - index) % stride !== 0) continue;
      const today = await reportsOf(watcher);
      for (const [field, released] of Object.entries(expected)) {
        if (today[field] === released || firstDifferences.has(field)) continue;
        const difference = { lines, field, released, today: today[field] };
        if (!Object.values(CORRECTED).some((mends) => mends(difference, today)))
          firstDifferences.set(field, difference);
      }
    }
    expect([...firstDifferences.values()].map((each) => JSON.stringify(each))).toEqual([]);
    expect(box.read(LEDGER)).toBe(ledger);
  });

  test('is whole, and `log` prints its lines as 13d1408 did', async () => {
    const box = sandbox();
    box.write(LEDGER, ledger);
    const watcher = await box.open();
    expect(await watcher.doctor()).toMatchObject({ ok: true });
    expect(await collect(watcher.log())).toEqual(parseJsonl(releasedFile(release, 'log.jsonl.gz')));
  });

  test('takes the record that it kept with --best-effort', async () => {
    vi.stubEnv('WATCHER_HOST', 'builder');
    const box = sandbox();
    const kept = releasedFile(release, 'kept.json');
    box.write(LEDGER, ledger);
    box.write('ledger/.local/outbox/1-kept.json', kept);
    const { task_id, agent, team, title, series, branch, base, owner, check, at, process } =
      JSON.parse(kept).command;
    expect(await box.task(task_id)).toMatchObject({
      ...{ agent, team, title, series, branch, check, base: base ?? null, owner: owner ?? null },
      pid: process.pid,
      dispatched_at: at,
      deadline_at: new Date(Date.parse(at) + 45 * 60_000).toISOString(),
      expected_result_paths: [box.path('out/kept.md')],
    });
  });
});
