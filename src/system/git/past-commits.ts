import type { Git } from './git.js';
import type { Ref } from './refs.js';

// Once a branch is part of its base, its commits look like the base's. The merge commit and the reflog still tell.

export interface Span {
  readonly fork: string;
  readonly tip: string;
}

/** An entry of a branch's reflog. */
export interface Move {
  readonly commit: string;
  readonly reason: string;
}

const MAKES_COMMIT = /^(commit( \(amend\))?|cherry-pick|revert|am):/;
const CATCHES_UP = /^(pull|merge|rebase|reset)\b/;

/** The latest first. Only a local branch has any. */
export function movesOf(git: Git, branch: string): Move[] {
  const lines = git.lines(
    'reflog',
    'show',
    '--no-show-signature',
    '--format=%H %gs',
    `refs/heads/${branch}`,
    '--',
  );
  return lines.map((line) => {
    const [commit = '', ...words] = line.split(' ');
    return { commit, reason: words.join(' ') };
  });
}

/** Whether the branch has only followed others, so that its tip is their work. */
export function hasOnlyCaughtUp(moves: readonly Move[]): boolean {
  return CATCHES_UP.test(moves[0]?.reason ?? '') && !moves.some(makesCommit);
}

/** The last unbroken run of commits that were made on the branch. */
export function lastCommitsMade(moves: readonly Move[]): Span | undefined {
  const last = moves.find(makesCommit);
  const start = last && moves.slice(moves.indexOf(last)).find((move) => !makesCommit(move));
  return last && start && { fork: start.commit, tip: last.commit };
}

function makesCommit({ reason }: Move): boolean {
  return MAKES_COMMIT.test(reason);
}

/** If a merge commit brought the tip into a base, the commits that it brought. */
export function commitsMergedWith(git: Git, tip: string, bases: readonly Ref[]): Span | undefined {
  for (const { commit } of bases) {
    const descendants = new Set(git.lines('rev-list', '--ancestry-path', `${tip}..${commit}`));
    const mainLine = git.lines('rev-list', '--first-parent', `${tip}..${commit}`);
    const merge = mainLine.findLast((each) => descendants.has(each));
    const fork = merge && git.find('merge-base', tip, `${merge}^`);
    if (fork && fork !== tip) return { fork, tip };
  }
  return undefined;
}
