// Preloaded, it kills the program just before its KILL_AT_STEP-th change to a worktree, a ref or what is saved.
const fs = require('node:fs');
const childProcess = require('node:child_process');

let left = Number(process.env.KILL_AT_STEP);

function count(module, name, isChange) {
  const real = module[name];
  module[name] = (...args) => {
    if (isChange.test(args.join(' ')) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}

for (const name of ['copyFileSync', 'renameSync', 'rmSync', 'unlinkSync'])
  count(fs, name, /repo\.worktrees|watcher-worktrees\/\w+\.json/);
count(childProcess, 'spawnSync', /update-ref|worktree,remove|branch,--delete/);
require('node:module').syncBuiltinESMExports();
