import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { sandbox } from './sandbox.js';

const IDENTITY = '[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n';

/** Shell words for a worker that writes a file and commits it. */
export const commits = (file = 'feature.txt', text = 'work') =>
  `mkdir -p "$(dirname ${file})" && echo ${text} >> ${file} && git add -A && git commit -qm ${text}`;

export const codesOf = (remarks: { code: string }[]) => [...new Set(remarks.map(({ code }) => code))];

/** A folder in which commands run with a git identity of their own. They run in `home` unless told otherwise. */
export function gitBox(home = 'repo') {
  const box = sandbox();
  box.write('.gitconfig', IDENTITY);
  Object.assign(box.env, { GIT_CONFIG_GLOBAL: box.path('.gitconfig'), GIT_CONFIG_NOSYSTEM: '1' });
  const sh = (script: string, folder = home) =>
    execFileSync('sh', ['-ec', script], {
      cwd: box.path(folder),
      env: box.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  const run = (args: string[], { folder = home, env = {} } = {}) =>
    box.run(args, { cwd: box.path(folder), env });
  const json = (args: string[], options = {}) => JSON.parse(run([...args, '--json'], options).stdout);
  return {
    ...box,
    sh,
    run,
    json,
    task: (id = 't', options = {}) => json(['status', id], options).tasks[0],
    unmerged: () => json(['status']).unmerged.map(({ task_id }) => task_id),
    configure: (config: object) => box.write(join(home, 'watcher.config.json'), JSON.stringify(config)),
    /** Runs a shell script as the task's worker. */
    work: (script: string, flags = ['--worktree', '--check', 'true'], id = 't') =>
      run(['run', id, ...flags, '--', 'sh', '-c', script]),
    /** The verdict and its distinct reason codes, in one string. */
    judged(id = 't', options = {}) {
      const { verdict, reasons, error } = json(['adjudicate', id], options);
      return error ? error.code : [verdict, ...codesOf(reasons)].join(' ');
    },
  };
}

/** The repository `repo`, with one commit on `main`. */
export function repo(files: Record<string, string> = { 'readme.txt': 'one\n' }) {
  const box = gitBox();
  for (const [name, text] of Object.entries(files)) box.write(join('repo', name), text);
  box.sh('git init -q && git add -A && git commit -qm first');
  return box;
}

/** With the worktree `wt` on the branch `b`. */
export function repoWithWorktree(files?: Record<string, string>) {
  const box = repo(files);
  box.sh('git worktree add -q -b b ../wt');
  return box;
}
