import { describe, expect, test } from 'vitest';
import { LEDGER, minutesAgo, sandbox } from '../support/sandbox.js';

const GREEN = { command: 'npm test', kind: 'test', result: 'green' };
const RED = { ...GREEN, result: 'red', detail: '1 failing' };

/** A task t1 whose client has ended with this message, and showed what `worker` says. */
async function ended(
  message,
  worker = {},
  { written = { 'src/a.js': 'new' }, box = sandbox(), ...fields } = {},
) {
  const watcher = await box.open();
  await watcher.record({ task_id: 't1', agent: 'codex', ...fields });
  for (const [path, text] of Object.entries(written)) box.write(path, text);
  box.marker('t1.result.json', JSON.stringify({ result_note: message }));
  box.marker('t1.done', '');
  const run = {
    client: 'codex',
    summary: 'Fixed.',
    files: ['src/a.js'],
    commands: 3,
    denials: [],
    verification: GREEN,
  };
  const dispatch = box.read(LEDGER);
  const { v, at } = JSON.parse(dispatch);
  const finish = { v, seq: 2, type: 'finish', at, event_id: 'e2', task_id: 't1', attempt: 1 };
  box.write(LEDGER, `${dispatch}${JSON.stringify({ ...finish, worker: { ...run, ...worker } })}\n`);
  const judged = async () => {
    const { verdict, accepted, basis, reasons, cautions } = await watcher.verify('t1');
    return [
      verdict,
      accepted && basis,
      ...reasons.map(({ code }) => code),
      ...cautions.map(({ code }) => `(${code})`),
    ]
      .filter(Boolean)
      .join(' ');
  };
  return { ...box, watcher, judged };
}
const judged = async (...given) => (await ended(...given)).judged();

describe.each([
  'Fixed the parser.',
  '## Summary\nFixed it. I could not verify it on Windows.\n\n## Tests\nAll pass.',
  '**Summary**\n- Fixed it.\n\n**Verification**\n- `npm test`\n\nIf you want, I can add docs.',
  'Fixed it.\n\nVerification:\n- `npm test` passed\n- `npm run e2e` failed, as there is no browser\n\nNext action: none',
  'Summary: Fixed it.\n\nSteps:\n- `npm install`\n\nVerification: looks good',
])('the message %j', (message) => {
  test('is accepted with a green test, and can be mended with a red one', async () => {
    expect(await judged(message)).toBe('done observed');
    expect(await judged(message, { verification: RED })).toBe('rejected last_test_failed');
  });

  test.each([
    { verification: undefined },
    { verification: undefined, commands: 0 },
    { verification: { ...GREEN, result: 'unknown' } },
  ])('is not accepted with %j', async (worker) => expect(await judged(message, worker)).not.toMatch(/^done/));
});

test.each([
  ['Summary: Fixed.\nVerification: npm test → exit 1', {}, 'failed verification_failed'],
  ['Summary: Fixed.\nVerification: `npm test` still fails on two cases', {}, 'failed verification_failed'],
  ['Fixed.\nVerification: `npm test` failed before the change and passes now', {}, 'done observed'],
  ['Fixed.\nVerification: `npm test` failed before it reached the tests', {}, 'failed verification_failed'],
  ['Fixed.\nVerification: `npm test` passed; the full suite still fails on two cases', {}, 'done observed'],
  ['Fixed.\nVerification: `npm test` passes, with the 2 failing cases of the issue', {}, 'done observed'],
  ['Fixed.\nVerification: `npm test` failed on an import; with that mended, all passed', {}, 'done observed'],
  ['Fixed.\nVerification: `npm test`\n\nThe broader run has 3 failures, as on main.', {}, 'done observed'],
  ['It now does this:\n- `tool --bad` -> exit 2\n- `tool ok` -> exit 0', {}, 'done observed'],
  [
    'Fixed.\nArtifacts: src/a.js\nVerification: `npm test` passed',
    { verification: undefined, commands: 0 },
    'rejected verification_command_unverifiable',
  ],
  ['Summary: Fixed.\nArtifacts: src/b.js', {}, 'failed artifact_missing'],
  ['Summary: Fixed, but untested.\nVerification: npm test → exit 0', {}, 'rejected unconfirmed_claim'],
  ['Artifacts: src/a.js\nVerification: `npm test`', {}, 'done observed'],
  ['Summary: Fixed.\nVerification: wc -l src/a.js → 1, exit 0', { verification: undefined }, 'done claimed'],
  ['Summary: Fixed.\nVerification: npm test → exit 0', { verification: RED }, 'rejected last_test_failed'],
  [
    'Summary: Fixed.\nArtifacts: src/a.js\nVerification: npm test → exit 0',
    { verification: RED },
    'done claimed (last_test_failed)',
  ],
  ['Fixed.', { denials: ['WebFetch', 'WebFetch'] }, 'done observed (permission_denied)'],
  ['Fixed.', { files: ['gone.py', '/tmp/scratch.py', 'src/a.js'] }, 'done observed'],
])('%j with %j is %s', async (message, worker, answer) => {
  expect(await judged(message, worker)).toBe(answer);
});

test('a check outranks the last test', async () => {
  expect(await judged('Fixed.', { verification: RED }, { check: 'true' })).toBe('done check');
  expect(await judged('Fixed.', {}, { check: 'false' })).toBe('failed check_failed');
  expect(await judged('Fixed.', {}, { check: 'true', written: {} })).toBe('done check (changed_nothing)');
});

describe('work that the client does not list', () => {
  const NO_WORK = 'rejected no_checkable_evidence (changed_nothing)';

  test('is found in a plain folder, where scratch and litter are none', async () => {
    expect(await judged('Fixed.', { files: [] })).toBe('done observed');
    const files = ['gone.py', '/tmp/scratch.py', '/home/me/.claude/plans/a.md'];
    expect(await judged('Fixed.', { files }, { written: { 'src/__pycache__/a.pyc': 'x' } })).toBe(NO_WORK);
  });

  test('is found by git, committed or not, unless it is ignored or older', async () => {
    const box = sandbox();
    box.git('init', '-q');
    box.write('.gitignore', 'out\n', minutesAgo(9));
    box.write('old.js', 'x', minutesAgo(9));
    const task = await ended('Fixed.', { files: [] }, { box, written: { 'out/a.js': 'x' } });
    expect(await task.judged()).toBe(NO_WORK);
    box.write('src/a.js', 'x');
    expect(await task.judged()).toBe('done observed');
    box.git('add', 'src');
    box.git('commit', '-qm', 'work');
    expect(await task.judged()).toBe('done observed');
  });
});

test('the gate is offered, and its basis is stored and shown', async () => {
  const box = await ended('Fixed.');
  expect((await box.task('t1')).next_action).toBe('adjudicate');
  expect(box.run(['adjudicate', '--all']).stdout).toContain('done, closed as done (basis: observed)');
  expect((await box.task('t1')).verdict_basis).toBe('observed');
  expect((await box.watcher.adjudicate('t1')).basis).toBe('observed');
});

test.each([RED, undefined])(
  '--all stores nothing against an ordinary message, with the test %j',
  async (verification) => {
    const box = await ended('## Summary\nFixed it.\n\n## Verification\n`npm test`: 2 failed', {
      verification,
    });
    expect((await box.watcher.adjudicate([], { all: true })).skipped).toEqual([
      { task_id: 't1', reason: 'no_evidence_asked' },
    ]);
    expect(await box.task('t1')).toMatchObject({ open: true, verdict: null });
  },
);
