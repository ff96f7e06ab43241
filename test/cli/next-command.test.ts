import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { commits, repo } from '../support/repo.js';
import { minutesAgo } from '../support/sandbox.js';

const marker = (name: string, text = '') => `printf %s '${text}' > "$EVENTS/t.${name}"`;
const result = (text: string) => marker('result.json', text);

const WORKERS = {
  commits: commits(),
  'breaks the check': commits('broken'),
  'leaves its work uncommitted': 'echo work >> readme.txt',
  'does nothing': 'true',
  fails: 'exit 1',
  'delivers and crashes': `${result('{"summary":"built it"}')}; kill -9 $$`,
  'admits failure': result('{"status":"failed"}'),
  'writes half a result': result('{"summary":'),
  asks: `[ -n "$WATCHER_FEEDBACK" ] || ${result('{"status":"blocked","summary":"Which port?"}')}`,
};

const CHECK = ['--check', 'test ! -e broken'];

const FOR_INIT = JSON.stringify({ scripts: { test: CHECK[1] } });

const HAND_OUTS = {
  record: [],
  'record with an artifact': ['--expect', 'feature.txt'],
  'record with a check': CHECK,
  run: [],
  'run with a check': CHECK,
  'run in a worktree': ['--worktree', ...CHECK],
  'run in a worktree, verified': ['--worktree', '--verify', ...CHECK],
  'run in a worktree, with no check': ['--worktree'],
};

/** What else may happen to a task: a command of the owner's, or a line of shell in its folder. */
const HAPPENINGS = {
  adjudicate: ['adjudicate', 't'],
  land: ['land'],
  reopen: ['reopen', 't'],
  cancel: ['cancel', 't'],
  'close as done': ['close', 't', '--status', 'done'],
  'close as a failure': ['close', 't', '--status', 'failure'],
  'record again': ['record', 't'],
  'a done marker': marker('done'),
  'a failure envelope': marker('failure-envelope.json', '{}'),
  'a result': result('{"summary":"built it"}'),
  'a commit': commits('more.txt'),
  'a commit that breaks the check': commits('broken'),
  'a commit on main': `cd "$REPO" && ${commits('other.txt')}`,
  'a commit on main that conflicts': `cd "$REPO" && ${commits('feature.txt', 'other')}`,
  'a commit on main that breaks the check': `cd "$REPO" && ${commits('broken')}`,
  'a test script for init to find': `cd "$REPO" && echo '${FOR_INIT}' > package.json && ${commits('other.txt')}`,
};

/** These change nothing. They show the owner what the task waits for. */
const SHOWING = ['wait', 'inspect', 'review', 'verify', 'read_log'];

const keyOf = (table: object) => fc.constantFrom(...Object.keys(table));

test('the offered command is never refused, and following it brings a task to rest', () => {
  const stories = fc.tuple(keyOf(HAND_OUTS), keyOf(WORKERS), fc.array(keyOf(HAPPENINGS), { maxLength: 3 }));
  fc.assert(
    fc.property(stories, ([handOut, worker, happenings]) => {
      const box = repo({ 'readme.txt': 'one\n', '.gitignore': 'ledger\n' });
      Object.assign(box.env, { EVENTS: box.path('repo/ledger/events'), REPO: box.path('repo') });
      const inItsFolder = (script: string) => box.sh(`cd '${box.task().work_dir}'; (${script}) || true`);

      if (handOut.startsWith('run')) box.work(WORKERS[worker], HAND_OUTS[handOut]);
      else {
        box.run(['record', 't', ...HAND_OUTS[handOut]]);
        inItsFolder(WORKERS[worker].replace('kill -9 $$', 'true'));
      }
      for (const happening of happenings.map((name) => HAPPENINGS[name]))
        typeof happening === 'string' ? inItsFolder(happening) : box.run(happening);

      const met: string[] = [];
      for (let task = box.task(); task.next_action !== 'wait'; task = box.task()) {
        const place = `${task.state}, attempt ${task.attempt}: ${task.next_command}`;
        met.push(place);
        // Rejected work is sent back once within its attempt, and may come back the same.
        expect(met.filter((each) => each === place).length, met.join('\n')).toBeLessThanOrEqual(2);
        expect(task.attempt, met.join('\n')).toBeLessThan(8);

        const words = task.next_command.replace('TEXT', '8080').split(' ').slice(1);
        const { stdout } = box.run([...words.slice(0, 1), '--json', ...words.slice(1)]);
        expect(stdout, place).not.toMatch(/^\{"error"/);
        if (SHOWING.includes(task.next_action)) break;
        // Only the owner can give a project its check, or mend its base.
        if (task.next_action === 'init' && JSON.parse(stdout).settings[0].command === null) break;
        if (stdout.includes('"base_failing"') && /mend/.test(box.task().advice)) break;
      }
    }),
    {
      numRuns: Number(process.env.STORIES ?? 16),
      endOnFailure: true,
      examples: [
        [['run in a worktree, verified', 'breaks the check', ['a commit']]],
        [['run in a worktree', 'commits', ['adjudicate', 'a commit']]],
      ],
    },
  );
}, 600_000);

test('the placeholder in an offered answer cannot be sent', () => {
  const box = repo();
  box.env.EVENTS = box.path('repo/ledger/events');
  box.work(WORKERS.asks, []);
  expect(box.task().next_command).toBe('watcher answer t TEXT');
  expect(box.run(['answer', 't', 'TEXT'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('your own words'),
  });
  expect(box.task()).toMatchObject({ attempt: 1, group: 'needs_answer' });
});

test.each([
  ['--timeout', 'timeout'],
  ['--idle-timeout', 'idle'],
])('after its %s, a retry is offered with more time', (flag, cause) => {
  const box = repo();
  box.work('sleep 60', [flag, '400ms']);
  expect(box.task()).toMatchObject({ cause, next_command: `watcher retry t ${flag} 1s` });
});

test('a stalled task and a half-written result are offered a command that changes something', () => {
  const box = repo();
  box.env.EVENTS = box.path('repo/ledger/events');
  box.run(['record', 'silent', '--at', minutesAgo(600).toISOString()]);
  box.work('sleep 60', ['--detach', '--deadline', '1ms'], 'stuck');
  onTestFinished(() => void box.run(['cancel', 'stuck']));
  box.work(WORKERS['writes half a result'], []);
  expect(['silent', 'stuck', 't'].map((id) => box.task(id).next_action)).toEqual([
    'close_as_failure',
    'cancel',
    'retry',
  ]);
});
