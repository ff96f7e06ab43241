import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { errnoOf, messageOf } from '../../domain/errors.js';
import { LIMITS, mebibytes } from '../../domain/limits.js';
import { isHeld, UnfinishedFolders } from '../../system/folder/unfinished.js';
import { type Belonging, commitsOnlyIn, commitsSeenIn, filesOnlyIn } from '../../system/git/belongings.js';
import { uncommittedPaths } from '../../system/git/contents.js';
import { Git, gitProblemIn } from '../../system/git/git.js';
import { movesOf } from '../../system/git/past-commits.js';
import { mainFolderOf, Refs } from '../../system/git/refs.js';
import { isBeingRemoved, removeWorktree } from '../../system/git/remove-worktree.js';
import { Saved } from '../../system/git/saved.js';
import { forgetWorktree } from '../../system/git/worktrees.js';
import { processesIn } from '../../system/processes/in-folder.js';
import { shellWord } from '../../views/text.js';
import type { Context } from '../context.js';
import { hasBeenWorkedIn } from '../folder/check-out.js';
import { tearDown } from '../folder/prepare.js';
import { Site } from '../folder/site.js';
import { withWorktreesLock } from '../folder/worktree-plan.js';
import { type Candidate, whyFolderStays, whyInUse } from './why-kept.js';

export interface CleanReport {
  dry_run: boolean;
  /** `name` is a path, or a branch's name. */
  removed: { task_id: string; kind: 'worktree' | 'branch' | 'log'; name: string }[];
  /** What was only in a removed worktree or branch. It stays 30 days. */
  saved: {
    task_id: string;
    kind: 'files' | 'commit';
    /** Paths from the top of the worktree, or the commit's id. */
    names: string[];
    /** A folder, or a ref. */
    place: string;
    /** A command that gets it back. */
    restore: string;
  }[];
  /** The worktrees and branches of `--worktree` that stay. */
  kept: { task_id: string; name: string; reason: string }[];
  /** The places of what had been saved for its 30 days, and is now removed. */
  expired: string[];
  warnings: string[];
}

/** One worktree and its branch, on their way out. */
interface Removal extends Candidate {
  readonly context: Context;
  readonly git: Git;
  readonly report: CleanReport;
  /** At the start. A checkout that we end takes its folder with it. */
  readonly hadFolder: boolean;
  /** Its preparing was cut short. */
  readonly isUnfinished: boolean;
  /** It never became a whole checkout, and nobody has worked in it. */
  readonly isHalfMade: boolean;
}

/** Removes one worktree and its branch, or says why they stay. */
export async function cleanWorktree(
  context: Context,
  repo: string,
  made: Candidate,
  report: CleanReport,
): Promise<void> {
  const { task_id, folder, branch } = made;
  const keep = (reason: string | undefined): void => {
    if (reason) report.kept.push({ task_id, name: existsSync(folder) ? folder : branch, reason });
  };
  try {
    const git = new Git(repo);
    const note = new UnfinishedFolders(git).of(folder);
    if (note && isHeld(note)) return keep('it is being prepared');
    const isHalfMade = note?.stage === 'checkout' && !hasBeenWorkedIn(folder);
    const isUnfinished = note !== undefined;
    const hadFolder = existsSync(folder) || isBeingRemoved(folder);
    keep(await tryToRemove({ ...made, context, git, report, hadFolder, isUnfinished, isHalfMade }));
  } catch (error) {
    keep(errnoOf(error) ? messageOf(error) : gitProblemIn(error));
  }
}

/** Gives the reason if they stay. */
async function tryToRemove(removal: Removal): Promise<string | undefined> {
  const { context, git, folder, task_id, report } = removal;
  const reason = await whyKept(removal);
  if (reason) return reason;
  if (mayHoldWork(removal) && uncommittedPaths(folder).length > 0) return 'it has uncommitted changes';
  if (report.dry_run) return saveAndRemove(removal);

  const site = new Site(context, { repo: git.folder, folder, task_id }, {});
  try {
    await site.take();
    if (removal.isUnfinished && site.stage === undefined) return 'it has just been prepared';
    // The teardown may end a server or write a file, so all is looked at again after it.
    if (site.settings.teardown && mayHoldWork(removal)) {
      const problem = whyTooLarge(filesToSave(removal)) ?? (await tearDown(site));
      if (problem) return problem;
    }
    return await withWorktreesLock(git.folder, async () => {
      const lateReason = (await whyKept(removal)) ?? saveAndRemove(removal);
      if (lateReason) return lateReason;
      site.finish();
      forgetWorktree(git, removal);
      return undefined;
    });
  } finally {
    site.release();
  }
}

