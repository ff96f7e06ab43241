import { expect, test } from 'vitest';
import { agenda, tasksIn } from '../../src/views/agenda.js';
import { briefing } from '../../src/views/briefing.js';
import { statusReport } from '../../src/views/status-report.js';
import { NO_FILTERS } from '../../src/web/views/filters.js';
import { overview } from '../../src/web/views/overview.js';
import { COMMIT, checked, edit, SUMS } from '../support/judging.js';
import { commits, repo } from '../support/repo.js';
import { minutesAgo } from '../support/sandbox.js';

const headings = (text: string) => text.match(/^[A-Z ]+?(?= {2})/gm);

test('every view tells what to look at, what went wrong and what can land, and a briefing has room for 20', async () => {
  const box = checked({ ...SUMS, 'sum.js': 'exports.sum = (a, b) => a + b;\n' }, 'node --test');
  box.verdictOn(
    `${edit('sum.js', 'a + b', 'a - b')}; ${edit('test/sum.test.js', '=== 5', '=== -1')}; ${COMMIT}`,
    'weakens',
  );
  box.verdictOn(`${edit('greet.js', 'hello', 'bye')}; ${COMMIT}`, 'breaks');
  box.verdictOn(commits('a.txt'), 'sound');
  box.verdictOn(commits('b.txt', 'one'), 'clashes');
  box.work(commits('c.txt'), ['--worktree'], 'trusted');
  box.run(['close', 'trusted', '--status', 'done', '--override', 'read it']);
  box.run(['adjudicate', 'clashes']);
  box.sh(commits('b.txt', 'another'));

  const report = box.json(['status']);
  expect(agenda(tasksIn(report)).map(({ topic, tasks }) => [topic, ...tasks.map((t) => t.task_id)])).toEqual([
    ['to_look_at', 'weakens', 'trusted'],
    ['went_wrong', 'breaks', 'clashes'],
    ['can_land', 'sound'],
  ]);
  for (const args of [['status'], ['status', '--since', '1h']]) {
    const { stdout } = box.run(args, { env: { COLUMNS: '80' } });
    expect(headings(stdout)).toEqual(['TO LOOK AT', 'WENT WRONG', 'CAN LAND']);
    expect(stdout).toMatch(/^weakens .* tests_changed: adds\ntrusted .* task\/trusted is unchecked$/m);
    expect(stdout).toMatch(/^breaks .* check_failed: greets\nclashes .* conflicts with main$/m);
    expect(stdout).toMatch(/^sound .*task\/sound.*\n.*: watcher land$/m);
  }

  const sources = { workspace: box.path('repo'), program: 'watcher', status: report, closed: [] };
  const page = await overview({ ...sources, refusals: { refused: [], warnings: [] } }, NO_FILTERS);
  expect(page.sections).toMatchObject([
    {
      rows: [
        { trouble: 'tests_changed: adds' },
        { basis: 'trust', changes: expect.stringMatching(/^task\/trusted/) },
      ],
    },
    { rows: [{ trouble: 'check_failed: greets' }, { command: 'watcher retry clashes' }] },
    { command: 'watcher land', rows: [{ id: 'sound', command: '' }] },
  ]);

  // Four of each, with long titles, in three repositories.
  const night = tasksIn(report).flatMap((task) =>
    ['api', 'web', 'manual', 'api'].map((name, n) => ({
      ...JSON.parse(JSON.stringify(task).replaceAll(task.task_id, `${task.task_id}-the-night-${n}`)),
      repo: `/code/${name}`,
      agent: 'claude',
      title: 'Keep a coupon from making the total of a cart negative, and say so at the checkout',
    })),
  );
  const all = {
    ...report,
    tasks: night.filter(({ open }) => open),
    unmerged: night.filter(({ open }) => !open),
  };
  const style = { maxBytes: 4000, nowMs: Date.now(), program: 'watcher', workspace: '/code' };
  const shortPath = (path: string) => path.replace(box.path('repo/'), '');
  const { text, omitted } = briefing(statusReport(all, style, []), [], { ...style, shortPath });
  expect([text.match(/^- \S+ \(in (api|web|manual)\b/gm).length, omitted]).toEqual([20, 0]);
  expect(text.match(/failing "(adds|greets)"/g)).toHaveLength(8);
  expect(
    text.match(/^Went wrong .*; read ledger\/logs\/checks\/ID.log; next: watcher retry ID/gm),
  ).toHaveLength(1);
  expect(text).toMatch(/^Can land .*next: watcher land$/m);
  expect([text.match(/ledger\//g).length, text.match(/next: /g).length]).toEqual([3, 5]);

  box.run(['retry', 'clashes']);
  expect(box.task('clashes').attempt).toBe(2);
});

test('a worker that waits for its answer comes before one that has ended on its question', () => {
  const asking = { standing: 'asking', topic: 'to_look_at', group: 'needs_answer' } as const;
  const [ended, waits] = [true, false].map((detected) => ({ ...asking, detected }));
  expect(agenda([ended, waits])[0].tasks).toEqual([waits, ended]);
});

test('where git does not answer, a merge is unknown, and doctor has the warnings that status leaves out', () => {
  const box = repo();
  for (const id of ['a', 'b']) {
    box.work(commits(id), ['--worktree'], id);
    box.run(['close', id, '--status', 'done']);
  }
  for (const id of [...'vwxyz']) {
    box.run(['record', id, '--at', minutesAgo(9).toISOString()]);
    box.write(`repo/ledger/events/${id}.result.json`, '{"summary":', minutesAgo(5));
  }
  box.sh('git merge -q task/a; echo [broken > .git/config');
  expect(box.json(['status'])).toMatchObject({
    unmerged: [],
    merge_unknown: [{ task_id: 'a' }, { task_id: 'b' }],
  });
  expect(box.run(['status']).stdout).toMatch(/^MERGE UNKNOWN.*^! 1 more warning: see `watcher doctor`/ms);
  expect(box.run(['doctor']).stderr.match(/\b[ab]: git could not be asked/g)).toHaveLength(2);
});
