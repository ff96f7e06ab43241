import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProgram } from '../../scripts/programs.mjs';
import { configured, dashboard } from '../support/dashboard.js';

async function metricsOfAFleet() {
  const box = await configured({ routines: { backup: { every: '1d' } } });
  for (const [task_id, agent] of [
    ['job-1', 'codex'],
    ['job-2', 'Codex'],
    ['job-3', '작업자 "a\\b"'],
    ['job-4', undefined],
    ['job-5', 'claude'],
  ])
    await box.watcher.record({ task_id, agent });
  for (const id of ['job-1', 'job-2']) box.marker(`${id}.failure-envelope.json`, '{}');
  await box.watcher.close('job-5', { status: 'done' });
  const usage = { input_tokens: 900, output_tokens: 40 };
  const ending = {
    type: 'result',
    subtype: 'success',
    is_error: false,
    result: 'Done.',
    total_cost_usd: 0.25,
    usage,
  };
  await box.watcher.run({ task_id: 'job-6', agent: 'claude', command: ['echo', JSON.stringify(ending)] });
  return (await box.get('/metrics')).body;
}

test('the metrics count tasks, holds, outcomes and known costs, name no task, and are all in the manual', async () => {
  const text = await metricsOfAFleet();
  const samples = text.split('\n').filter((line) => line && !line.startsWith('#'));
  expect(samples).toEqual(
    expect.arrayContaining([
      'watcher_open_tasks{group="failed_or_crashed"} 2',
      'watcher_open_tasks{group="pending"} 2',
      'watcher_open_tasks{group="stalled"} 0',
      'watcher_agent_open_tasks{agent="codex"} 2',
      'watcher_overdue_routines 1',
      'watcher_unmerged_tasks 0',
      'watcher_holds{rule="agent_infra"} 1',
      'watcher_agent_holds{agent="codex"} 1',
      'watcher_ended_attempts{period="1h",result="succeeded"} 1',
      'watcher_cost_usd{period="24h",agent="claude"} 0.25',
      'watcher_tokens{period="1h",agent="claude",direction="output"} 40',
      'watcher_attempts_without_cost{period="24h",agent="claude"} 1',
      'watcher_attempts_without_tokens{period="24h",agent="codex"} 2',
      'watcher_events_total 9',
    ]),
  );
  expect(text).not.toMatch(/job-|watcher_cost_usd.*codex/);
  const documented = readFileSync('docs/dashboard.md', 'utf8').match(/(?<=^\| `)watcher_\w+/gm);
  expect(new Set(samples.map((sample) => sample.match(/^\w+/)[0]))).toEqual(new Set(documented));
});

test.skipIf(!findProgram('promtool'))('promtool accepts them, of an empty ledger too', async () => {
  for (const input of [await metricsOfAFleet(), (await (await dashboard()).get('/metrics')).body]) {
    expect(input).toContain('watcher_events_total');
    expect(spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
  }
});