async function whyKept(removal: Removal): Promise<string | undefined> {
  const { context, git, isUnfinished, isHalfMade } = removal;
  const repository = context.branches.patientRepository(git.folder);
  const use = await context.view((state) => whyInUse(context, state, repository, removal, isUnfinished));
  return use ?? (isHalfMade ? undefined : whyFolderStays(git, removal));
}

/** Nothing goes before all is saved, so it may be killed anywhere. Gives the reason if it does not begin. */
function saveAndRemove(removal: Removal): string | undefined {
  const { git, folder, branch, task_id, report } = removal;
  const pids = processesIn(folder);
  if (pids.length > 0) return `something still runs in it (process ${pids.join(', ')}); end that first`;
  const files = filesToSave(removal);
  const excess = whyTooLarge(files);
  if (excess) return excess;

  const leaving = removal.owns_branch && new Refs(git).hasLocal(branch) ? branch : undefined;
  saveCommits(removal, leaving);
  if (files.length > 0) saveFiles(removal, files);

  if (!report.dry_run) removeWorktree(git, folder);
  if (removal.hadFolder) report.removed.push({ task_id, kind: 'worktree', name: folder });
  if (leaving === undefined) return undefined;
  // Forced, because git takes a squashed branch for an unmerged one.
  if (!report.dry_run) git.run(['branch', '--delete', '--force', '--', branch]);
  report.removed.push({ task_id, kind: 'branch', name: branch });
  return undefined;
}

function mayHoldWork({ folder, isHalfMade }: Removal): boolean {
  return !isHalfMade && existsSync(folder);
}

function filesToSave(removal: Removal): Belonging[] {
  return mayHoldWork(removal) ? filesOnlyIn(removal.folder, mainFolderOf(removal.git.folder)) : [];
}

function whyTooLarge(files: readonly Belonging[]): string | undefined {
  const sizes = files
    .map(({ path, entries }) => ({ path, bytes: entries.reduce((sum, { stats }) => sum + stats.size, 0) }))
    .sort((a, b) => b.bytes - a.bytes);
  const isTooLarge = sizes.reduce((sum, { bytes }) => sum + bytes, 0) > LIMITS.savedBytes;
  if (!isTooLarge && files.flatMap(({ entries }) => entries).length <= LIMITS.folderEntries) return undefined;
  const limit = isTooLarge ? mebibytes(LIMITS.savedBytes) : `${LIMITS.folderEntries} files`;
  return `what git does not have of it is too large to save (over ${limit}); move or delete ${sizes[0]?.path}`;
}

function saveCommits(removal: Removal, leaving: string | undefined): void {
  const { git, folder, task_id, report } = removal;
  const seen = [
    ...(mayHoldWork(removal) ? commitsSeenIn(folder) : []),
    ...(leaving ? [`refs/heads/${leaving}`, ...movesOf(git, leaving).map(({ commit }) => commit)] : []),
  ];
  const saved = new Saved(git);
  for (const commit of commitsOnlyIn(git, seen, leaving)) {
    const place = saved.refFor(task_id, commit);
    if (!report.dry_run) saved.addCommit(place, commit);
    const restore = `git -C ${shellWord(git.folder)} branch ${shellWord(`saved/${basename(place)}`)} ${shellWord(place)}`;
    report.saved.push({ task_id, kind: 'commit', names: [commit], place, restore });
  }
}

function saveFiles({ git, folder, task_id, report }: Removal, files: readonly Belonging[]): void {
  const saved = new Saved(git);
  const place = saved.folderFor(task_id);
  if (!report.dry_run)
    saved.addFiles(
      place,
      folder,
      files.flatMap(({ entries }) => entries),
    );
  const restore = `cp -RP ${shellWord(place)} ${shellWord(`${folder}.saved`)}`;
  report.saved.push({ task_id, kind: 'files', names: files.flatMap(namesOf).sort(), place, restore });
}

/** Each file, but a repository as a whole. */
function namesOf({ entries }: Belonging): string[] {
  return entries.flatMap(({ path, stats }) => {
    if (basename(path) === '.git') return path;
    return stats.isDirectory() || path.includes('/.git/') ? [] : path;
  });
}
