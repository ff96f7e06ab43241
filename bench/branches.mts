// What open tasks on branches cost `status` and the hook, while no ref moves and after the base has.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../scripts/programs.mjs';
import { COMMANDS } from './everyday.mjs';
import { machine, rounded, target } from './figures.mjs';
import { env, inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = 60;
const TASKS = 50;
const COMMIT = 'git add -A && git -c user.name=bench -c user.email=bench@example.com commit -qm work';

const sh = (cwd: string, script: string): unknown => execFileSync('sh', ['-ec', script], { cwd });

await inTemporaryFolder((folder) => {
  const [plain = '', branched = ''] = ['plain', 'branched'].map((name) => {
    sh(folder, `git init -q -b main ${name}; cd ${name}; echo one > readme.txt; ${COMMIT}`);
    const flags = name === 'branched' ? ['--worktree'] : [];
    const work = name === 'branched' ? `echo work > "$WATCHER_TASK_ID.txt"; ${COMMIT}` : 'true';
    for (let task = 0; task < TASKS; task++)
      run(watcher(join(folder, name), 'run', `t${task}`, ...flags, '--', 'sh', '-c', work));
    return join(folder, name);
  });
  console.log(`${TASKS} open tasks, medians of ${ROUNDS} rounds; ${machine()}`);

  sh(branched, `echo two >> readme.txt; ${COMMIT}; sleep 0.1`);
  const afterMove = run(watcher(branched, 'status', '--json'));
  const answered = JSON.parse(afterMove.stdout).tasks.filter(
    ({ warnings }: { warnings: string[] }) => warnings.length === 0,
  );
  console.log(
    `after the base has moved, status takes ${rounded(afterMove.ms)} ms, and git answers for ${answered.length} tasks`,
  );

  const [spy, started] = [join(folder, 'spy'), join(folder, 'git-was-started')];
  mkdirSync(spy);
  writeFileSync(join(spy, 'git'), `#!/bin/sh\ntouch "${started}"\nexec "${findProgram('git')}" "$@"\n`);
  chmodSync(join(spy, 'git'), 0o755);
  const { PATH } = env;
  env.PATH = `${spy}:${PATH}`;
  for (const [command, call] of Object.entries(COMMANDS).filter(
    ([name]) => name === 'status' || name === 'hook run',
  )) {
    const ms = medianMs(
      { plain: (round) => call(plain, round), branched: (round) => call(branched, round) },
      ROUNDS,
    );
    const ratio = rounded(ms.branched / ms.plain, 2);
    target(`${command} takes ${ratio} times as long as without branches, within 1.2`, ratio <= 1.2);
  }
  env.PATH = PATH;
  target('no git process is started while no ref moves', !existsSync(started));
});
