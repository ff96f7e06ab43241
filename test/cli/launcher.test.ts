import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/sandbox.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

function installation() {
  const root = temporaryFolder();
  for (const folder of ['bin', 'dist'])
    cpSync(folder, join(root, folder), { recursive: true, filter: (path) => !path.endsWith('types') });
  const script = `const { exports: cli, usedBytecode } = require('./bin/watcher.js').load('cli', 'status');
    console.log(usedBytecode); cli.main(['--version']);`;
  writeFileSync(join(root, 'start.cjs'), script);
  return {
    root,
    edit(file: string, change: (bytes: Buffer) => Buffer | string) {
      writeFileSync(join(root, file), change(readFileSync(join(root, file))));
    },
    start: (node = process.execPath) => execFileSync(node, ['start.cjs'], { cwd: root, encoding: 'utf8' }),
  };
}

test('the Node that built the bundle uses its bytecode', () => {
  expect(installation().start()).toBe(`true\n${version}\n`);
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['overwritten in the middle', (bytes) => bytes.fill(0xff, bytes.length >> 2, bytes.length >> 1)],
])('bytecode that is %s is not used', (_, damage) => {
  const { edit, start } = installation();
  edit('dist/cli.status.bytecode', damage);
  expect(start()).toBe(`false\n${version}\n`);
});

test('nor is that of another bundle of the same length', () => {
  const { edit, start } = installation();
  const other = version.replace(/\d/g, '9');
  edit('dist/cli.js', (bytes) => bytes.toString().replaceAll(`"${version}"`, `"${other}"`));
  expect(start()).toBe(`false\n${other}\n`);
});

test('nor that of another executable, although it has the same version', ({ skip }) => {
  if (process.config.variables.node_shared) skip('this Node does not run away from its library');
  const { root, start } = installation();
  copyFileSync(process.execPath, join(root, 'node'));
  expect(start(join(root, 'node'))).toBe(`false\n${version}\n`);
});
