import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { toolchainsIn } from '../../src/system/folder/project.js';
import { repo } from '../support/repo.js';
import { sandbox } from '../support/sandbox.js';

const manifest = (more = {}) => JSON.stringify({ scripts: { test: 'node --test' }, ...more });
const NPM = { 'package.json': manifest(), 'package-lock.json': '{}' };

describe('the check and the set-up of a project', () => {
  // biome-ignore format: a table
  test.each([
    ['npm', NPM, 'npm test', 'npm ci'],
    ['a manifest with a BOM', { ...NPM, 'package.json': `\ufeff${manifest()}\r\n` }, 'npm test', 'npm ci'],
    ['pnpm, and a stray lock file of npm', { ...NPM, 'pnpm-lock.yaml': '' }, 'pnpm test', 'pnpm install --frozen-lockfile'],
    ['the manager that it declares', { ...NPM, 'package.json': manifest({ packageManager: 'npm@10.0.0' }), 'yarn.lock': '' }, 'npm test', 'npm ci'],
    ['Yarn 1', { 'package.json': manifest(), 'yarn.lock': '# yarn lockfile v1' }, 'yarn test', 'yarn install --frozen-lockfile'],
    ['a later Yarn', { 'package.json': manifest(), 'yarn.lock': '__metadata:\n  version: 8' }, 'yarn test', 'yarn install --immutable'],
    ['Bun', { 'package.json': manifest(), 'bun.lock': '' }, 'bun run test', 'bun install --frozen-lockfile'],
    ['no lock file', { 'package.json': manifest({ dependencies: { ms: '2' } }) }, 'npm test', 'npm install --no-package-lock'],
    ["npm's placeholder", { 'package.json': manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }) }, '', ''],
    ['a script that cannot fail', { 'package.json': manifest({ scripts: { test: 'echo later' } }) }, '', ''],
    ['tests in packages alone', { 'package.json': '{}', 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '', 'a/package.json': manifest() }, 'pnpm -r test', 'pnpm install --frozen-lockfile'],
    ['uv', { 'pyproject.toml': '[dependency-groups]\ndev = ["pytest>=8"]', 'uv.lock': '' }, 'uv run --frozen pytest', 'uv sync --frozen'],
    ['pytest as an extra', { 'pyproject.toml': '[project.optional-dependencies]\ntest = ["pytest"]', 'uv.lock': '' }, 'uv run --frozen --extra test pytest', 'uv sync --frozen'],
    ['Poetry', { 'pyproject.toml': '[tool.pytest.ini_options]', 'poetry.lock': '' }, 'poetry run pytest', 'poetry install'],
    ['pytest in a comment', { 'pyproject.toml': '# "pytest" one day' }, '', ''],
    ['Cargo', { 'Cargo.toml': '[workspace]', Makefile: 'test:\n\tcargo test' }, 'cargo test --workspace', ''],
    ['Go and npm', { ...NPM, 'go.mod': '' }, 'npm test, go test ./...', 'npm ci'],
    ['a Makefile', { Makefile: '.PHONY: test\r\nlint check: all\r\n' }, 'make check', ''],
    ['a variable named test', { Makefile: 'test := 1\n' }, '', ''],
  ])('%s', (_, files, check, setup) => {
    const box = sandbox();
    for (const [name, text] of Object.entries(files)) box.write(name, text);
    const found = toolchainsIn(box.root, Object.keys(files));
    const all = (key) => found.flatMap((each) => each[key] ?? []).join(', ');
    expect([all('check'), all('setup')]).toEqual([check, setup]);
  });

  test('a manifest that does not parse is named', () => {
    const box = sandbox();
    box.write('package.json', '{"scripts":');
    expect(() => toolchainsIn(box.root, [])).toThrow('package.json cannot be read or parsed');
  });
});

describe('init', () => {
  const initIn = async (box, options = {}, place = {}) => {
    const watcher = await openWatcher({ cwd: box.path('repo'), ...place });
    onTestFinished(() => watcher.dispose());
    return watcher.init(options);
  };

  test('writes what it finds, has the .env files copied, and says what comes next', () => {
    const box = repo({ ...NPM, '.gitignore': '.env*\n', 'api/index.js': '' });
    for (const name of ['.env', '.env.production', 'api/.env.local']) box.write(`repo/${name}`, 'A=1');
    expect(box.run(['init'], { folder: 'repo/api' }).stdout.split('\n')).toEqual([
      'gate.check: npm test (from package.json)',
      'worktree.setup: npm ci (from package.json)',
      `Wrote ${box.path('repo/watcher.config.json')}`,
      'Wrote .worktreeinclude, so that each worktree gets .env, api/.env.local',
      'Next: watcher run ID --worktree --verify -- COMMAND',
      '',
    ]);
    expect(JSON.parse(box.read('repo/watcher.config.json'))).toEqual({
      gate: { check: 'npm test' },
      worktree: { setup: 'npm ci' },
    });
    expect(box.read('repo/.worktreeinclude')).toBe('/.env\n/api/.env.local\n');
  });

  test('replaces no value, and keeps the form of the file', async () => {
    const box = repo(NPM);
    const text = (more = '') =>
      `\ufeff{\r\n\t"worktree": { "setup": "" },\r\n\t"gate": {\r\n\t\t"required": true${more}\r\n\t}\r\n}\r\n`;
    box.write('repo/watcher.config.json', text());
    expect((await initIn(box)).settings[1]).toEqual({ key: 'worktree.setup', command: '', found_in: [] });
    expect(box.read('repo/watcher.config.json')).toBe(text(',\r\n\t\t"check": "npm test"'));
  });

  test('writes nothing in a dry run, or where it finds nothing', async () => {
    const [known, unknown] = [repo(NPM), repo()];
    expect((await initIn(known, { dry_run: true })).settings[0].command).toBe('npm test');
    expect((await initIn(unknown)).settings[0].command).toBeNull();
    expect([known, unknown].filter((box) => existsSync(box.path('repo/watcher.config.json')))).toEqual([]);
  });

  test('in a folder of repositories, makes it their workspace', async () => {
    const box = repo({ 'go.mod': '', '.gitignore': '.env' });
    box.write('repo/.env', 'A=1');
    box.write('notes/package.json', manifest());
    box.write('tasks.txt');
    box.sh('git clone -q . ../other; git worktree add -q ../linked');
    expect(await initIn(box, {}, { cwd: box.root })).toMatchObject({
      included: ['repo/.env'],
      next_command: expect.stringContaining('--dir REPO'),
    });
    const go = { gate: { check: 'go test ./...' } };
    expect(JSON.parse(box.read('watcher.config.json'))).toEqual({ repos: { other: go, repo: go } });
    await expect(initIn(box, {}, { cwd: box.path('notes') })).rejects.toThrow('in no git repository');
  });

  test('in a workspace of several repositories, writes under repos.NAME', async () => {
    const box = repo({ 'go.mod': '' });
    box.write('watcher.config.json');
    await initIn(box);
    expect(JSON.parse(box.read('watcher.config.json'))).toEqual({
      repos: { repo: { gate: { check: 'go test ./...' } } },
    });
  });
});
