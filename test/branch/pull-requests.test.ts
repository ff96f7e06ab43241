import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../scripts/programs.mjs';
import { openWatcher } from '../../src/index.js';
import { codesOf, commits, repo } from '../support/repo.js';
import { background, LAUNCHER } from '../support/sandbox.js';

const URL = 'https://github.com/example/project/pull/7';
const inMarker = (url = URL) => `echo ${url} > "$WATCHER_WORKSPACE/ledger/events/t.pr"`;
const checkRun = (status: string, conclusion: string | null, minute?: number, workflow = 'CI') => ({
  __typename: 'CheckRun',
  name: 'unit',
  status,
  conclusion,
  startedAt: minute && `2026-01-05T09:0${minute}:00Z`,
  checkSuite: { workflowRun: { workflow: { name: workflow } } },
});
const statusContext = (state: string) => ({ __typename: 'StatusContext', context: 'deploy', state });

/** A task whose worker has run, and the real `gh`, which talks only to a stand-in for the forge on a socket. */
async function withForge(script: string, { checks = [], ...fields } = {}) {
  const box = repo();
  const asked: string[] = [];
  const statusCheckRollup = { nodes: [{ commit: { statusCheckRollup: { contexts: { nodes: checks } } } }] };
  const pullRequest = { number: 7, state: 'OPEN', headRefName: 'task/t', statusCheckRollup, ...fields };
  const server = createServer((request, response) => {
    asked.push(request.url);
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ data: { repository: { pullRequest } } }));
  });
  await once(server.listen(box.path('s')), 'listening');
  onTestFinished(() => void server.close());
  box.write('gh/config.yml', `http_unix_socket: ${box.path('s')}\n`);
  Object.assign(box.env, { GH_CONFIG_DIR: box.path('gh'), GH_TOKEN: 'dummy' });
  box.sh('git remote add origin git@github.com:Example/project.git');
  box.work(script);
  Object.assign(pullRequest, { headRefOid: box.sh('git rev-parse task/t') });
  const adjudicate = async (env = {}) => {
    const { closed, output } = background(process.execPath, [LAUNCHER, 'adjudicate', 't', '--json'], {
      cwd: box.path('repo'),
      env: { ...box.env, ...env },
    });
    await closed;
    return JSON.parse(output.stdout);
  };
  return { ...box, asked, adjudicate };
}

