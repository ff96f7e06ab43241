import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import { despiteFailure, orUndefined } from '../debug.js';
import { writeJsonFile } from '../files/write.js';
import { digest } from '../ids.js';
import { Git } from './git.js';

// Making and removing worktrees. What `--worktree` made is noted inside the repository, not in the ledger, so that no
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

/** `start` is where a new branch begins; undefined if the branch exists. */
export function addWorktree(
  git: Git,
  wanted: Omit<MadeWorktree, 'owns_branch'>,
  start: string | undefined,
): void {
  const { branch, folder } = wanted;
  const where =
    start === undefined ? ['--', folder, branch] : ['--no-track', '-b', branch, '--', folder, start];
  // Git would create the branch first, and only then refuse the folder.
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new WatcherError(
      'bad_input',
      `${folder} is in the way of the worktree; move it, or set worktrees_dir`,
    );
  // Forced, for a worktree whose folder was deleted by hand and that git still lists.
  new Git(git.folder, Date.now() + CHECKOUT_MS).run(['worktree', 'add', '--quiet', '--force', ...where]);
  const wasOurs = worktreesMadeIn(git).some((made) => made.branch === branch && made.owns_branch);
  writeJsonFile(noteFile(git, folder), { ...wanted, owns_branch: start !== undefined || wasOurs });
}

export function worktreesMadeIn(git: Git): MadeWorktree[] {
  const notes = notesFolderOf(git);
  const names = existsSync(notes) ? readdirSync(notes) : [];
  const read = (name: string): MadeWorktree =>
    madeSchema.parse(JSON.parse(readFileSync(join(notes, name), 'utf8')));
  // The lock is no note, and a damaged note vouches for nothing.
  return names.flatMap((name) => orUndefined(() => read(name)) ?? []);
}

/** All that git knows, whoever made them, and even if their folders are gone. */
export function listedWorktrees(git: Git): string[] {
  return git
    .lines('worktree', 'list', '--porcelain')
    .flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []);
}

/** Git itself refuses a folder that has changes, is locked, or is no worktree of this repository. */
export function removeWorktree(git: Git, { folder }: MadeWorktree): void {
  if (existsSync(folder) || listedWorktrees(git).includes(folder))
    git.run(['worktree', 'remove', '--', folder]);
}

export function forgetWorktree(git: Git, { folder }: MadeWorktree): void {
  rmSync(noteFile(git, folder), { force: true });
}

/** Lends a temporary checkout of one commit. */
export async function withCheckoutOf<Result>(
  git: Git,
  commit: string,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'watcher-check-'));
  const slowGit = new Git(git.folder, Date.now() + CHECKOUT_MS);
  try {
    slowGit.run(['worktree', 'add', '--quiet', '--detach', folder, commit]);
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
    // Git does not know it, if the checkout failed.
    despiteFailure('forgetting a temporary checkout', () =>
      git.run(['worktree', 'remove', '--force', folder]),
    );
  }
}
