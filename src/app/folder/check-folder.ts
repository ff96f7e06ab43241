import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { messageOf } from '../../domain/errors.js';
import { UnfinishedFolders } from '../../system/folder/unfinished.js';
import { Git } from '../../system/git/git.js';
import { removeWorktree } from '../../system/git/remove-worktree.js';
import type { Context } from '../context.js';
import { checkOut } from './check-out.js';
import { type SetupFailure, setUp, tearDown } from './prepare.js';
import { Site, type SiteOptions } from './site.js';
import { withWorktreesLock, worktreesFolderOf } from './worktree-plan.js';

export interface CheckFolder {
  readonly folder: string;
  /** If the set-up failed. */
  readonly failure?: SetupFailure;
  /** Notes the check's process, so that it is ended with the folder if this process is killed first. */
  noteProcess(pid: number): void;
  /** For the check, to the same end. */
  readonly env: SiteOptions['env'];
}

export interface CheckFolderOptions extends Omit<SiteOptions, 'env'> {
  /** Further variables for the set-up and the teardown. */
  readonly envIn?: (folder: string) => SiteOptions['env'];
  readonly warn?: (warning: string) => void;
}

/** Lends a fresh checkout of one commit, beside the worktrees and prepared as they are, and removes it afterwards. */
export async function withCheckFolder<Result>(
  context: Context,
  { repo, commit, task_id }: { repo: string; commit: string; task_id: string },
  options: CheckFolderOptions,
  use: (lent: CheckFolder) => Promise<Result>,
): Promise<Result> {
  const { problems } = await removeAbandonedCheckFolders(context, repo);
  const folder = join(worktreesFolderOf(context, repo), `check-${randomBytes(6).toString('hex')}`);
  const [place, env] = [{ repo, folder, task_id }, options.envIn?.(folder)];
  const site = new Site(context, place, { ...options, env });
  try {
    await checkOut(site, { commit });
    const failure = await setUp(site);
    site.enter('check');
    return await use({ folder, failure, env: site.env, noteProcess: (pid) => site.noteChild(pid) });
  } finally {
    site.release();
    // On a site with no signal: a check that was stopped needs its teardown all the same.
    problems.push(...(await remove(new Site(context, place, { env }))));
    for (const warning of [...site.warnings, ...problems]) options.warn?.(warning);
  }
}

/** Those whose check was killed. */
export async function removeAbandonedCheckFolders(
  context: Context,
  repo: string,
): Promise<{ removed: { task_id: string; folder: string }[]; problems: string[] }> {
  const notes = new UnfinishedFolders(new Git(repo));
  const abandoned = notes.abandonedByChecks();
  const problems: string[] = [];
  for (const { folder, task_id } of abandoned)
    problems.push(...(await remove(new Site(context, { repo, folder, task_id }, {}))));
  return { removed: abandoned.filter(({ folder }) => !notes.of(folder)), problems };
}

/** A check folder holds nobody's work, so it goes even if its teardown fails. */
async function remove(site: Site): Promise<string[]> {
  try {
    await site.take();
    if (site.stage === undefined) return [];
    const problem = site.stage === 'checkout' ? undefined : await tearDown(site);
    await withWorktreesLock(site.place.repo, async () => removeWorktree(site.git, site.place.folder));
    site.finish();
    return problem ? [problem] : [];
  } catch (error) {
    return [`${site.place.folder} was not removed: ${messageOf(error)}`];
  } finally {
    site.release();
  }
}
