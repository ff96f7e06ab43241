// Real projects, with a dependency from the registry.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { commits, gitBox } from '../support/repo.js';
import { background, LAUNCHER, temporaryFolder } from '../support/sandbox.js';

const SERVER_TEST = `
const { readFileSync } = require('node:fs');
const { createServer } = require('node:http');
require('node:test')('listens', async () => {
  require('node:assert').match(readFileSync('.env', 'utf8'), /GREETING/);
  const server = createServer().listen(Number(process.env.WATCHER_PORT), '127.0.0.1');
  await require('node:events').once(server, 'listening');
  setTimeout(() => server.close(), require('ms')('1s'));
});`;

const app = (at: string) => ({
  [`${at}package.json`]: JSON.stringify({
    name: 'app',
    scripts: { test: 'node --test' },
    dependencies: { ms: '2.1.3' },
  }),
  [`${at}server.test.js`]: SERVER_TEST,
  [`${at}.env`]: 'GREETING=hello\n',
});

test.each([
  ['npm', app('')],
  ['pnpm', { 'package.json': '{}', 'pnpm-workspace.yaml': 'packages: [pkg/*]', ...app('pkg/app/') }],
])('with %s, init and four workers at once need no other glue', async (manager, files) => {
  const box = gitBox();
  // As in a user's shell: of the `npm run` around us, only where the registry and the cache are.
  for (const name of Object.keys(box.env))
    if (/^npm_(?!config_(userconfig|cache|registry)$)/i.test(name)) delete box.env[name];
  if (manager === 'pnpm') {
    const tools = temporaryFolder();
    execFileSync('npm', ['install', '--prefix', tools, '--no-audit', 'pnpm@10'], { env: box.env });
    box.env.PATH = `${tools}/node_modules/.bin:${box.env.PATH}`;
  }
  for (const [name, text] of Object.entries({ ...files, '.gitignore': 'node_modules\n.env\n' }))
    box.write(`repo/${name}`, text);
  box.sh(`${manager} install; git init -q; git add -A; git commit -qm first`);

  expect(box.run(['init']).code).toBe(0);
  const ids = ['a', 'b', 'c', 'd'];
  const runs = ids.map((id) => {
    const worker = [
      'sh',
      '-c',
      `${manager} ${manager === 'pnpm' ? '-r ' : ''}test && ${commits(`${id}.txt`)}`,
    ];
    const args = [LAUNCHER, 'run', id, '--worktree', '--verify', '--', ...worker];
    return background(process.execPath, args, { cwd: box.path('repo'), env: box.env });
  });
  expect(await Promise.all(runs.map(({ closed }) => closed))).toEqual([0, 0, 0, 0]);
  expect(ids.map((id) => box.task(id).verdict)).toEqual(ids.map(() => 'done'));
});
