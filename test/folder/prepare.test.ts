import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../src/domain/config/config.js';
import { settingsOf } from '../../src/domain/config/repo-settings.js';
import { classify } from '../../src/domain/detection/classify.js';
import { ago, dispatched, event, given } from '../support/given.js';
import { commits, repo } from '../support/repo.js';
import { background, LAUNCHER } from '../support/sandbox.js';

const TREE = 'repo.worktrees/t';

function script(box, path: string, text: string) {
  box.write(path, `#!/bin/sh\n${text}\n`);
  chmodSync(box.path(path), 0o755);
}

/** Waits, the first time only, having written its process id to `paused`. */
const pauseOnce = (box) =>
  `[ -e "${box.path('paused')}" ] || { echo $$ > "${box.path('paused')}"; sleep 600; }`;

async function runUntilPaused(box, args = ['run', 't', '--worktree', '--', 'true']) {
  const run = background(process.execPath, [LAUNCHER, ...args], { cwd: box.path('repo'), env: box.env });
  await expect.poll(() => existsSync(box.path('paused')) && box.read('paused')).toMatch(/\d\n/);
  return run;
}

const isPausedAlive = (box) => /^[^Z]/.test(box.sh(`ps -o stat= -p ${box.read('paused').trim()} || true`));

describe('included files', () => {
  test('are copied if they are named and ignored, and overwrite nothing', () => {
    const box = repo({ '.gitignore': '.env*\n*.log\n', 'api/index.js': '' });
    box.write('repo/.worktreeinclude', '\ufeff**/.env.local\r\n.env\r\n.env.link\r\nnotes.txt');
    for (const name of ['.env', '.env.local', 'api/.env.local', 'notes.txt', 'a.log'])
      box.write(`repo/${name}`, `${name}\n`);
    box.sh('ln -s a.log .env.link');
    script(box, 'repo/.git/hooks/post-checkout', 'echo own > .env');
    expect(box.work('cat .env .env.local api/.env.local .env.link; ls').stdout).toBe(
      'own\n.env.local\napi/.env.local\na.log\napi\n',
    );
  });

  test('go neither where git would commit them nor through a link of the branch', () => {
    const box = repo();
    box.sh(
      'mkdir ../outside; git checkout -qb b; ln -s ../../outside keys; git add keys; git commit -qm link',
    );
    box.sh('git checkout -q main; mkdir keys; touch keys/key .env');
    for (const name of ['.gitignore', '.worktreeinclude']) box.write(`repo/${name}`, '.env\nkeys/key\n');
    const { stdout, stderr } = box.work('git status --porcelain', ['--worktree', '--branch', 'b']);
    expect([stdout, readdirSync(box.path('outside'))]).toEqual(['', []]);
    expect(stderr).toMatch(/keys\/key was not copied.*\.env was not copied.*git would commit it/s);
  });
});

describe("git's own parts", () => {
  test('submodules are checked out, nested and unpushed ones too, with their own origin', () => {
    const box = repo();
    const add = 'git -c protocol.file.allow=always submodule';
    box.sh(`git init -q inner; cd inner; ${commits('inner.txt')}`, '.');
    box.sh(`git init -q lib; cd lib; ${add} -q add ../inner; ${commits('lib.txt')}`, '.');
    box.sh(`${add} -q add ../lib; ${add} -q update --init --recursive; (cd lib; ${commits('new.txt')})`);
    box.sh('git add -A; git commit -qm lib');
    const config = box.read('repo/.git/config');
    const look =
      'cat lib/new.txt lib/inner/inner.txt; git -C lib remote get-url origin; git status --porcelain';
    expect(box.work(look).stdout).toBe(`work\nwork\n${box.path('lib')}\n`);
    expect(box.read('repo/.git/config')).toBe(config);
  });

  test('a submodule that the main checkout lacks is fetched, or named', () => {
    const box = repo();
    box.sh(`git init -q lib; cd lib; ${commits('lib.txt')}`, '.');
    box.sh('git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm lib');
    box.sh('git submodule -q deinit lib; git remote add origin "$PWD"');
    expect(box.work('true').stderr).toMatch(/the submodule .*lib is not checked out/);
    box.sh('git config --global protocol.file.allow always');
    expect(box.work('cat lib/lib.txt', ['--worktree'], 'u').stdout).toBe('work\n');
  });

  test('commit hooks in an ignored folder run, and of others that cannot there is a warning', () => {
    const box = repo();
    script(box, 'repo/.husky/_/pre-commit', 'echo refused by the hook; exit 1');
    box.write('repo/.husky/_/.gitignore', '*');
    box.sh('git config core.hooksPath .husky/_');
    expect(box.work(commits())).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('refused by the hook'),
    });
    box.remove('repo/.husky/_/.gitignore');
    expect(box.work('true', ['--worktree'], 'u').stderr).toContain("git's hooks will not run");
  });

  test('post-checkout works as it does for git, and its failure is a warning', () => {
    const box = repo({ 'a.py': '' });
    script(
      box,
      'repo/.git/hooks/post-checkout',
      `git ls-files '*.py' > "${box.path('seen')}"; echo oh no; exit 1`,
    );
    expect(box.work('echo ran')).toMatchObject({
      code: 0,
      stdout: 'ran\n',
      stderr: expect.stringContaining('post-checkout hook gave exit 1: oh no'),
    });
    expect(box.read('seen')).toBe('a.py\n');
    expect(box.json(['clean', '--dry-run']).kept).toMatchObject([{ name: box.path(TREE) }]);
  });

  test('a bare layout takes its files from the worktree of the trunk, and names the config that it does not read', () => {
    const box = repo({ 'watcher.config.json': '{}', '.gitignore': '.env', '.worktreeinclude': '.env' });
    box.sh(
      'git clone -q --bare repo it.git; git -C it.git worktree add -q ../it main; echo key > it/.env',
      '.',
    );
    const run = ['run', 't', '--worktree', '--', 'sh', '-c', 'cat .env; echo "$WATCHER_REPO"'];
    expect(box.run(run, { folder: 'it' })).toMatchObject({
      stdout: `key\n${box.path('it')}\n`,
      stderr: expect.stringContaining(`${box.path('it/watcher.config.json')} is not read`),
    });
  });
});

