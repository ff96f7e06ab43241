import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commandsPage } from '../scripts/commands-page.mjs';
import { pluginFiles } from '../scripts/plugin.mjs';
import { schemaFiles } from '../scripts/schemas.mjs';
import { CLIENT_NAMES } from '../src/clients/clients.js';

test.each(Object.entries({ ...schemaFiles(), ...pluginFiles(), ...commandsPage() }))(
  '%s is what the code generates; `npm run schemas` renews it',
  (path, content) => {
    expect(readFileSync(path, 'utf8')).toBe(content);
  },
);

const MAY_IMPORT = {
  domain: ['zod/mini', 'markdown-it'],
  views: ['domain'],
  store: ['domain', 'system', 'any package'],
  system: ['domain', 'any package'],
  clients: ['domain', 'views', 'system', 'any package'],
  app: ['domain', 'views', 'store', 'system', 'clients', 'any package'],
  hooks: ['open-context.js', 'app', 'clients', 'domain', 'views', 'system', 'any package'],
  cli: [
    'index.js',
    'open-inspector.js',
    'domain',
    'views',
    'system',
    'clients',
    'hooks',
    'web',
    'mcp',
    'any package',
  ],
  web: ['index.js', 'open-inspector.js', 'domain', 'views', 'any package'],
  mcp: ['index.js', 'domain', 'views', 'system', 'any package'],
};

test.each(Object.entries(MAY_IMPORT))('%s imports only itself and %j', (layer, allowed) => {
  const files = readdirSync(join('src', layer), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const imports = files.flatMap((file) =>
    [...readFileSync(join('src', layer, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(
      ([, target]) => {
        if (target.startsWith('.')) return { file, from: join(layer, dirname(file), target).split('/')[0] };
        return { file, from: allowed.includes(target) ? target : 'any package' };
      },
    ),
  );
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ from }) => from !== layer && !allowed.includes(from))).toEqual([]);
});

const FOLDERS = {
  domain:
    'input config testing titles ledger secrets report tasks detection hosts run state attempts admission gate landing import replay',
  app: 'ledger hosts branch admission tasks folder gate land run clean questions session watch dashboard',
};

test.each(Object.entries(FOLDERS))('a folder of %s imports only those before it: %s', (layer, list) => {
  const order = list.split(' ');
  const top = join('src', layer);
  const folders = readdirSync(top).filter((name) => !name.endsWith('.ts'));
  expect(folders.toSorted()).toEqual(order.toSorted());
  const upward = order.flatMap((folder, rank) =>
    readdirSync(join(top, folder), { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => join(top, folder, file))
      .flatMap((file) =>
        [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)]
          .map(([, target]) => join(dirname(file), target))
          .filter((target) => target.startsWith(top) && order.indexOf(target.split('/')[2]) > rank)
          .map((target) => `${file} imports ${target}`),
      ),
  );
  expect(upward).toEqual([]);
});

const SOURCES = readdirSync('src', { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => join('src', file));

test('no files import each other in a circle, not even for types', () => {
  const importsOf = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)\.js'/g)].map(([, target]) =>
      ['.ts', '.tsx'].map((ending) => join(dirname(file), target + ending)).find(existsSync),
    );
  const cleared = new Set();
  const visit = (file: string, chain: string[]) => {
    if (chain.includes(file)) throw new Error([...chain.slice(chain.indexOf(file)), file].join(' imports '));
    if (!cleared.has(file)) for (const next of importsOf(file)) visit(next, [...chain, file]);
    cleared.add(file);
  };
  for (const file of SOURCES) visit(file, []);
  expect(cleared.size).toBe(SOURCES.length);
});

test("only a client's adapter, and the list of them, has a client's name as a value", () => {
  const name = new RegExp(`['"](${CLIENT_NAMES.join('|')})['"]`);
  expect(
    SOURCES.filter((file) => name.test(readFileSync(file, 'utf8')) && !file.includes('/adapters/')),
  ).toEqual(['src/clients/clients.ts']);
});

test("the command line's bundle holds neither server", () => {
  for (const [bundle, word] of [
    ['web', 'Content-Security-Policy'],
    ['mcp', 'tools/list'],
  ]) {
    expect(readFileSync(`dist/${bundle}.js`, 'utf8')).toContain(word);
    expect(readFileSync('dist/cli.js', 'utf8')).not.toContain(word);
  }
});

test('only the PostgreSQL bundle holds the store and its driver', () => {
  const holders = ['cli', 'hook', 'index', 'postgres'].filter((bundle) =>
    /SCRAM-SHA-256|pg_notify/.test(readFileSync(`dist/${bundle}.js`, 'utf8')),
  );
  expect(holders).toEqual(['postgres']);
});

test('the lock file names no registry', () => {
  expect(readFileSync('package-lock.json', 'utf8')).not.toContain('"resolved"');
});

test('npm start shows a task from hand-out to merge, and each outcome', () => {
  const output = execSync('npm start', { encoding: 'utf8', stdio: 'pipe' });
  expect(output).toMatch(
    /verdict failed for check_failed.*closed as done \(basis: check\).*cart {2}landed.*removed the branch task\/cart/s,
  );
  for (const row of [
    /^crashes +ready\+crash/m,
    /^fails +failure/m,
    /^finishes +done/m,
    /^keeps-running +pending/m,
  ]) {
    expect(output).toMatch(row);
  }
  expect(output).toContain('watcher: 5 open tasks');
  expect(output).toMatch(
    /^finishes {2}done, closed as done \(basis: \w+\).*\nclaims-done {2}failed, closed as failure\n {2}artifact_missing/m,
  );
});
