import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, lstatSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { orUndefined } from '../debug.js';
import { findCheckout, unfinishedIn } from './checkout.js';
import { inheritedEnv } from './environment.js';
import { Git, gitOptionsIn } from './git.js';
import { currentBranch, worktreesByBranch } from './refs.js';

// Moves a branch forward, with its checkout if it has one, and leaves alone whatever its owner has there.

export interface Move {
  readonly branch: string;
  readonly from: string;
  readonly to: string;
}

/** The folder that has the branch checked out, if one has, and why the branch cannot be moved at all, if so. */
export function holderOf(git: Git, branch: string): { folder?: string; why?: string } {
  const [folder, second] = worktreesByBranch(git, git.folder).flatMap(([name, at]) =>
    name === branch ? at : [],
  );
  if (folder === undefined) return {};
  if (second) return { why: `${branch} is checked out in both ${folder} and ${second}; switch one of them` };
  if (findCheckout(folder)?.root !== folder)
    return { why: `${branch} is checked out in ${folder}, which is gone; run \`git worktree prune\`` };
  const what = unfinishedIn(folder);
  return { folder, why: what && `a ${what} is under way in ${folder}; finish or abort it` };
}

/**
 * Tells which of the owner's files in a checkout a change of these paths would overwrite. It is for saying so before
 * any check has run: git has the last word. What a move to one of `cutShort` has staged is ours, and not the owner's.
 */
export function filesInTheWay(
  folder: string,
  cutShort: readonly string[],
): (changed: readonly string[]) => string[] {
  const git = new Git(folder);
  const unlike = cutShort.map((to) =>
    git.names('diff', '--cached', '--name-only', '--no-renames', '-z', to, '--'),
  );
  const status = [
    '--porcelain',
    '--no-renames',
    '-uall',
    '--ignored=matching',
    '--ignore-submodules=all',
    '-z',
  ];
  const owners = git.names('status', ...status).flatMap((entry) => {
    const path = entry.slice(3);
    return entry[1] === ' ' && unlike.some((paths) => !paths.includes(path)) ? [] : path;
  });
  const isThere = (path: string): boolean => orUndefined(() => lstatSync(join(folder, path))) !== undefined;
  // An ignored folder is listed by its name and a slash, and a new file may go in beside what it has.
  const meets = (own: string, path: string): boolean =>
    own.endsWith('/') && path.startsWith(own)
      ? isThere(path)
      : own === path || own.startsWith(`${path}/`) || path.startsWith(`${own}/`);
  return (changed) => owners.filter((own) => changed.some((path) => meets(own, path)));
}

/** Gives what git and the owner's hooks have printed as errors. Only the branch itself tells whether it has moved. */
export async function fastForward(git: Git, { branch, from, to }: Move, folder?: string): Promise<string> {
  const env = { GIT_REFLOG_ACTION: 'watcher land' };
  if (folder === undefined)
    return runToItsEnd(
      git.folder,
      ['update-ref', '-m', env.GIT_REFLOG_ACTION, `refs/heads/${branch}`, to, from],
      env,
    );
  // These settings could make it a squash or a merge commit, and the flags keep the owner's files where they are.
  const settings = ['-c', `branch.${branch}.mergeOptions=`, '-c', 'pull.twohead=ort'];
  const flags = ['--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash'];
  const checkout = new Git(folder);
  const staged = (): string => checkout.text('diff', '--cached', '--raw', '--no-renames', from, '--');
  const before = staged();
  // A merge takes no word of where it is to start, so this is asked at the last moment.
  if (checkout.commitOf('HEAD') !== from || currentBranch(checkout) !== branch)
    return `${folder} has just changed`;
  const complaint = await runToItsEnd(folder, [...settings, 'merge', ...flags, to], env);
  // Git writes the files first, and leaves them there if a hook or a lock then keeps the branch from moving.
  if (checkout.commitOf('HEAD') === from && staged() !== before)
    await runToItsEnd(folder, ['read-tree', '-m', '-u', to, from], env);
  return complaint;
}

/** In a session of its own and with no pipe to us, so that killing us cannot leave the checkout half written. */
async function runToItsEnd(cwd: string, args: string[], env: Record<string, string>): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), 'watcher-git-'));
  const errors = join(scratch, 'errors');
  const fd = openSync(errors, 'w');
  try {
    const child = spawn('git', [...gitOptionsIn(cwd), ...args], {
      cwd,
      env: { ...inheritedEnv(), ...env },
      detached: true,
      stdio: ['ignore', 'ignore', fd],
    });
    await once(child, 'exit');
    return readFileSync(errors, 'utf8');
  } finally {
    closeSync(fd);
    rmSync(scratch, { recursive: true, force: true });
  }
}
