import { describe, expect, test } from 'vitest';
import { closingQuestion } from '../../src/domain/run/closing-question.js';
import { refusal } from '../support/given.js';
import { sandbox } from '../support/sandbox.js';
import { steered, until, WATCHER } from '../support/steering.js';

async function recorded() {
  const box = sandbox();
  const watcher = await box.open();
  await watcher.record({ task_id: 't1', agent: 'codex' });
  const asked = (text: string) => expect.poll(async () => (await box.task('t1')).question).toBe(text);
  return { ...box, watcher, asked };
}

describe('ask', () => {
  test('waits, comes first in the briefing, ends a wait, and prints the answer as it was given', async () => {
    const box = await recorded();
    await box.watcher.record({ task_id: 't0' });
    box.marker('t0.done');
    const asker = box.start(['ask', '--task', 't1', 'Which <database>?']);
    expect(await box.watcher.wait('t1')).toMatchObject({
      ok: false,
      tasks: [{ group: 'needs_answer', status_detected: 'pending', next_action: 'answer' }],
    });
    expect((await box.watcher.briefing()).text.split('\n')[2]).toMatch(/^- t1 .*asks "Which ‹database›\?"/);
    expect(box.run(['answer', 't1', 'PostgreSQL,\n  version\t17']).stdout).toBe('answered t1\n');
    expect([await asker.closed, asker.output.stdout]).toEqual([0, 'PostgreSQL,\n  version\t17\n']);
    expect(await box.task('t1')).toMatchObject({ group: 'pending', question: null, attempt: 1 });
  });

  test('two at once take turns, and one that is repeated gets a new answer', async () => {
    const { watcher, asked } = await recorded();
    const first = watcher.ask('A?', { task_id: 't1' });
    await asked('A?');
    const second = watcher.ask('B?', { task_id: 't1' });
    await watcher.answer('t1', 'a');
    await asked('B?');
    await watcher.answer('t1', 'b');
    expect([(await first).answer, (await second).answer]).toEqual(['a', 'b']);
    const again = watcher.ask('B?', { task_id: 't1' });
    await asked('B?');
    await watcher.answer('t1', 'c');
    expect((await again).answer).toBe('c');
  });

  test('one that looks late still finds its answer, behind that to another question', async () => {
    const box = await recorded();
    const late = box.start(['ask', '--task', 't1', '--timeout', '15s', 'A?']);
    await box.asked('A?');
    late.child.kill('SIGSTOP');
    await box.watcher.answer('t1', 'a');
    const next = box.watcher.ask('B?', { task_id: 't1' });
    await box.asked('B?');
    await box.watcher.answer('t1', 'b');
    late.child.kill('SIGCONT');
    expect([(await next).answer, await late.closed, late.output.stdout]).toEqual(['b', 0, 'a\n']);
  });

  test.each([
    ['already_closed', (watcher) => watcher.close('t1', { status: 'cancelled' })],
    ['task_changed', (watcher) => watcher.reopen('t1')],
  ])('ends with %s when no answer can come', async (code, act) => {
    const box = await recorded();
    const ending = expect(box.watcher.ask('A?', { task_id: 't1' })).rejects.toThrow(refusal(code));
    await box.asked('A?');
    await act(box.watcher);
    await ending;
    expect((await box.task('t1')).question).toBeNull();
  });

  test('does not let a cancelled script go on with no answer', () => {
    const box = steered();
    box.sh(`${WATCHER} ask "May I?"; touch went-on`, '--detach');
    expect(box.run(['wait', 't1']).code).toBe(1);
    box.run(['cancel', 't1']);
    expect(box.exists('went-on')).toBe(false);
  });

  test('that gave up stands until the worker delivers', async () => {
    const box = await recorded();
    expect(box.run(['ask', '--task', 't1', '--timeout', '0s', 'A?']).code).toBe(124);
    expect(await box.task('t1')).toMatchObject({ question: 'A?', next_action: 'record' });
    box.marker('t1.result.json', '{}');
    expect(await box.task('t1')).toMatchObject({ question: null, group: 'awaiting_adjudication' });
  });

  test('bad input names its cause', async () => {
    const { watcher } = await recorded();
    await expect(watcher.ask('A?')).rejects.toThrow(refusal('bad_input', '--task'));
    await expect(watcher.ask(' ', { task_id: 't1' })).rejects.toThrow(refusal('bad_input', 'the question'));
    await expect(watcher.answer('t1', 'yes')).rejects.toThrow(refusal('bad_input', 'asked nothing'));
  });
});

test.each([
  ['{"status":"blocked","question":"Which database?"}', 'Which database?'],
  ['\ufeff{"status":"Needs Input","questions":["A?","B?"]}', 'A?\nB?'],
  ['{"status":"needs_input","summary":"No key for the API"}', 'No key for the API'],
  ['{"status":"blocked"}', 'It is blocked, and does not say on what.'],
])('the result %s is a question, which is neither judged nor counted', async (result, question) => {
  const box = sandbox();
  const watcher = await box.open();
  const command = ['sh', '-c', 'printf %s "$0" > "$WATCHER_RESULT"', result];
  for (const _ of [1, 2, 3]) await watcher.run({ task_id: 't1', agent: 'a', check: 'true', command });
  expect(await box.task('t1')).toMatchObject({
    question,
    group: 'needs_answer',
    status_detected: 'ready_for_adjudication',
    deliverable_ok: false,
  });
  expect((await watcher.breakers()).holds).toEqual([]);
  expect((await watcher.verify('t1')).reasons[0].code).toBe('question_unanswered');
  await expect(watcher.adjudicate('t1')).rejects.toThrow(refusal('still_at_work', 'answer it'));
});

