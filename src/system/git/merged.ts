import type { Work } from '../../domain/ledger/events.js';
import type { Git } from './git.js';

/** Where work stands to a commit: in it, or else whether it would merge cleanly. */
export type Standing = 'merged' | 'mergeable' | 'conflicting';

/** A squashed or rebased merge is looked for in this many of the base's commits that touch the same files. */
const LIKELY_MERGES = 30;
const MOST_PATHS = 200;
/** How a git before 2.38 exits when it is asked for `merge-tree --write-tree`. */
const OLD_GIT_USAGE = 129;

/** A real, a squashed and a rebased merge all count. */
export function standingIn(git: Git, commit: string, { fork, tip }: Work): Standing {
  if (commit === fork) return 'mergeable';
  const shared = git.find('merge-base', tip, commit);
  if (shared === tip) return 'merged';

  const paths = git.pathsBetween(fork, tip);
  if (shared === undefined) {
    // A shallow fetch has cut the history, so git cannot try a merge. The files can still be compared.
    const differing = new Set(git.pathsBetween(tip, commit));
    return paths.some((path) => differing.has(path)) ? 'mergeable' : 'merged';
  }
  const touching = git.lines(
    'rev-list',
    '--reverse',
    `${fork}..${commit}`,
    '--',
    ...paths.slice(0, MOST_PATHS),
  );
  if (touching.length === 0) return 'mergeable';

  return git.withScratch((scratch) => {
    const now = tryMerge(scratch, tip, commit);
    if (now !== 'conflicting') return now;
    // The base may have changed the same lines again since it took the work.
    const tookIt = touching.slice(0, LIKELY_MERGES).some((each) => tryMerge(scratch, tip, each) === 'merged');
    return tookIt ? 'merged' : 'conflicting';
  });
}

/** A merge that would change nothing has been made already. */
function tryMerge(scratch: Git, tip: string, target: string): Standing {
  const args = ['merge-tree', '--write-tree', '--no-messages', target, tip];
  const { code, stdout: mergedTree } = scratch.run(args, [1, OLD_GIT_USAGE]);
  if (code === OLD_GIT_USAGE) return 'mergeable';
  if (code === 1) return 'conflicting';
  return mergedTree === scratch.text('rev-parse', `${target}^{tree}`) ? 'merged' : 'mergeable';
}
