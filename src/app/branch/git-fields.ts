import type { RecordCommand } from '../../domain/tasks/decide-attempt.js';
import { findCheckout, mainCheckoutOf } from '../../system/git/checkout.js';
import { Git } from '../../system/git/git.js';
import type { Context } from '../context.js';

/** What a dispatch from `folder` stores of its place in git. */
export function gitFields(
  context: Context,
  asked: { branch?: string; base?: string },
  folder: string,
): Pick<RecordCommand, 'repo' | 'base' | 'branch_here'> {
  const checkout = findCheckout(folder);
  if (!checkout) return { base: asked.base };
  const needsBranch = asked.base !== undefined && asked.branch === undefined;
  return {
    repo: context.paths.stored(mainCheckoutOf(checkout)),
    base: lastingName(asked.base, folder),
    branch_here: needsBranch ? currentBranch(checkout.root) : undefined,
  };
}

/** `HEAD` and `HEAD~2` would mean something else tomorrow, or in the worktree. */
export function lastingName(base: string | undefined, folder: string): string | undefined {
  if (base === undefined || !/^(HEAD|@)($|[~^@{])/.test(base)) return base;
  return (
    (/^(HEAD|@)$/.test(base) ? currentBranch(folder) : undefined) ?? new Git(folder).commitOf(base) ?? base
  );
}

export function currentBranch(folder: string): string | undefined {
  return new Git(folder).find('symbolic-ref', '--quiet', 'HEAD')?.replace('refs/heads/', '');
}