describe('an answer that no `ask` waits for', () => {
  const worker = (asking: string) =>
    `test -z "$WATCHER_FEEDBACK" || exec cp "$WATCHER_FEEDBACK" heard; ${asking}`;

  test('is a retry with the text, and the offered command works as the run did', async () => {
    const box = steered();
    box.sh(worker(`echo '{"status":"blocked","question":"Which?"}' > "$WATCHER_RESULT"`), '--detach');
    await expect.poll(() => box.status().next_command).toBe('watcher answer t1 TEXT --detach');
    expect(box.run(['answer', 't1', 'This one', '--detach']).stdout).toContain('started t1 (attempt 2');
    expect(box.run(['wait', 't1']).code).toBe(0);
    expect(box.read('heard')).toContain('You asked: Which?\n\nThe answer: This one');
  });

  test('waits for a worker that has asked and is about to end', async () => {
    const box = steered();
    const watcher = await box.open();
    const command = ['sh', '-c', worker(`${WATCHER} ask --no-wait Which?; ${until()}`)];
    await new Promise((on_start) => watcher.run({ task_id: 't1', command, on_start }));
    expect((await watcher.wait('t1')).tasks).toMatchObject([
      { status_detected: 'pending', question: 'Which?' },
    ]);
    const answering = watcher.answer('t1', 'This one');
    box.write('go');
    expect(await answering).toMatchObject({
      exit_code: 0,
      tasks: [{ attempt: 2, group: 'done_not_closed' }],
    });
    expect(box.read('heard')).toContain('This one');
  });

  test('is asked for by a `run` in the foreground, and may begin with a dash', () => {
    const box = steered();
    const { stderr } = box.sh(worker(`${WATCHER} ask --no-wait Which?`));
    expect(stderr).toBe('watcher: t1 asks "Which?"; next: watcher answer t1 TEXT\n');
    expect(box.run(['answer', 't1', '- this']).stderr).toContain('goes after `--`');
    expect(box.run(['answer', 't1', '--', '- this']).code).toBe(0);
    expect(box.read('heard')).toContain('The answer: - this');
  });

  test('is refused, and not offered, if no command is stored', async () => {
    const { watcher, marker, task } = await recorded();
    marker('t1.result.json', '{"status":"blocked"}');
    await expect(watcher.answer('t1', 'Go on')).rejects.toThrow(refusal('bad_input', 'no command is stored'));
    expect(await task('t1')).toMatchObject({ group: 'needs_answer', next_action: 'record' });
  });
});

describe("a client's last message", () => {
  test.each([
    ['I looked.\n\nWhich database should I use?', 'Which database should I use?'],
    [
      '**Which one?**\n\n1. SQLite\n   It is small.\n2. PostgreSQL',
      '**Which one?**\n\n1. SQLite\n   It is small.\n2. PostgreSQL',
    ],
    [
      'Which?\n\nOptions:\n- a\n- b\n\nLet me know, and I will start.',
      'Which?\n\nOptions:\n- a\n- b\n\nLet me know, and I will start.',
    ],
    ['I need to know two things.\n1. Which port?\n2. Which host?', '1. Which port?\n2. Which host?'],
    ['Drop it? (yes/no)', 'Drop it? (yes/no)'],
    ['어느 것을 쓸까요？\r\n', '어느 것을 쓸까요？'],
    ['Why did it fail?\nThe port was taken.', undefined],
    ['Why did it fail? The port was taken.', undefined],
    ['Nothing to change.\n- a\n- b', undefined],
  ])('%j closes with %j', (message, question) => {
    expect(closingQuestion(message)).toBe(question);
  });

  const output = JSON.stringify({
    type: 'result',
    subtype: 'success',
    is_error: false,
    num_turns: 1,
    session_id: 's',
    result: 'Shall I go on?',
  });

  test.each([
    ['owes an artifact', { expect: ['out.md'] }, ':', 'needs_answer'],
    ['has written it', { expect: ['out.md'] }, 'echo work > out.md', 'done_not_closed'],
    ['owes nothing', {}, ':', 'done_not_closed'],
    ['owes a branch', { worktree: true }, ':', 'needs_answer'],
    ['has changed its worktree', { worktree: true }, 'echo work > new.md', 'done_not_closed'],
  ])('that asks, if it %s', async (_, fields, work, group) => {
    const box = sandbox();
    box.git('init', '-b', 'main');
    box.git('commit', '--allow-empty', '-m', 'first');
    box.write('watcher.config.json', '{"worktrees_dir": "trees"}');
    const command = ['sh', '-c', `${work}; echo "$0"`, output];
    const { tasks } = await (await box.open()).run({ task_id: 't1', ...fields, command });
    expect(tasks).toMatchObject([{ group }]);
  });
});