describe('the base', () => {
  test('is named, with a warning if it is behind or is not what the caller would expect', () => {
    const box = repo();
    box.sh(`git clone -q repo it; (cd repo; ${commits()}); git -C it fetch -q`, '.');
    box.sh('git worktree add -q -b mine ../mine', 'it');
    box.sh(commits('mine.txt'), 'mine');
    const said = (id: string, folder: string, ...flags: string[]) =>
      box.run(['run', id, '--worktree', ...flags, '--', 'true'], { folder }).stderr;
    expect(said('a', 'mine')).toMatch(
      /made task\/a from the base main.*main is 1 commit behind origin\/main.*you are on mine/s,
    );
    box.sh('git checkout -qb topic', 'it');
    expect(said('b', 'it')).toContain('the base is topic, which the main checkout is on');
    expect(said('c', 'it', '--base', 'origin/main').trim().split('\n')).toHaveLength(1);
  });
});

describe('a package of a monorepo', () => {
  test.each([
    ['started in it', 'repo/pkg/api', []],
    ['named with --dir', 'repo', ['--dir', 'pkg/api']],
  ])('%s, has the worker, its check and its artifacts', (_, folder, flags) => {
    const box = repo({ 'pkg/api/index.js': '', 'top.txt': '' });
    box.configure({ worktree: { setup: 'test -f top.txt' } });
    const run = ['run', 't', '--worktree', ...flags, '--expect', 'out.txt', '--check', 'test -f index.js'];
    const { stdout } = box.run([...run, '--', 'sh', '-c', `pwd; ${commits('out.txt')}`], { folder });
    expect([stdout, box.judged()]).toEqual([`${box.path(TREE)}/pkg/api\n`, 'done']);
  });

  test('that is misspelt is refused, and nothing is made', () => {
    const box = repo();
    expect(box.work('true', ['--worktree', '--dir', 'pkg/apu']).code).toBe(2);
    expect(existsSync(box.path(TREE))).toBe(false);
  });

  test('has gate.check run at the top', () => {
    const box = repo({ 'pkg/api/index.js': '', 'top.txt': '' });
    box.configure({ gate: { check: 'test -f top.txt' } });
    box.work(commits(), ['--worktree', '--dir', 'pkg/api']);
    expect(box.judged()).toBe('done');
  });
});

