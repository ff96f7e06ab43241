import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';

const printing = (name: string) => ({ command: ['cat', resolve(`test/fixtures/headless/${name}.txt`)] });
const BOTH = ['agent_infra', 'series_failing'];

// From what a worker prints to what the breakers make of it: the rules that refuse after one such run, and after two.
test.each([
  ['usage_limit', printing('claude-usage-limit'), ['agent_infra'], ['agent_infra']],
  ['usage_limit', printing('codex-usage-limit'), ['agent_infra'], ['agent_infra']],
  ['usage_limit', printing('gemini-usage-limit-stream'), ['agent_infra'], ['agent_infra']],
  ...['claude-no-credit', 'copilot-auth', 'opencode-auth', 'pi-auth', 'qwen-auth'].map((name) => [
    'auth',
    printing(name),
    ['agent_infra'],
    ['agent_infra'],
  ]),
  ...['claude-overload', 'codex-overload', 'codex-cut-stream'].map((name) => [
    'overload',
    printing(name),
    [],
    [],
  ]),
  ['not_started', printing('claude-blocked'), [], BOTH],
  ['not_started', { command: ['no-such-program'] }, [], BOTH],
  ['killed', { command: ['sh', '-c', 'kill -9 $$'] }, [], BOTH],
  ['idle', { command: ['sleep', '60'], idle_timeout: '100ms' }, [], BOTH],
  ['no_answer', { command: ['head', '-1', printing('codex-ok').command[1]] }, [], BOTH],
  ['denied', printing('claude-denied'), [], BOTH],
  ['timeout', { command: ['sleep', '60'], timeout: '100ms' }, [], ['series_failing']],
  ['turn_limit', printing('claude-turn-limit'), [], ['series_failing']],
  ['context_limit', printing('claude-context-limit'), [], ['series_failing']],
  ['check_failed', { ...printing('claude-ok'), check: 'false', verify: true }, [], ['series_failing']],
])('%s: %#', async (cause, request, afterOne, afterTwo) => {
  const watcher = await sandbox().open();
  const work = { agent: 'a', series: 's' };
  for (const [task_id, rules] of Object.entries({ t1: afterOne, t2: afterTwo })) {
    expect((await watcher.run({ task_id, ...work, ...request, override: 'a test' })).tasks).toMatchObject([
      { cause },
    ]);
    expect((await watcher.admit(work)).blocks.map(({ rule }) => rule)).toEqual(rules);
  }
});
