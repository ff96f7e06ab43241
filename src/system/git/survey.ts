import { WatcherError } from '../../domain/errors.js';
import type { Work } from '../../domain/ledger/events.js';
import type { BranchState } from '../../domain/tasks/work.js';
import { measureSpans } from './forks.js';
import type { Git } from './git.js';
import { type Standing, standingIn } from './merged.js';
import {
  commitsMergedWith,
  hasOnlyCaughtUp,
  lastCommitsMade,
  type Move,
  movesOf,
  type Span,
} from './past-commits.js';
import type { Ref } from './refs.js';

// Works out what a task's branch holds of its own, and whether its base has that.

export interface BranchQuestion {
  readonly branch: string;
  /** The name to show. */
  readonly base: string;
  /** For a bare `--branch` any commit is evidence, while a branch task has to change something. */
  readonly isBare: boolean;
  readonly copies: readonly Ref[];
  readonly bases: readonly Ref[];
  /** Where the bases stood at the dispatch. What they had then is nobody's work, even if they were rewritten since. */
  readonly basesAtStart: readonly string[];
  /** The last work that was seen on it, for when the branch is gone or has become part of its base. */
  readonly seen: readonly Work[];
}

/** The part of a survey that git can answer for many branches at once. */
export interface Glance {
  readonly work: Work;
  /** To each base. Undefined where it takes a closer look. */
  readonly standings: readonly (Standing | undefined)[];
}

export function surveyBranch(git: Git, question: BranchQuestion, glance?: Glance): BranchState {
  const { bases, base } = question;
  const tip = glance?.work.tip ?? newestCopy(git, question.copies);
  if (tip === undefined) return { exists: false, ...earlierMerge(git, question, undefined) };

  const work = glance?.work ?? workUpTo(git, question, tip);
  if (work === undefined) return unrelatedBranch(git, question);
  if (work.files === 0) {
    const earlier = earlierMerge(git, question, tip);
    // Commits that take all of a squash back leave the branch without changes too.
    const isTakenBack =
      work.commits > 0 && earlier?.work && standingIn(git, work.fork, earlier.work) !== 'merged';
    return { exists: true, work, ...(isTakenBack ? {} : earlier) };
  }

  const formerTips = (): string[] => [...new Set(localMoves(git, question).map(({ commit }) => commit))];
  const standings = bases.map(
    ({ commit }, index) => glance?.standings[index] ?? standingIn(git, commit, work, formerTips),
  );
  const mergedInto = bases[standings.indexOf('merged')];
  if (!mergedInto) return { exists: true, work, conflicts: standings[0] === 'conflicting' };
  if (predatesTask(git, question, work))
    return { exists: true, work: measure(git, base, { fork: tip, tip }) };
  return { exists: true, work: { ...work, merged: true }, mergedInto };
}

/** Undefined if the branch shares no history with its bases. */
function workUpTo(git: Git, question: BranchQuestion, tip: string): Work | undefined {
  const excluded = [
    ...new Set([...question.bases.map(({ commit }) => commit), ...stillKnown(git, question)]),
  ];
  const fork = forkOf(git, tip, excluded);
  return fork === undefined ? undefined : measure(git, question.base, { fork, tip }, excluded);
}

/** Git prunes the commits of a base that was rewritten. */
function stillKnown(git: Git, { bases, basesAtStart }: BranchQuestion): string[] {
  return basesAtStart.filter((start) => bases.some(({ commit }) => commit === start) || git.commitOf(start));
}

/** The local one, unless a remote's has all of it and more. */
export function newestCopy(git: Git, copies: readonly Ref[]): string | undefined {
  let newest: string | undefined;
  for (const { commit } of copies)
    if (newest === undefined || git.isAncestor(newest, commit)) newest = commit;
  return newest;
}

/** The last commit of the branch that is not its own. */
function forkOf(git: Git, tip: string, basesCommits: readonly string[]): string | undefined {
  const [fork, ...others] = git.find('merge-base', '--all', tip, ...basesCommits)?.split('\n') ?? [];
  if (others.length === 0) return fork;
  // The local base and a remote's have diverged, and the branch has both. If it began by joining them, that is no work.
  const [first = tip] = git.lines(
    'rev-list',
    '--topo-order',
    '--reverse',
    tip,
    '--not',
    ...basesCommits,
    '--',
  );
  const isMerge = git.commitOf(`${first}^2`) !== undefined;
  return isMerge && git.text('diff-tree', '--cc', '--no-commit-id', first).trim() === '' ? first : fork;
}

/** In a shallow clone the common commit may only be missing, which says nothing of the worker. */
function unrelatedBranch(git: Git, { branch, base, isBare }: BranchQuestion): BranchState {
  if (isBare || git.text('rev-parse', '--is-shallow-repository').trim() !== 'true') return { exists: true };
  throw new WatcherError(
    'git_unavailable',
    `${git.folder} is too shallow to show where ${branch} left ${base}; run \`git fetch --unshallow\` there`,
  );
}

/** Commits that the `excluded` ones have are not counted. */
function measure(git: Git, base: string, { fork, tip }: Span, excluded: readonly string[] = []): Work {
  const none = { base, fork, tip, commits: 0, files: 0, insertions: 0, deletions: 0, merged: false };
  if (fork === tip) return none;
  const times = git.lines(
    'log',
    '--no-show-signature',
    '--format=%ct',
    tip,
    '--not',
    fork,
    ...excluded,
    '--',
  );
  const [measured] = measureSpans(git, [{ fork, tip, commits: times.length, time: times[0] }]);
  return { ...none, ...measured?.work };
}

function predatesTask(git: Git, question: BranchQuestion, work: Work): boolean {
  return stillKnown(git, question).some((commit) => standingIn(git, commit, work) === 'merged');
}

/** For a branch that is gone or has nothing of its own: the work that it once had, if a base has that now. */
function earlierMerge(
  git: Git,
  question: BranchQuestion,
  tip: string | undefined,
): Pick<BranchState, 'work' | 'mergedInto'> | undefined {
  for (const work of earlierWork(git, question, tip)) {
    const isWork = work.files > 0 || (question.isBare && work.commits > 0);
    const mergedInto =
      isWork && question.bases.find(({ commit }) => standingIn(git, commit, work) === 'merged');
    if (mergedInto && !predatesTask(git, question, work))
      return { work: { ...work, merged: true }, mergedInto };
  }
  return undefined;
}

function localMoves(git: Git, { branch, copies }: BranchQuestion): Move[] {
  return copies[0]?.name === branch ? movesOf(git, branch) : [];
}

/** The best source first. */
function* earlierWork(git: Git, question: BranchQuestion, tip: string | undefined): Generator<Work> {
  const { base, bases, basesAtStart } = question;
  const seen = question.seen.filter(
    (work) => work.files > 0 && git.commitOf(work.tip) && git.commitOf(work.fork),
  );
  yield* seen.filter((work) => work.tip === tip);

  const moves = localMoves(git, question);
  const mayBeOwnTip = tip !== undefined && !basesAtStart.includes(tip) && !hasOnlyCaughtUp(moves);
  const merged = mayBeOwnTip && commitsMergedWith(git, tip, bases);
  if (merged) yield measure(git, base, merged);
  const made = lastCommitsMade(moves);
  if (made) yield measure(git, base, made);

  yield* seen.filter((work) => work.tip !== tip);
}
