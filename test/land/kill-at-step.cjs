// Preloaded, it kills the program just before its KILL_AT_STEP-th step that starts a program or leaves a trace.
const fs = require('node:fs');
const childProcess = require('node:child_process');

let left = Number(process.env.KILL_AT_STEP);
delete process.env.NODE_OPTIONS;

function count(module, name, isStep) {
  const real = module[name];
  module[name] = (...args) => {
    if (isStep.test(args.join(' ')) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}

count(childProcess, 'spawn', /^(git|sh) /);
count(childProcess, 'spawnSync', /--raw|is-ancestor,\w+,refs\/heads/);
for (const name of ['renameSync', 'rmSync']) count(fs, name, /landings/);
require('node:module').syncBuiltinESMExports();