describe.skipIf(!findProgram('gh') || !findProgram('ssh'))("a branch task's pull request", () => {
  const DELIVERS = `${commits()}; ${inMarker()}`;

  test.each([
    [
      {
        checks: [
          checkRun('COMPLETED', 'SUCCESS'),
          checkRun('COMPLETED', 'SKIPPED'),
          statusContext('SUCCESS'),
        ],
      },
      ['done'],
    ],
    [{ checks: [checkRun('COMPLETED', 'FAILURE')] }, ['failed', 'pr_checks_failed']],
    [{ checks: [statusContext('ERROR')] }, ['failed', 'pr_checks_failed']],
    [{ checks: [checkRun('COMPLETED', 'SUCCESS', 2), checkRun('COMPLETED', 'CANCELLED', 1)] }, ['done']],
    [
      { checks: [checkRun('QUEUED', null), checkRun('COMPLETED', 'FAILURE', 1)] },
      ['rejected', 'pr_checks_pending'],
    ],
    [
      { checks: [checkRun('COMPLETED', 'FAILURE', 1), checkRun('COMPLETED', 'SUCCESS', 2, 'Docs')] },
      ['failed', 'pr_checks_failed'],
    ],
    [{ state: 'CLOSED' }, ['failed', 'pr_closed']],
    [{ state: 'MERGED' }, ['done']],
  ])('%j gives %j', async (answer, expected) => {
    const box = await withForge(DELIVERS, answer);
    const { verdict, reasons, observed } = await box.adjudicate();
    expect([verdict, ...codesOf(reasons)]).toEqual(expected);
    expect(observed).toContainEqual(expect.stringContaining(URL));
  });

  test.each([checkRun('IN_PROGRESS', null), statusContext('PENDING')])(
    'with %j stores nothing',
    async (check) => {
      const box = await withForge(DELIVERS, { checks: [check] });
      expect(await box.adjudicate()).toMatchObject({
        verdict: 'rejected',
        reasons: [{ code: 'pr_checks_pending' }],
        close_status: null,
      });
      expect(box.task()).toMatchObject({ verdict: null, next_action: 'adjudicate' });
    },
  );

  test.each(['SUCCESS', 'FAILURE'])(
    'with %s on an earlier commit says nothing of the tip',
    async (result) => {
      const box = await withForge(DELIVERS, { checks: [checkRun('COMPLETED', result)] });
      box.sh(commits('later.txt'), 'repo.worktrees/t');
      const { verdict, observed } = await box.adjudicate();
      expect(verdict).toBe('done');
      expect(observed).toContainEqual(expect.stringContaining("not of the branch's tip"));
    },
  );

  test.each([
    ['ssh://git@ssh.github.com:443/example/project.git', 'failed'],
    ['git@github.com-work:example/project.git', 'failed'],
    ['git@code.work:example/project.git', 'failed'],
    ['ours:project', 'failed'],
    ['git@elsewhere.example:example/project.git', 'done'],
  ])('that is closed, with the remote %s, gives %s', async (remote, verdict) => {
    const box = await withForge(DELIVERS, { state: 'CLOSED' });
    box.sh(`git remote set-url origin ${remote}; git config url.https://github.com/example/.insteadOf ours:`);
    // The real ssh, which takes no settings from a temporary HOME.
    box.write('ssh_config', 'Host code.work\n  HostName github.com\n');
    box.write('bin/ssh', `#!/bin/sh\nexec ${findProgram('ssh')} -F "${box.path('ssh_config')}" "$@"\n`);
    box.sh('chmod +x ../bin/ssh');
    expect((await box.adjudicate({ PATH: `${box.path('bin')}:${box.env.PATH}` })).verdict).toBe(verdict);
  });

  test('is found in the final message', async () => {
    const box = await withForge(`${commits()}; echo '{"result_note":"Opened ${URL}."}' > "$WATCHER_RESULT"`, {
      state: 'CLOSED',
    });
    expect(codesOf((await box.adjudicate()).reasons)).toEqual(['pr_closed']);
  });

  test('whose head is another branch is only claimed', async () => {
    const box = await withForge(DELIVERS, { headRefName: 'other', state: 'CLOSED' });
    expect(await box.adjudicate()).toMatchObject({
      verdict: 'done',
      claimed: [expect.stringContaining('its head is other')],
    });
  });

  test('of another project is never asked about, and stands in for no commit', async () => {
    const box = await withForge(inMarker('https://github.com/stranger/project/pull/1'));
    expect(await box.adjudicate()).toMatchObject({
      reasons: [{ code: 'no_commits' }],
      claimed: [expect.stringContaining('stranger')],
    });
    expect(box.asked).toEqual([]);
  });

  test('whose commits have not been fetched is no fault of the worker', async () => {
    const box = await withForge(inMarker());
    expect((await box.adjudicate()).error).toMatchObject({
      code: 'git_unavailable',
      message: expect.stringContaining('git fetch'),
    });
  });

  test('is only claimed when gh has no login', async () => {
    const box = await withForge(DELIVERS);
    expect((await box.adjudicate({ GH_TOKEN: '', GITHUB_TOKEN: '' })).claimed).toEqual([
      expect.stringContaining('gh could not tell'),
    ]);
  });

  test('is not asked about where no check may run, as on the page and over MCP', async () => {
    const box = await withForge('false');
    box.run([
      'run',
      'u',
      '--worktree',
      '--',
      'sh',
      '-c',
      `${commits()}; ${inMarker().replace('t.pr', 'u.pr')}`,
    ]);
    const watcher = await openWatcher({ workspace: box.path('repo'), run_checks: false });
    onTestFinished(() => watcher.dispose());
    expect((await watcher.verify('u')).claimed).toEqual([expect.stringContaining('not asked from here')]);
  });
});
