import { onTestFinished } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { repo } from './repo.js';

export const FOLDER = 'repo.worktrees/t';
export const SQUASH = 'git merge -q --squash task/t; git commit -qm squashed';

/** The task `t`, which a worker has done by this script and the gate has accepted, all in this process. */
export async function acceptedInProcess(script: string, { before = '', config = {} } = {}) {
  const box = repo({
    'readme.txt': 'one\n',
    'src/a.txt': 'a\n',
    '.gitignore': '/ignored*\n.notes\nnode_modules\ntarget\n',
  });
  box.sh(`git config user.name test; git config user.email test@example.com; ${before}`);
  box.configure(config);
  const watcher = await openWatcher({ workspace: box.path('repo'), cwd: box.path('repo') });
  onTestFinished(() => watcher.dispose());
  const command = ['env', `GIT_CONFIG_GLOBAL=${box.env.GIT_CONFIG_GLOBAL}`, 'sh', '-ec', script];
  await watcher.run({ task_id: 't', worktree: true, check: 'true', command });
  const { verdict, reasons } = await watcher.adjudicate('t');
  if (verdict !== 'done') throw new Error(`${verdict}: ${JSON.stringify(reasons)}`);
  return { ...box, watcher };
}
