import type { RecordCommand } from '../../domain/attempts/decide-attempt.js';
import { findCheckout, mainCheckoutOf } from '../../system/git/checkout.js';
import { Git } from '../../system/git/git.js';
import { currentBranch } from '../../system/git/refs.js';
import type { Context } from '../context.js';

/** Git's share of the 2 s that `--best-effort` promises. */
const BEST_EFFORT_MS = 600;
const FROM_HEAD = /^(HEAD|@)($|[~^@{])/;

/** What a dispatch from `folder` stores of its place in git. */
export function gitFields(
  context: Context,
  asked: { branch?: string; base?: string; best_effort?: boolean },
  folder: string,
): Pick<RecordCommand, 'repo' | 'base' | 'branch_here'> {
  const checkout = findCheckout(folder);
  if (!checkout) return { base: asked.base };
  const git = new Git(checkout.root, asked.best_effort ? Date.now() + BEST_EFFORT_MS : undefined);
  const needsBranch = asked.base !== undefined && asked.branch === undefined;
  return {
    repo: context.paths.stored(mainCheckoutOf(checkout)),
    base: lastingName(git, asked.base),
    branch_here: needsBranch ? currentBranch(git) : undefined,
  };
}

/** `HEAD` and `HEAD~2` would mean something else tomorrow, or in the worktree. */
export function lastingName(git: Git, base: string | undefined): string | undefined {
  if (base === undefined || !FROM_HEAD.test(base)) return base;
  const branch = base === 'HEAD' || base === '@' ? currentBranch(git) : undefined;
  return branch ?? git.commitOf(base) ?? base;
}
