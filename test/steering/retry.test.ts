import { chmodSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DELIVER, steered, until } from '../support/steering.js';

const TELL = 'test -z "$WATCHER_FEEDBACK" || cat "$WATCHER_FEEDBACK"';
const CHECK = 'echo "not ok 1 - adds two numbers"; test -e fixed';

test('runs the same command in the same folder with the same limit, wherever it is asked from', async () => {
  const box = steered();
  box.write('sub/file');
  const script = `pwd; echo $WATCHER_ATTEMPT; ${TELL}; test $WATCHER_ATTEMPT = 2 && ${until()}; echo disk full >&2; exit 1`;
  box.run(['run', 't1', '-C', box.root, '--dir', 'sub', '--timeout', '2s', '--', 'sh', '-c', script]);
  expect(box.status()).toMatchObject({ next_action: 'retry', next_command: 'watcher retry t1' });
  const { code, stdout } = box.run(['retry', 't1', '--note', 'Free some space', '-C', box.root], {
    cwd: '/',
  });
  expect([code, ...stdout.split('\n', 2)]).toEqual([124, box.path('sub'), '2']);
  expect(stdout).toMatch(/Free some space.*disk full/s);
  expect(box.run(['log', 't1']).stdout).toContain('a retry: "Free some space"');
});

test.each([true, false])(
  "gives the gate's reasons, remedies and the check's output; adjudicated: %s",
  (isJudged) => {
    const box = steered();
    box.sh(TELL, '--check', CHECK);
    if (isJudged) expect(box.run(['adjudicate', 't1']).stdout).toContain('these reasons: watcher retry t1');
    const { stdout } = box.run(['retry', 't1']);
    const [verdict] = box.json(['status', 't1']).history.filter(({ type }) => type === 'verdict');
    expect(verdict.reasons).toMatchObject([{ code: 'check_failed' }]);
    expect(stdout).toMatch(/check_failed: .*\n {2}\w.*\n\n.*\n\n {4}not ok 1 - adds two numbers\n$/);
  },
);

test('a loop of retries is stopped by the breakers, and is then no longer offered', () => {
  const box = steered();
  box.sh('true', '--check', 'false');
  const codes = [1, 2, 3].map(() => box.run(['retry', 't1']).code);
  expect([codes[0], codes.at(-1), box.status().next_action]).toEqual([0, 3, 'adjudicate']);
  box.run(['adjudicate', 't1']);
  expect([box.run(['retry', 't1']).code, box.status().next_action]).toEqual([3, 'read_log']);
});

test('so is one whose reports are only ever rejected', () => {
  const box = steered();
  box.sh('echo work > out.md', '--expect', 'out.md');
  const codes = [1, 2, 3, 4].map(() => box.run(['retry', 't1']).code);
  expect([codes[0], codes.at(-1), box.status().attempt]).toEqual([0, 3, 2]);
});

test('a program that writes no report is sent back once, and is then left to its owner', () => {
  const box = steered();
  box.sh('echo work > out.md', '--expect', 'out.md');
  const offered = [1, 2, 3, 4].map(() => {
    const { next_command, next_action } = box.status();
    box.run(next_command.split(' ').slice(1));
    return next_action;
  });
  expect(offered).toEqual(['adjudicate', 'retry', 'adjudicate', 'close_as_done']);
  expect(box.status()).toMatchObject({ attempt: 1, close_status: 'done' });
});

test('a retry has the idle limit and the --verify of the run before', () => {
  const box = steered();
  const script = 'test $WATCHER_ATTEMPT = 3 || sleep 600';
  box.sh(script, '--idle-timeout', '1s', '--verify', '--check', 'true');
  expect(box.run(['retry', 't1']).code).toBe(124);
  expect(box.run(['retry', 't1', '--override', 'a test']).stderr).toContain('verdict done');
});

test('a rejected report is mended in the same attempt, and the offer keeps --detach', async () => {
  const box = steered();
  box.sh(`${TELL} > told; echo work > out.md; ${DELIVER}`, '--expect', 'out.md', '--detach');
  box.run(['wait', 't1']);
  await expect.poll(() => box.status().status_detected).toBe('done');
  expect(box.json(['adjudicate', 't1'])).toMatchObject({
    verdict: 'rejected',
    retry_command: 'watcher retry t1 --detach',
  });
  expect(box.run(['briefing']).stdout).toContain('next: watcher retry t1 --detach');
  expect(box.run(['retry', 't1', '--detach']).stdout).toContain('started t1 (attempt 1,');
  await expect.poll(() => box.read('told')).toContain('not accepted');
  box.run(['cancel', 't1']);
});

