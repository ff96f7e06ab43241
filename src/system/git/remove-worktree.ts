import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../ids.js';
import type { Git } from './git.js';
import { listedWorktrees } from './worktrees.js';

// A worktree is first renamed, in one step. So a removal that is killed leaves the whole of it, or else a folder that is
// known to be rubbish, and never one whose missing files look like somebody's work.

/** With whatever is in it. A link is removed, and not followed. */
export function removeWorktree(git: Git, folder: string): void {
  const emptyBin = (): void => rmSync(binOf(folder), { recursive: true, force: true, maxRetries: 3 });
  if (existsSync(folder)) {
    emptyBin();
    renameSync(folder, binOf(folder));
  }
  // Forced twice, for one that git locked while it made it.
  if (listedWorktrees(git).includes(folder))
    git.run(['worktree', 'remove', '--force', '--force', '--', folder]);
  emptyBin();
}

export function isBeingRemoved(folder: string): boolean {
  return existsSync(binOf(folder));
}

function binOf(folder: string): string {
  return join(dirname(folder), `.removing-${digest(folder)}`);
}
