// One task from hand-out to merge. A shell script stands in for the coding agent, so no client or key is needed.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { step } from './step.mjs';

/** Wrong at first, though it says otherwise, and right once it has had feedback. */
const AGENT = `#!/bin/sh
if [ -z "$WATCHER_FEEDBACK" ]; then start=1; else start=0; fi
echo "exports.total = (prices) => prices.reduce((a, b) => a + b, $start);" > cart.js
git commit -qam "Total an empty cart" && echo "Done. All tests pass."
`;

const folder = mkdtempSync(join(tmpdir(), 'watcher-demo-'));
const [bin, repo] = [join(folder, 'bin'), join(folder, 'shop')];
const env = {
  PATH: bin + delimiter + process.env.PATH,
  HOME: folder,
  TERM: process.env.TERM,
  GIT_PAGER: 'cat',
};

function sh(command: string, expectedCode = 0): void {
  const { status } = spawnSync(command, { shell: true, cwd: repo, env, stdio: 'inherit' });
  if (status !== expectedCode) throw new Error(`${command} exited with ${status}`);
}

function show(...commands: string[]): void {
  for (const command of commands) {
    console.log(`$ ${command}`);
    sh(command);
  }
}

try {
  for (const each of [bin, repo]) mkdirSync(each);
  symlinkSync(resolve('bin/watcher.js'), join(bin, 'watcher'));
  writeFileSync(join(bin, 'agent'), AGENT, { mode: 0o755 });
  writeFileSync(join(folder, '.gitconfig'), '[user]\nname = Demo\nemail = demo@example.com\n');
  writeFileSync(join(repo, 'cart.js'), 'exports.total = (prices) => prices.reduce((a, b) => a + b);\n');
  writeFileSync(join(repo, 'test.js'), "require('assert').equal(require('./cart').total([]), 0);\n");
  sh('git init -q -b main && git add . && git commit -qm "Add the cart"');

  step('Hand a task to a coding agent, in a worktree of its own');
  show('watcher run cart --worktree --detach --verify --check "node test.js" -- agent');
  console.log('$ watcher wait cart');
  sh('watcher wait cart', 1);

  step('The agent says that all tests pass. The orchestrating session is told otherwise');
  show('watcher tail cart', 'watcher briefing');

  step('Send it back, with the failing check and a note');
  show('watcher retry cart --note "An empty cart costs 0."');

  step('Accept it, and land it');
  show('watcher adjudicate cart', 'watcher status', 'watcher land', 'watcher clean');
} finally {
  rmSync(folder, { recursive: true, force: true });
}