test('a command that is given replaces the stored one', () => {
  const box = steered();
  box.run(['run', 't1', '--', 'no-such-program']);
  expect(box.status().next_action).toBe('close_as_failure');
  expect(box.run(['retry', 't1', '--', 'echo', 'new']).stdout).toBe('new\n');
  expect(box.run(['retry', 't1']).stdout).toBe('new\n');
});

test("an agent client's session is resumed", () => {
  const box = steered();
  box.write(
    'claude',
    `#!/bin/sh\nprintf '%s\\n' "$@" > args; cat "${resolve('test/fixtures/headless/claude-ok.txt')}"`,
  );
  chmodSync(box.path('claude'), 0o755);
  box.run(['run', 't1', '--', './claude', '-p', 'FIRST', '--output-format', 'json']);
  const session = box.status().worker_session;
  box.run(['retry', 't1', '--note', 'THE NOTE']);
  expect(box.read('args')).toMatch(
    new RegExp(`THE NOTE\n-p\n--output-format\njson\n--resume\n${session}\n$`),
  );
});

test('a command that only names a client runs again as it was', () => {
  const box = steered();
  box.write('out/claude/file');
  box.run(['run', 't1', '--', 'env', 'cp', '-r', 'out/claude', 'backup']);
  box.remove('backup');
  box.run(['retry', 't1', '--note', 'Again']);
  expect(existsSync(box.path('backup/file'))).toBe(true);
});

test("a resumed session's runs each cost their own share, also in another task", () => {
  const box = steered();
  const session_id = '4d544c05-ce6f-4a59-b789-2de64d1afc09';
  const result = JSON.stringify({
    type: 'result',
    is_error: false,
    session_id,
    result: 'Done.',
    total_cost_usd: 0,
  });
  const script = `echo >> runs; echo '${result}' | sed "s/0}/$(wc -l < runs)}/"`;
  box.sh(script);
  box.run(['retry', 't1']);
  box.run(['run', 't2', '--', 'sh', '-c', script]);
  expect(box.status('t2').usage.cost_usd).toBe(1);
  expect(box.json(['stats']).total.cost_usd).toBe(3);
});

describe('is refused in one line, and not offered', () => {
  const refusal = (code: number, words: string) => ({
    code,
    stdout: '',
    stderr: expect.stringMatching(`^.*${words}.*\n$`),
  });

  test('for a task that was only recorded', () => {
    const box = steered();
    box.run(['record', 't1']);
    box.marker('t1.failure-envelope.json');
    expect(box.run(['retry', 't1'])).toEqual(refusal(2, 'no command is stored.*retry t1 -- COMMAND'));
    expect(box.run(['retry', 't1', 't2'])).toEqual(refusal(2, 'one task id'));
    expect(box.status().next_action).toBe('close_as_failure');
  });

  test('for a ledger that came from elsewhere', () => {
    const [box, other] = [steered(), steered()];
    box.sh('false');
    other.write('ledger/delegations.jsonl', box.read('ledger/delegations.jsonl'));
    expect(other.run(['retry', 't1'], { env: box.env })).toEqual(refusal(2, 'no command is stored'));
    expect(other.status().next_action).toBe('close_as_failure');
  });

  test("for another host's task, a folder that is gone, and a living worker", () => {
    const box = steered();
    box.run(['record', 'far', '--host', 'elsewhere']);
    expect(box.run(['retry', 'far'])).toEqual(refusal(3, 'retry it there'));
    box.write('sub/file');
    box.sh('false', '--dir', 'sub');
    box.remove('sub');
    expect([box.run(['retry', 't1']), box.status().next_action]).toEqual([
      refusal(2, 'is gone'),
      'close_as_failure',
    ]);
    box.run(['run', 't2', '--detach', '--', 'sh', '-c', until()]);
    expect(box.run(['retry', 't2'])).toEqual(refusal(3, 'watcher cancel t2'));
    box.run(['cancel', 't2']);
  });
});
