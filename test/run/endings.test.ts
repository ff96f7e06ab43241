import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';

const captured = (name: string) => resolve(`test/fixtures/headless/${name}.txt`);
const DAY_MS = 86_400_000;

test("a client's run is in the task, and a result that came before a hang is kept", () => {
  const box = sandbox();
  box.run(['run', 't1', '--timeout', '1s', '--', 'sh', '-c', 'cat "$0"; sleep 30', captured('claude-work')]);
  expect(box.json(['status', 't1']).tasks).toMatchObject([
    {
      group: 'crashed_with_deliverable',
      cause: 'timeout',
      failure: null,
      summary: 'Wrote a.txt.',
      worker_session: expect.any(String),
      usage: {
        cost_usd: expect.closeTo(0.00056, 8),
        input_tokens: 40,
        output_tokens: 20,
        model: 'example-model',
      },
    },
  ]);
});

test('a cause is shown wherever the failure is, and a reset is believed for 8 days', () => {
  const box = sandbox();
  box.run(['run', 't1', '--', 'cat', captured('claude-usage-limit')]);
  const [task] = box.json(['status', 't1']).tasks;
  expect(task).toMatchObject({ cause: 'usage_limit', failure: { kind: 'transient' } });
  expect(Date.parse(task.retry_at) - Date.parse(task.marker_at)).toBe(8 * DAY_MS);
  expect(box.run(['status']).stdout).toContain('usage_limit');
  for (const command of [['briefing'], ['status', 't1']])
    expect(box.run(command).stdout).toMatch(/^(?=.*usage_limit).*once\s+the\s+limit\s+has\s+reset/s);

  box.run(['close', 't1', '--status', 'failure', '--cause', 'auth']);
  expect(box.json(['status', 't1']).tasks[0].cause).toBe('auth');
  expect(box.run(['log', 't1']).stdout).toContain('failure, auth');
});
