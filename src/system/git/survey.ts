import type { BranchState } from '../../domain/branch/work.js';
import type { Work } from '../../domain/ledger/events.js';
import { ledgerTime } from '../../domain/time.js';
import type { Git } from './git.js';
import type { Ref } from './refs.js';

// Works out what a task's branch holds of its own, and whether its base has that.

export interface BranchQuestion {
  readonly branch: string;
  /** As the task names it. */
  readonly base: string;
  /** For a bare `--branch` any commit is evidence, while a branch task has to change something. */
  readonly countsEmptyCommits: boolean;
  readonly copies: readonly Ref[];
  readonly bases: readonly Ref[];
  /** Where the bases stood at the dispatch. What they had then is nobody's work. */
  readonly basesAtStart: readonly string[];
  /** The last work that was seen on it, for when the branch is gone or has become part of its base. */
  readonly seen: readonly Work[];
}

/** A squashed or rebased merge is looked for in this many of the base's commits that touch the same files. */
const LIKELY_MERGES = 30;
const MOST_PATHS = 200;
const OLD_GIT_USAGE = 129;

export function surveyBranch(git: Git, question: BranchQuestion): BranchState {
  const { copies, bases, basesAtStart } = question;
  const tip = newestCopy(git, copies);
  const fork = tip && git.find('merge-base', tip, ...bases.map(({ commit }) => commit));
  const own = tip ? measure(git, question, fork ?? tip, tip) : undefined;
  const isNew = (work: Work): boolean =>
    (work.files > 0 || (question.countsEmptyCommits && work.commits > 0)) &&
    !basesAtStart.some((commit) => git.commitOf(commit) && placeOf(git, work, commit) === 'inside');

  if (own && own.files > 0) {
    const places = bases.map(({ commit }) => placeOf(git, own, commit));
    const mergedInto = bases[places.indexOf('inside')];
    if (!mergedInto) return { exists: true, work: own, conflicts: places[0] === 'conflicting' };
    if (isNew(own)) return { exists: true, work: { ...own, merged: true }, mergedInto };
    return { exists: true, work: measure(git, question, own.tip, own.tip) };
  }
  for (const work of earlierWork(git, question, tip)) {
    const mergedInto = bases.find(({ commit }) => placeOf(git, work, commit) === 'inside');
    if (mergedInto && isNew(work))
      return { exists: tip !== undefined, work: { ...work, merged: true }, mergedInto };
  }
  return { exists: tip !== undefined, work: own };
}

/** The local one, unless a remote's has all of it and more. */
function newestCopy(git: Git, copies: readonly Ref[]): string | undefined {
  const [first, ...others] = copies.map(({ commit }) => commit);
  return first && others.reduce((best, other) => (git.isAncestor(best, other) ? other : best), first);
}

function measure(
  git: Git,
  { base, bases }: BranchQuestion,
  fork: string,
  tip: string,
  isInBase = false,
): Work {
  const none = { base, fork, tip, commits: 0, files: 0, insertions: 0, deletions: 0, merged: false };
  if (fork === tip) return none;
  const excluded = [fork, ...(isInBase ? [] : bases.map(({ commit }) => commit))];
  const times = git.lines('log', '--no-show-signature', '--format=%ct', tip, '--not', ...excluded, '--');
  const stat = git.text(
    'diff',
    '--shortstat',
    '--find-renames',
    '--no-ext-diff',
    '--no-textconv',
    fork,
    tip,
    '--',
  );
  const count = (noun: string): number => Number(new RegExp(`(\\d+) ${noun}`).exec(stat)?.[1] ?? 0);
  return {
    ...none,
    commits: times.length,
    files: count('file'),
    insertions: count('insertion'),
    deletions: count('deletion'),
    committed_at: times[0] && ledgerTime(Number(times[0]) * 1000),
  };
}

/** What the branch had of its own before it was merged or deleted, the best source first. */
function* earlierWork(git: Git, question: BranchQuestion, tip: string | undefined): Generator<Work> {
  const seen = question.seen.filter(
    (work) => work.files > 0 && git.commitOf(work.tip) && git.commitOf(work.fork),
  );
  yield* seen.filter((work) => work.tip === tip);
  if (tip !== undefined && !question.basesAtStart.includes(tip)) {
    const fork = forkBeforeMerge(git, tip, question.bases);
    if (fork) yield measure(git, question, fork, tip, true);
  }
  const isLocal = question.copies[0]?.name === question.branch;
  const committed = isLocal ? lastCommittedOn(git, question.branch) : undefined;
  if (committed) yield measure(git, question, committed.fork, committed.tip, true);
  yield* seen.filter((work) => work.tip !== tip);
}

/** If a merge commit brought the tip in, where it forked from what the base was just before. */
function forkBeforeMerge(git: Git, tip: string, bases: readonly Ref[]): string | undefined {
  for (const { commit } of bases) {
    const sinceTip = new Set(git.lines('rev-list', '--ancestry-path', `${tip}..${commit}`));
    const merge = git
      .lines('rev-list', '--first-parent', `${tip}..${commit}`)
      .findLast((each) => sinceTip.has(each));
    const fork = merge && git.find('merge-base', tip, `${merge}^`);
    if (fork && fork !== tip) return fork;
  }
  return undefined;
}

/** After a fast-forward a branch's commits look like its base's. Only its reflog still tells which were made on it. */
function lastCommittedOn(git: Git, branch: string): { fork: string; tip: string } | undefined {
  const moves = git
    .lines('reflog', 'show', '--no-show-signature', '--format=%H %gs', `refs/heads/${branch}`, '--')
    .map((line) => ({
      commit: line.slice(0, line.indexOf(' ')),
      isCommit: /^\w+ (commit( \(amend\))?|cherry-pick|revert|am):/.test(line),
    }));
  const last = moves.findIndex(({ isCommit }) => isCommit);
  const [tip, before] = [moves[last], moves.slice(last + 1).find(({ isCommit }) => !isCommit)];
  return tip && before && { fork: before.commit, tip: tip.commit };
}

/** Whether a commit has the work, by a real, squashed or rebased merge, and otherwise whether it would merge cleanly. */
function placeOf(git: Git, { fork, tip }: Work, commit: string): 'inside' | 'outside' | 'conflicting' {
  if (commit === fork) return 'outside';
  if (git.isAncestor(tip, commit)) return 'inside';
  const paths = git.names('diff', '--name-only', '--no-renames', '-z', fork, tip, '--').slice(0, MOST_PATHS);
  const touching = git.lines('rev-list', '--reverse', `${fork}..${commit}`, '--', ...paths);
  if (touching.length === 0) return 'outside';

  return git.withScratch((scratch) => {
    const mergeInto = (target: string): 'inside' | 'outside' | 'conflicting' => {
      const { code, stdout } = scratch.run(
        ['merge-tree', '--write-tree', '--no-messages', target, tip],
        [1, OLD_GIT_USAGE],
      );
      if (code !== 0) return code === 1 ? 'conflicting' : 'outside';
      return stdout === scratch.text('rev-parse', `${target}^{tree}`) ? 'inside' : 'outside';
    };
    const now = mergeInto(commit);
    // The base may have changed the same lines again since it took the work.
    const tookIt =
      now === 'conflicting' && touching.slice(0, LIKELY_MERGES).some((each) => mergeInto(each) === 'inside');
    return tookIt ? 'inside' : now;
  });
}
