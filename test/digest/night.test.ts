import { spawn } from 'node:child_process';
import { once } from 'node:events';
import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { commits, gitBox } from '../support/repo.js';
import { LAUNCHER } from '../support/sandbox.js';

const REPOS = ['api', 'web', 'docs'];
// biome-ignore format: a table
const PLAN = { merged: 4, unmerged: 4, plain: 18, failed: 4, retried: 2, asks: 2, limited: 1, refused: 3, cancelled: 2 };
const TASKS = Object.entries(PLAN)
  .flatMap(([kind, count]) => Array(count).fill(kind))
  .map((kind, n) => ({ kind, id: `${kind}${n}`, repo: REPOS[n % 3], cents: 11 + 7 * n }));
const idsOf = (...kinds: string[]) => TASKS.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => id);

/** What Claude Code prints at its end. */
const says = (result: string, cents: number, is_error = false) => {
  const usage = { input_tokens: 1000, output_tokens: 100 };
  const line = { type: 'result', subtype: 'success', session_id: 's', num_turns: 1, is_error, result, usage };
  return `echo '${JSON.stringify({ ...line, total_cost_usd: cents / 100 })}'`;
};

test('the digest of a night of 40 tasks in 3 repositories', { timeout: 300_000 }, async () => {
  const box = gitBox('.');
  const breakers = { agents: { claude: { agent_infra: { strikes: 100 } } } };
  box.configure({ breakers, routines: { 'Send the invoices': { every: '1d' } } });
  for (const repo of REPOS) box.sh(`git init -q ${repo} && cd ${repo} && ${commits('readme.txt')}`);
  const watcher = await openWatcher({ workspace: box.root });
  const run = async ({ id, repo }, script: string, ...flags: string[]) => {
    const args = [LAUNCHER, 'run', id, '--agent', 'claude', '--title', `Work on ${id}`, ...flags];
    const options = { cwd: box.path(repo), env: box.env, stdio: 'ignore' } as const;
    return (await once(spawn(process.execPath, [...args, '--', 'sh', '-c', script], options), 'exit'))[0];
  };

  let spentCents = 0;
  const work = async (task) => {
    const { kind, id, repo, cents } = task;
    const report = (result: string, isError = false) => {
      spentCents += cents;
      return says(result, cents, isError);
    };
    if (kind === 'cancelled') {
      await watcher.record({ task_id: id, agent: 'human', dir: repo });
      return watcher.close(id, { status: 'cancelled' });
    }
    if (kind === 'asks') return run(task, report(`Which port is ${id} to use?`), '--worktree');
    if (kind === 'limited')
      return run(task, `${report('Credit balance is too low', true)}; exit 1`, '--agent', 'poor');
    if (kind === 'failed' || kind === 'retried') await run(task, `${report(`${id} broke`, true)}; exit 1`);
    if (kind === 'failed') return cents % 2 && watcher.close(id, { status: 'failure' });
    if (kind === 'plain' || kind === 'retried') {
      await run(task, report(`Finished ${id}.`));
      return watcher.close(id, { status: 'done', override: 'read it' });
    }
    await run(
      task,
      `${commits(`${id}.txt`)} && ${report(`Added ${id}.txt.`)}`,
      '--worktree',
      '--check',
      'true',
    );
    await watcher.adjudicate(id);
    if (kind === 'merged') box.sh(`git merge -q --no-edit task/${id}`, repo);
  };
  await pLimit(3).map(
    TASKS.filter(({ kind }) => kind !== 'refused'),
    work,
  );
  for (const task of TASKS.filter(({ kind }) => kind === 'refused'))
    expect(await run(task, 'true', '--agent', 'poor')).toBe(3);
  await watcher.dispose();

  const { stdout, stderr } = box.run(['status', '--since', '12h'], { env: { COLUMNS: '100' } });
  const section = (heading: string) => stdout.split('\n\n').find((text) => text.startsWith(heading)) ?? '';
  const idsUnder = (...headings: string[]) =>
    headings.flatMap((heading) => section(heading).match(/^[a-z]+\d+/gm) ?? []).sort();
  expect([TASKS.length, stderr]).toEqual([40, '']);
  expect(idsUnder('TO LOOK AT', 'WENT WRONG', 'FAILED')).toEqual(
    idsOf('asks', 'failed', 'retried', 'limited').sort(),
  );
  expect(idsUnder('CAN LAND')).toEqual(idsOf('unmerged').sort());
  expect(idsUnder('REFUSED')).toEqual(idsOf('refused').sort());
  expect(idsUnder('ENDED')).toEqual(idsOf('cancelled').sort());
  for (const id of idsOf('asks'))
    expect(section('TO LOOK AT')).toMatch(RegExp(`asking .* Which port is ${id} to use`));
  for (const id of idsOf('failed', 'retried')) expect(stdout).toContain(`${id} broke`);
  expect(section('CAN LAND')).toMatch(
    /^unmerged4 +web +check +task\/unmerged4: 1 commit, 1 file \+1 -0 +\$0\.39 +Added unmerged4\.txt\.$/m,
  );
  for (const id of idsOf('merged', 'plain', 'retried'))
    expect(section('ACCEPTED')).toMatch(RegExp(`\\b${id}\\b`));
  expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(55);
  expect(section('OVERDUE')).toMatch(/Send the invoices +never dispatched/);
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    `Cost: $${(spentCents / 100).toFixed(2)}, and unknown for 2 attempts.`,
  );

  const ofWeb = box.json(['status', '--since', '12h', '--repo', 'web']);
  expect([...ofWeb.tasks, ...ofWeb.refused].map(({ task_id }) => task_id).sort()).toEqual(
    TASKS.flatMap(({ id, repo }) => (repo === 'web' ? id : [])).sort(),
  );
});
