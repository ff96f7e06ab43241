// These need the npm registry, so `npm test` leaves them to `npm run test:package`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { background, jsonl, sandbox, temporaryFolder } from '../support/sandbox.js';

const source = mkdtempSync(join(tmpdir(), 'watcher-source-'));
const packed = mkdtempSync(join(tmpdir(), 'watcher-packed-'));
const OTHER_NODES = (process.env.OTHER_NODES ?? '').split(':').filter(Boolean);
const gitUrl = `git+${pathToFileURL(source)}`;
const HOOKS = {
  claude: ['.claude/settings.json', 'SessionStart'],
  codex: ['.codex/hooks.json', 'SessionStart'],
  gemini: ['.gemini/settings.json', 'BeforeAgent'],
};

/** As in a user's shell: nothing of the `npm run` around us, except where the registry and the cache are. */
function shell(box, extraPath = []) {
  const env = Object.fromEntries(Object.entries(box.env).filter(([name]) => !/^npm_/i.test(name)));
  env.npm_config_userconfig = process.env.npm_config_userconfig;
  env.npm_config_cache = process.env.npm_config_cache;
  env.PATH = [...extraPath, ...env.PATH.split(':').filter((folder) => !folder.includes('node_modules'))].join(
    ':',
  );
  return (script: string, options = {}) =>
    execFileSync('sh', ['-ec', script], {
      cwd: box.root,
      encoding: 'utf8',
      stdio: 'pipe',
      ...options,
      env: { ...env, ...options.env },
    });
}

beforeAll(() => {
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(source, file));
  const commit =
    'git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm source';
  execFileSync('sh', ['-c', commit], { cwd: source });
  shell({ root: packed, env: process.env })(`git clone -q "${source}" . && npm ci && npm pack`);
});
afterAll(() => {
  for (const folder of [source, packed]) rmSync(folder, { recursive: true });
});

async function expectServers(box, launcher: string) {
  const dashboard = background(launcher, ['serve', '--port', '0', '--json'], { cwd: box.root, env: box.env });
  await expect.poll(dashboard.lines).toHaveLength(1);
  expect(await (await fetch(`${dashboard.lines()[0].url}script.js`)).text()).toContain('Breakers and holds');

  const mcp = background(launcher, ['mcp'], { cwd: box.root, env: box.env });
  const params = {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  };
  mcp.child.stdin.write(jsonl({ jsonrpc: '2.0', id: 1, method: 'initialize', params }));
  await expect.poll(mcp.lines).toMatchObject([{ result: { serverInfo: { name: 'watcher' } } }]);
}

function expectMainJob(box, sh, watcher: string) {
  sh(`${watcher} record t1 --agent codex`);
  box.marker('t1.result.json', '{}');
  expect(JSON.parse(sh(`${watcher} status --json`)).tasks[0].status_detected).toBe('ready_for_adjudication');
  expect(sh(`${watcher} log --json`)).toContain('"type":"dispatch"');
  expect(sh(`${watcher} record t2; ${watcher} wait t2 --timeout 100ms 2>&1 || echo $?`)).toContain('124');

  sh(`${watcher} hook install --client claude`);
  const { command } = JSON.parse(box.read('.claude/settings.json')).hooks.SessionStart[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: 'SessionStart', cwd: box.root });
  // A client's PATH need not have more than Node on it.
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, CLAUDE_PROJECT_DIR: box.root };
  const briefing = JSON.parse(sh(command, { input, env })).hookSpecificOutput.additionalContext;
  for (const client of ['codex', 'gemini']) sh(`${watcher} hook install --client ${client}`);
  expect(JSON.parse(sh(`${watcher} doctor --json`)).clients.map((each) => each.command_found)).toEqual([
    true,
    true,
    true,
  ]);
  for (const [file, event] of [HOOKS.codex, HOOKS.gemini]) {
    const other = JSON.parse(box.read(file)).hooks[event][0].hooks[0].command;
    expect(
      sh(other, { input: JSON.stringify({ hook_event_name: event }), env: { PATH: env.PATH } }),
    ).toContain('- t1 (codex');
  }
  expect(sh(briefing.match(/next: (.*)/)[1])).toBe('closed t1 as done\n');
}

test('from npm pack, with the library for import, require and TypeScript', async () => {
  const box = sandbox();
  const sh = shell(box);

  box.write('package.json', '{}');
  sh(`npm install "${packed}"/*.tgz`);
  expectMainJob(box, sh, 'npx --no watcher');
  await expectServers(box, box.path('node_modules/.bin/watcher'));

  const use = `openWatcher({ workspace: '.' }).then((watcher) => watcher.status()).then(({ tasks }) => console.log(tasks[0]?.task_id.length));`;
  box.write('use.mjs', `import { openWatcher } from 'delegation-watcher'; ${use}`);
  box.write('use.cjs', `const { openWatcher } = require('delegation-watcher'); ${use}`);
  expect(sh('node use.mjs; node use.cjs')).toBe('2\n2\n');

  const misuse = `\n// @ts-expect-error\nopenWatcher().then((watcher) => watcher.close('t1', { status: 'finito' }));`;
  for (const file of ['use.mts', 'use.cts']) box.write(file, box.read('use.mjs') + misuse);
  expect(
    sh(`"${resolve('node_modules/.bin/tsc')}" --strict --noEmit --module node16 use.mts use.cts || true`),
  ).toBe('');
});

