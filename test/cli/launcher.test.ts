import { execFileSync } from 'node:child_process';
import {
  chownSync,
  copyFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { minutesAgo, temporaryFolder } from '../support/sandbox.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const [COMPILED, FROM_BYTECODE] = [`compiled\n${version}\n`, `from bytecode\n${version}\n`];

const SPY = `const vm = require('node:vm');
  vm.Script = class extends vm.Script {
    constructor(...args) {
      super(...args);
      console.log(this.cachedDataRejected === false ? 'from bytecode' : 'compiled');
    }
  };`;

function installation() {
  const root = temporaryFolder();
  for (const folder of ['bin', 'dist'])
    cpSync(folder, join(root, folder), { recursive: true, filter: (path) => !path.endsWith('types') });
  writeFileSync(join(root, 'spy.cjs'), SPY);
  const cache = join(root, '.cache/delegation-watcher');
  const start = (node = process.execPath, arg = '--version') =>
    execFileSync(node, ['-r', './spy.cjs', 'bin/watcher.js', arg], {
      cwd: root,
      env: { HOME: root },
      encoding: 'utf8',
    });
  return { root, cache, start, bytecode: () => join(cache, readdirSync(cache)[0]) };
}

const edit = (file: string, change: (bytes: Buffer) => Buffer | string) =>
  writeFileSync(file, change(readFileSync(file)));

test('the second command starts from the bytecode of the first, which only its user can read', () => {
  const { start, bytecode } = installation();
  expect([start(), start()]).toEqual([COMPILED, FROM_BYTECODE]);
  expect(statSync(bytecode()).mode & 0o077).toBe(0);
});

test('the functions that a later run calls are added to it', () => {
  const { start, bytecode } = installation();
  start();
  const { size } = statSync(bytecode());
  utimesSync(bytecode(), minutesAgo(1), minutesAgo(1));
  expect(start(process.execPath, 'stats')).toMatch(/^from bytecode\n/);
  expect(statSync(bytecode()).size).toBeGreaterThan(size);
  expect(start()).toBe(FROM_BYTECODE);
});

test('an everyday command has a bundle without the others, and a flag before it finds them all', () => {
  const { cache, start } = installation();
  expect(start(process.execPath, '--json')).toContain('"tasks"');
  expect(readdirSync(cache)).toEqual([expect.stringMatching(/^cli-status-/)]);
  expect(statSync('dist/cli-status.js').size).toBeLessThan(statSync('dist/cli.js').size * 0.6);
  expect(start(process.execPath, '--help')).toContain('adjudicate');
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['overwritten in the middle', (bytes) => bytes.fill(0xff, bytes.length >> 2, bytes.length >> 1)],
])('bytecode that is %s is replaced', (_, damage) => {
  const { start, bytecode } = installation();
  start();
  edit(bytecode(), damage);
  expect([start(), start()]).toEqual([COMPILED, FROM_BYTECODE]);
});

test('that of another bundle of the same length is not used', () => {
  const { root, start } = installation();
  start();
  const other = version.replace(/\d/g, '9');
  edit(join(root, 'dist/cli.js'), (bytes) => bytes.toString().replaceAll(`"${version}"`, `"${other}"`));
  expect(start()).toBe(`compiled\n${other}\n`);
});

test('two executables of one version each keep their own', ({ skip }) => {
  if (process.config.variables.node_shared) skip('this Node does not run away from its library');
  const { root, start } = installation();
  const other = join(root, 'node');
  copyFileSync(process.execPath, other);
  expect([start(), start(other), start(), start(other)]).toEqual([
    COMPILED,
    COMPILED,
    FROM_BYTECODE,
    FROM_BYTECODE,
  ]);
});

test.runIf(process.getuid?.() === 0)("another user's bytecode is not run", () => {
  const { start, bytecode } = installation();
  start();
  chownSync(bytecode(), 65534, 65534);
  expect(start()).toBe(COMPILED);
});

test('a cache that cannot be written costs only time', () => {
  const { root, start } = installation();
  writeFileSync(join(root, '.cache'), '');
  expect([start(), start()]).toEqual([COMPILED, COMPILED]);
});

test('the oldest bytecode makes room, and other files are left', () => {
  const { cache, start, bytecode } = installation();
  start();
  const used = bytecode();
  for (const name of [...Array.from({ length: 50 }, (_, n) => `old-${n}.bytecode`), 'notes']) {
    writeFileSync(join(cache, name), '');
    utimesSync(join(cache, name), minutesAgo(9), minutesAgo(9));
  }
  edit(used, () => '');
  start();
  expect(readdirSync(cache)).toHaveLength(41);
  expect(readdirSync(cache)).toContain('notes');
  expect(start()).toBe(FROM_BYTECODE);
});
