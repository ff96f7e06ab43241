import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { collect, LEDGER, sandbox } from '../support/sandbox.js';

test('a ledger of format 1 opens whole, and takes further events', async () => {
  const box = sandbox();
  box.write(LEDGER, readFileSync('test/fixtures/ledger-v1.jsonl'));
  const watcher = await box.open();
  expect(await watcher.doctor()).toMatchObject({ ok: true, counts: { events: 30, open: 6 } });
  const types = new Set((await collect(watcher.log())).map(({ type }) => type));
  expect([...types].sort()).toEqual(
    'close dispatch launch observe receipt reopen repair reset verdict'.split(' '),
  );
  const { tasks } = await watcher.status({ all: true });
  const expected = [
    { task_id: 'claude-a1', session: 'claude/s1', agent: 'claude/Explore' },
    {
      task_id: 'judged',
      check: 'exit 0',
      verdict: 'rejected',
      verdict_reasons: [{ code: 'missing_failure_impact' }, { code: 'step_failed' }],
      verdict_outdated: true,
    },
    { task_id: 'seen', agent: 'gemini', status_detected: 'done', dispatched_at: '2026-01-05T09:02:00.000Z' },
    { task_id: 'retried', attempt: 2, team: 'dev', branch: 'task/1', title: '주간 보고서', series: 'weekly' },
    { task_id: 'diagnose-empty2', group: 'not_started', diagnosis: { series: 'inbox' } },
    {
      task_id: 'remote',
      host: 'builder',
      remote: true,
      read_path: 'ledger/events/remote.pr',
      pr_url: 'https://example.com/pull/1',
      warnings: [expect.stringContaining('is empty')],
    },
    { task_id: 'ran', close_status: 'done', log_path: box.path('ledger/logs/ran.log') },
    { task_id: 'other', close_status: 'merged', close_note: 'it was fine' },
    { task_id: 'child', parent: 'retried', close_kind: 'infra', crash: true, work_dir: box.path('work') },
  ];
  for (const task of expected)
    expect(tasks.find(({ task_id }) => task_id === task.task_id)).toMatchObject(task);
  expect((await watcher.record({ task_id: 'retried', key: 'k1' })).events).toEqual([]);
  expect((await watcher.record({ task_id: 'new' })).events).toMatchObject([{ seq: 31 }]);
});