test.skipIf(OTHER_NODES.length === 0)(
  'one installation serves each Node in OTHER_NODES, in any order',
  () => {
    const box = sandbox();
    const sh = shell(box);
    box.write('package.json', '{}');
    sh(`npm install "${packed}"/*.tgz`);

    for (const [round, node] of [...OTHER_NODES, process.execPath, ...OTHER_NODES.toReversed()].entries()) {
      const watcher = `"${node}" node_modules/.bin/watcher`;
      const id = `t${round}`;
      sh(`${watcher} record ${id} --agent codex --title "Task ${id}" --check true`);
      box.marker(`${id}.result.json`, '{}');
      expect(sh(`${watcher} status`)).toMatch(new RegExp(`^${id} +ready`, 'm'));
      const input = JSON.stringify({ hook_event_name: 'SessionStart', cwd: box.root });
      expect(sh(`${watcher} hook run --client claude`, { input })).toContain(`- ${id} (codex`);
      expect(sh(`${watcher} verify ${id}`)).toMatch(`${id}  done`);
      expect(sh(`${watcher} close ${id} --status done`)).toBe(`closed ${id} as done\n`);
    }
  },
);

describe('from a git URL', () => {
  const tools = mkdtempSync(join(tmpdir(), 'watcher-npm-'));
  afterAll(() => rmSync(tools, { recursive: true }));

  /** npm 12 refuses git unless it is told otherwise. It needs a newer Node than ours: the last of OTHER_NODES. */
  function withNpm12() {
    const node = OTHER_NODES.at(-1);
    if (!node) return [];
    shell({ root: tools, env: process.env })('npm install --prefix . npm@12.2.3');
    return [join(tools, 'node_modules/.bin'), dirname(node)];
  }

  test('as a dependency', () => {
    const box = sandbox();
    const sh = shell(box, withNpm12());
    box.write('package.json', '{}');
    sh(`git init -q && npm install --allow-git=all "${gitUrl}"`);
    expectMainJob(box, sh, 'npx --no watcher');
  });

  test.each([
    ['this npm', () => []],
    ['the newest npm', withNpm12],
  ])('globally, with %s', (_npm, folders) => {
    const box = sandbox();
    const prefix = temporaryFolder();
    const sh = shell(box, [join(prefix, 'bin'), ...folders()]);
    sh(`npm install --global --install-links --allow-git=all "${gitUrl}"`, {
      env: { npm_config_prefix: prefix },
    });
    expectMainJob(box, sh, 'watcher');
  });
});

test('a global install that npm would leave dangling fails with the remedy', () => {
  const env = { npm_config_prefix: temporaryFolder() };
  expect(() => shell(sandbox())(`npm install --global --allow-git=all "${gitUrl}"`, { env })).toThrow(
    'add --install-links',
  );
});

describe("the hooks of a project's own installation", () => {
  const managers = mkdtempSync(join(tmpdir(), 'watcher-managers-'));
  const bin = (name: string) => join(managers, name, 'node_modules/.bin');
  let registry: string;
  beforeAll(() => {
    const sh = shell({ root: managers, env: process.env });
    sh('npm install --prefix current pnpm@12.31.0 @yarnpkg/cli-dist@4.19.0 bun@1.5.0');
    sh('npm install --prefix classic yarn@1.22.22');
    registry = sh('npm config get registry').trim();
  });
  afterAll(() => rmSync(managers, { recursive: true }));

  test.each([
    ['npm', 'current', 'npm install', 'npx --no watcher'],
    ['pnpm', 'current', 'pnpm add', 'pnpm exec watcher'],
    ["Yarn with Plug'n'Play", 'current', 'yarn add', 'yarn watcher'],
    ['Yarn 1', 'classic', 'yarn add', 'yarn --silent watcher'],
    ['Bun', 'current', 'bun add', 'bun run watcher'],
  ])('by %s run in the project, in a worktree and for a teammate', (_name, tools, add, watcher) => {
    const box = sandbox();
    Object.assign(box.env, { YARN_NPM_REGISTRY_SERVER: registry, BUN_CONFIG_REGISTRY: registry });
    box.write('.npmrc', `registry=${registry}\n`);
    box.write('package.json', '{}');
    box.write('.gitignore', 'node_modules\n.pnp.*\n.yarn\n');
    const sh = shell(box, [bin(tools)]);
    const install = `${add} delegation-watcher@file:${join(
      packed,
      readdirSync(packed).find((name) => name.endsWith('.tgz')),
    )}`;
    sh(`git init -q && ${install} && ${watcher} record t1`);
    for (const client of Object.keys(HOOKS)) sh(`${watcher} hook install --client ${client}`);
    const tried = JSON.parse(sh(`${watcher} doctor --json`)).clients.map((each) => each.command_works);
    expect(tried).toEqual([true, true, true]);
    box.git('add', '.');
    box.git('commit', '-m', 'Start');

    const [worktree, clone] = [temporaryFolder(), temporaryFolder()];
    box.git('worktree', 'add', '--detach', worktree);
    box.git('clone', '.', clone);
    sh(`${install} && ${watcher} record t1`, { cwd: clone });
    sh(`${watcher} hook install --client claude && git diff --exit-code .claude`, { cwd: clone });

    for (const cwd of [box.root, worktree, clone]) {
      const briefings = Object.values(HOOKS).map(([file, event]) => {
        const { command } = JSON.parse(box.read(file)).hooks[event][0].hooks[0];
        const input = JSON.stringify({ hook_event_name: event, session_id: cwd, cwd });
        const output = sh(command, { cwd, input, env: { CLAUDE_PROJECT_DIR: cwd } });
        return JSON.parse(output).hookSpecificOutput.additionalContext;
      });
      expect(briefings).toEqual(Array(3).fill(expect.stringContaining('- t1 ')));
      const [, program] = briefings[0].match(/next: (.*) wait t1/);
      expect(program).not.toMatch(/npx|dlx|bunx/);
      expect(sh(`${program} status`, { cwd })).toContain('t1');
    }
  });
});
