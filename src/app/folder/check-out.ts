import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { shareHooksWith } from '../../clients/settings/worktrees.js';
import { WatcherError } from '../../domain/errors.js';
import { despiteFailure, orUndefined } from '../../system/debug.js';
import { copyIncluded } from '../../system/folder/included.js';
import { findCheckout } from '../../system/git/checkout.js';
import { Git, gitOptionsIn } from '../../system/git/git.js';
import { mainFolderOf } from '../../system/git/refs.js';
import { removeWorktree } from '../../system/git/remove-worktree.js';
import { CHECKOUT_MS, noteWorktree } from '../../system/git/worktrees.js';
import type { Site, StepFailure } from './site.js';
import { withWorktreesLock } from './worktree-plan.js';

/** A branch, which is begun at its base unless it exists. Or one commit, detached, for a check. */
export type Content = { readonly branch: string; readonly base: string } | { readonly commit: string };

const GITLINK = '160000 ';

/** Takes the folder, and gives it its files unless it has them: the checkout, the submodules and the included files. */
export async function checkOut(site: Site, content: Content): Promise<void> {
  const { repo, folder } = site.place;
  let isNew = false;
  await site.take((left) => {
    if (left?.stage === 'checkout' && !hasBeenWorkedIn(folder)) removeWorktree(site.git, folder);
    isNew = 'commit' in content || !site.context.branches.patientRepository(repo).worktreeOf(content.branch);
    if (!isNew) return;
    // Git would create the branch first, and only then refuse the folder.
    if (existsSync(folder) && orUndefined(() => readdirSync(folder).length) !== 0) {
      throw new WatcherError(
        'bad_input',
        `${folder} is in the way of the worktree; move it, or set worktrees_dir`,
      );
    }
    site.enter('checkout', 'commit' in content);
  });
  if (site.stage !== 'checkout') return;

  // One at a time in a repository, because git fails on a worktree that another git has half made.
  if (isNew) await withWorktreesLock(repo, () => addWorktree(site, content));
  const main = mainFolderOf(repo);
  await addSubmodules(site, main, folder);
  site.warnings.push(...copyIncluded(main, folder));
  shareHooksWith(folder);
  site.enter('setup');
}

async function addWorktree(site: Site, content: Content): Promise<void> {
  const { repo, folder } = site.place;
  // Forced, for a worktree whose folder was deleted by hand and that git still lists.
  const add = ['worktree', 'add', '--quiet', '--force', ...argumentsFor(site, content)];
  const failure = await runGit(site, 'checking out', repo, add);
  if (!failure) return;
  if (failure.end.kind === 'exited' && isCheckedOut(folder)) {
    site.warnings.push(`git's post-checkout hook ${failure.detail}`);
    return;
  }
  despiteFailure('removing half a checkout', () => {
    removeWorktree(site.git, folder);
    site.finish();
  });
  throw new WatcherError('git_unavailable', `git could not make ${folder}: it ${failure.detail}`);
}

function argumentsFor({ context, place: { repo, folder, task_id } }: Site, content: Content): string[] {
  if ('commit' in content) return ['--detach', '--', folder, content.commit];
  const { branch, base } = content;
  const { refs, git } = context.branches.patientRepository(repo);
  const isNewBranch = !refs.hasLocal(branch);
  const start = (refs.copiesOf(branch)[0] ?? refs.basesFor(base)[0])?.commit;
  if (start === undefined)
    throw new WatcherError('bad_input', `neither ${branch} nor its base ${base} is in ${repo}; give --base`);
  noteWorktree(git, { workspace: context.workspace.root, task_id, branch, folder }, isNewBranch);
  return isNewBranch ? ['--no-track', '-b', branch, '--', folder, start] : ['--', folder, branch];
}

/** Git writes the index after the last file. */
function isCheckedOut(folder: string): boolean {
  const checkout = findCheckout(folder);
  return checkout?.root === folder && existsSync(join(checkout.gitDir, 'index'));
}

/** No worker has been in a folder that was cut short, but its owner may have. */
export function hasBeenWorkedIn(folder: string): boolean {
  return (
    isCheckedOut(folder) && new Git(folder).text('status', '--porcelain', '--ignore-submodules=all') !== ''
  );
}

/** From the main checkout's own copy where it has one, which needs no network and has commits that were never pushed. */
async function addSubmodules(site: Site, main: string, folder: string): Promise<void> {
  for (const path of submodulesIn(folder)) {
    const [theirs, ours] = [join(main, path), join(folder, path)];
    const isBorrowed = existsSync(join(theirs, '.git')) && !existsSync(join(ours, '.git'));
    const origin = isBorrowed && new Git(theirs).find('config', 'remote.origin.url');
    // Not `--init`, which would write the branch's addresses into the owner's config.
    const update = ['-c', 'submodule.active=.', 'submodule', 'update'];
    const steps = isBorrowed
      ? [
          ['clone', '--quiet', '--no-checkout', '--origin=origin', '--', theirs, ours],
          ...(origin ? [['-C', ours, 'config', 'remote.origin.url', origin]] : []),
          ['submodule', 'absorbgitdirs', '--', path],
          [...update, '--checkout', '--force', '--', path],
        ]
      : [[...update, '--', path]];
    let failure: StepFailure | undefined;
    for (const step of steps) failure ??= await runGit(site, `checking out ${path}`, folder, step);
    if (failure) site.warnings.push(`the submodule ${ours} is not checked out: git ${failure.detail}`);
    else await addSubmodules(site, theirs, ours);
  }
}

/** Less those that a sparse checkout leaves out. */
function submodulesIn(folder: string): string[] {
  if (!existsSync(join(folder, '.gitmodules'))) return [];
  return new Git(folder)
    .names('ls-files', '--stage', '-z')
    .flatMap((entry) => (entry.startsWith(GITLINK) ? entry.slice(entry.indexOf('\t') + 1) : []))
    .filter((path) => existsSync(join(folder, path)));
}

/** Unlike `Git.run`, it can be stopped, and what it and the user's hooks print is kept. */
function runGit(site: Site, step: string, cwd: string, args: string[]): Promise<StepFailure | undefined> {
  return site.run(step, ['git', ...gitOptionsIn(cwd), ...args], { cwd, timeoutMs: CHECKOUT_MS });
}