describe('the set-up', () => {
  function lockedRepo(npm: string) {
    const box = repo({ 'package.json': '{}', 'package-lock.json': '{}', '.gitignore': 'deps\n' });
    script(box, 'bin/npm', npm);
    box.env.PATH = `${box.path('bin')}:${box.env.PATH}`;
    return box;
  }

  test('is what the lock file calls for, runs once, and can be turned off', () => {
    const box = lockedRepo('echo "$@" >> deps; echo installed');
    expect(box.work('exit 1', ['--worktree', '--detach']).stderr).toContain('with `npm ci`');
    box.run(['wait', 't']);
    expect(box.run(['retry', 't', '--', 'cat', 'deps']).stdout).toBe('ci\n');
    expect(box.read('repo/ledger/logs/setup/t.log')).toContain('\ninstalled\n');
    box.configure({ worktree: { setup: '' } });
    expect(box.work('test ! -e deps', ['--worktree'], 'u').code).toBe(0);
  });

  test('that we chose may fail, and the worker starts with a warning', () => {
    const { stdout, stderr } = lockedRepo('echo no network; exit 1').work('echo ran');
    expect([stdout, stderr]).toEqual(['ran\n', expect.stringContaining('`npm ci` gave exit 1: no network')]);
  });

  test('that the owner named ends the task when it fails, with no worker and no strike', () => {
    const box = repo();
    box.configure({ worktree: { setup: 'echo "Error: no database"; echo bye; exit 3' } });
    const flags = ['--worktree', '--agent', 'a', '--series', 's'];
    for (const id of ['t', 'u', 'v'])
      expect(box.work('echo ran', flags, id)).toMatchObject({ code: 126, stdout: '' });
    expect(box.task()).toMatchObject({ cause: 'setup_failed', next_action: 'retry' });
    expect(box.run(['status', 't']).stdout).toContain('Error: no database');
    expect(box.json(['breakers']).holds).toEqual([]);

    box.configure({ worktree: { setup: 'echo ready > state' } });
    expect(box.run(['retry', 't', '--', 'sh', '-c', 'cat state $WATCHER_FEEDBACK'])).toMatchObject({
      stdout: 'ready\n',
      stderr: expect.stringContaining("has changed state, which will count as the worker's"),
    });
  });

  test('leaves no secret of its command or its output in the log or the ledger', () => {
    const box = repo();
    box.configure({ worktree: { setup: 'NPM_TOKEN=npm_Zq81xKv04LmT7 printenv NPM_TOKEN; exit 1' } });
    box.work('true');
    expect(box.read('repo/ledger/logs/setup/t.log')).toContain('NPM_TOKEN=***');
    expect(box.sh('grep -rl Zq81xKv04 ledger .git/watcher || true')).toBe('');
  });

  test('has a time limit of its own', () => {
    const box = repo();
    box.configure({ worktree: { setup: 'sleep 600', timeout: '100ms' } });
    expect(box.work('echo ran').stderr).toContain('timed out after 0.1s');
  });

  test("uses none of the worker's time", () => {
    const dispatch = dispatched('t', { at: ago(14), deadline_ms: 5 * 60_000 });
    const setup = event('setup', 't', { at: ago(14), command: 'make', log: 'log', timeout_ms: 15 * 60_000 });
    const isStalledAfter = (...more) => {
      const { state, env } = given([dispatch, setup, ...more]);
      const task = state.task('t');
      return classify(task, env.factsOf(task), env.stallAfterMs).seen.stalled;
    };
    const prepared = (minutes: number) => event('prepared', 't', { at: ago(minutes) });
    expect([isStalledAfter(), isStalledAfter(prepared(4)), isStalledAfter(prepared(6))]).toEqual([
      false,
      false,
      true,
    ]);
  });

  test("is the workspace's, and never the branch's", () => {
    const box = repo();
    box.sh('git checkout -qb b');
    box.configure({ worktree: { setup: 'exit 1' } });
    box.sh('git add -A; git commit -qm config; git checkout -q main');
    expect(box.work('true', ['--worktree', '--branch', 'b']).code).toBe(0);
  });

  test('the worker, the check and the teardown get the ports of their folder, and the main checkout', () => {
    const box = repo();
    const note = (who: string) => `echo "${who} $WATCHER_PORT $WATCHER_REPO $PWD" >> "${box.path('seen')}"`;
    box.configure({
      gate: { check: note('check') },
      worktree: { setup: note('setup'), teardown: note('down') },
    });
    for (const id of ['t', 'u']) box.work(`${note('worker')}; ${commits(id)}`, ['--worktree'], id);
    box.judged();
    box.sh('git merge -q task/t');
    box.run(['clean']);
    const seen = [...box.read('seen').matchAll(/^(\w+) (\d+0) (.*repo) (.*)$/gm)];
    const distinct = (of: (match: string[]) => string) => [...new Set(seen.map(of))];
    expect(distinct(([, who]) => who).sort()).toEqual(['check', 'down', 'setup', 'worker']);
    expect(distinct((match) => match[3])).toEqual([box.path('repo')]);
    const folders = distinct((match) => match[4]).length;
    expect([distinct((match) => match[2]).length, distinct((match) => match[2] + match[4]).length]).toEqual([
      folders,
      folders,
    ]);
  });
});

