import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder, readJson } from '../files/read.js';
import { writeJsonFile } from '../files/write.js';
import { digest } from '../ids.js';
import type { Git } from './git.js';

// What `--worktree` made is noted inside the repository, not in the ledger, so that no
// other writer of the ledger can choose a folder or a branch for `clean` to delete.

const madeSchema = z.object({
  workspace: z.string(),
  task_id: z.string(),
  branch: z.string(),
  /** Whether we made the branch too. */
  owns_branch: z.boolean(),
  folder: z.string(),
});

export type MadeWorktree = z.infer<typeof madeSchema>;

/** Checking out a large repository takes minutes. */
export const CHECKOUT_MS = 600_000;

export function notesFolderOf(git: Git): string {
  return join(
    git.text('rev-parse', '--path-format=absolute', '--git-common-dir').trim(),
    'watcher-worktrees',
  );
}

function noteFile(git: Git, folder: string): string {
  return join(notesFolderOf(git), `${digest(folder)}.json`);
}

/** Before the worktree is made, so that none is ever there without its note. */
export function noteWorktree(
  git: Git,
  wanted: Omit<MadeWorktree, 'owns_branch'>,
  isNewBranch: boolean,
): void {
  const wasOurs = worktreesMadeIn(git).some((made) => made.branch === wanted.branch && made.owns_branch);
  writeJsonFile(noteFile(git, wanted.folder), { ...wanted, owns_branch: isNewBranch || wasOurs });
}

export function worktreesMadeIn(git: Git): MadeWorktree[] {
  const notes = notesFolderOf(git);
  // The lock is no note, and a damaged note vouches for nothing.
  return listFolder(notes).flatMap((name) => readJson(join(notes, name), madeSchema) ?? []);
}

/** All that git knows, whoever made them, and even if their folders are gone. */
export function listedWorktrees(git: Git): string[] {
  return git
    .lines('worktree', 'list', '--porcelain')
    .flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []);
}

export function forgetWorktree(git: Git, { folder }: MadeWorktree): void {
  rmSync(noteFile(git, folder), { force: true });
}