describe('a folder that was cut short', () => {
  const STEPS = {
    'the checkout': (box) => {
      box.sh(`git config filter.slow.smudge '${pauseOnce(box)}; cat'`);
      box.write('repo/.git/info/attributes', 'm.txt filter=slow');
    },
    'the hook': (box) => script(box, 'repo/.git/hooks/post-checkout', pauseOnce(box)),
    'the set-up': (box) => box.configure({ worktree: { setup: `${pauseOnce(box)}; echo deps > deps` } }),
  };

  test.each([
    ['SIGTERM', 'the checkout', 'run'],
    ['SIGKILL', 'the checkout', 'run'],
    ['SIGKILL', 'the hook', 'run'],
    ['SIGINT', 'the set-up', 'run'],
    ['SIGKILL', 'the set-up', 'retry'],
  ])('by %s in %s is known to clean, and whole for the next %s', async (signal, step, next) => {
    const files = { 'a.txt': 'a\n', 'm.txt': 'm\n', 'z.txt': 'z\n' };
    const box = repo({ ...files, '.gitignore': '.env\ndeps\n', '.worktreeinclude': '.env' });
    box.write('repo/.env', 'key\n');
    box.configure({ worktree: { setup: 'echo deps > deps' } });
    STEPS[step](box);
    await (await runUntilPaused(box)).stop(signal);
    expect(isPausedAlive(box)).toBe(signal === 'SIGKILL');

    const { removed, kept } = box.json(['clean', '--dry-run']);
    expect([...removed, ...kept].map(({ task_id }) => task_id)).toContain('t');
    const again = next === 'run' ? ['run', 't', '--worktree'] : ['retry', 't'];
    const look = 'cat *.txt .env deps; git status --porcelain; git worktree list --porcelain | grep locked';
    expect(box.run([...again, '--', 'sh', '-c', look]).stdout).toBe('a\nm\nz\nkey\ndeps\n');
    expect(isPausedAlive(box)).toBe(false);
  });

  test.each([false, true])(
    'by cancel leaves no set-up running (its run was killed: %s)',
    async (isKilled) => {
      const box = repo();
      STEPS['the set-up'](box);
      const run = await runUntilPaused(box, ['run', 't', '--worktree', '--deadline', '1ms', '--', 'true']);
      await expect.poll(() => box.task().state).toBe('setting-up');
      if (isKilled) await run.stop('SIGKILL');
      expect(box.run(['cancel', 't']).code).toBe(0);
      await run.closed;
      expect([isPausedAlive(box), box.task().close_status]).toEqual([false, 'cancelled']);
    },
  );

  test('before its set-up was noted leaves that running only until the next run', async () => {
    const box = repo();
    const paused = box.path('paused');
    box.configure({
      worktree: { setup: `[ -e "${paused}" ] || { echo $$ > "${paused}"; kill -9 $PPID; sleep 60; }` },
    });
    await (await runUntilPaused(box)).closed;
    expect([isPausedAlive(box), box.run(['retry', 't']).code, isPausedAlive(box)]).toEqual([true, 0, false]);
  });

  test('or was deleted is made again from its branch by retry', () => {
    const box = repo({ 'pkg/index.js': '', '.gitignore': 'deps' });
    box.configure({ worktree: { setup: 'echo deps > deps' } });
    box.work(`${commits()}; exit 1`, ['--worktree', '--dir', 'pkg']);
    box.remove(TREE);
    expect(box.task().next_action).toBe('retry');
    expect(box.run(['retry', 't', '--', 'cat', 'feature.txt', '../deps']).stdout).toBe('work\ndeps\n');
  });
});

describe('repos.NAME', () => {
  const { config, configWarnings } = parseConfig(
    JSON.stringify({
      gate: { check: 'all', required: true, check_timeout: '1m' },
      repos: {
        api: { gate: { check: 'api' }, worktree: { setup: '', timeout: '2m' } },
        'old/api': { gate: { check: 'old', chek: 1 } },
      },
    }),
    'config',
  );

  test.each([
    ['/src/API', 'api'],
    ['/src/old/api', 'old'],
    ['/src/rapi', 'all'],
    [undefined, 'all'],
  ])('%s gets the check %s, and the rest from the workspace', (path, check) => {
    expect(settingsOf(config, path).gate).toMatchObject({ check, required: true, check_timeout: 60_000 });
  });

  test('is read as the rest of the config is', () => {
    expect(settingsOf(config, '/api').worktree).toEqual({ setup: '', timeout: 120_000 });
    expect(configWarnings).toEqual(['config: unknown key "repos.old/api.gate.chek" is ignored']);
    expect(() => parseConfig('{"repos":{"a":{"worktree":{"setup":1}}}}', 'config')).toThrow(
      'repos.a.worktree.setup',
    );
  });

  test('gives a task the check and the set-up of its repository', () => {
    const box = repo({ '.gitignore': 'deps' });
    const own = { gate: { check: 'test -f deps' }, worktree: { setup: 'touch deps' } };
    box.write('watcher.config.json', JSON.stringify({ gate: { check: 'false' }, repos: { repo: own } }));
    box.work(commits(), ['--worktree']);
    expect(box.judged()).toBe('done');
  });
});
