import type { Work } from '../../domain/ledger/events.js';
import type { Measured } from './forks.js';
import type { Git } from './git.js';
import { OLD_GIT_USAGE, trialCommit } from './trial-commits.js';

// "Merging would change nothing" is needed for a squash or a rebase, and is not enough. It also holds where a merge
// driver drops the work, and where the branch has since taken back a part of what was squashed.

/** Where work stands to a commit: in it, or else whether it would merge cleanly. */
export type Standing = 'merged' | 'mergeable' | 'conflicting';

/** A squashed or rebased merge is looked for in this many of the base's commits that touch the same files. */
const LIKELY_MERGES = 30;
const MOST_PATHS = 200;
const MERGE_AS_TEXT = 'git merge-file --quiet %A %O %B || exit 1';

/** A real, a squashed and a rebased merge all count. `formerTips` are those that an amend or a reset has replaced. */
export function standingIn(
  git: Git,
  commit: string,
  { fork, tip }: Work,
  formerTips: () => string[] = () => [],
): Standing {
  if (commit === fork) return 'mergeable';
  const shared = git.find('merge-base', tip, commit);
  if (shared === tip) return 'merged';

  const paths = git.pathsBetween(fork, tip);
  const trialsIn = (where: Git): TrialMerges =>
    new TrialMerges(where, tip, paths, [tip, ...formerTips(), `^${fork}`, `^${commit}`]);
  // A shallow fetch has cut the history, so git cannot try a merge. The files can still be compared.
  if (shared === undefined) return trialsIn(git).pathsUnlikeIn(commit).length > 0 ? 'mergeable' : 'merged';
  if (likelyMerges(git, fork, commit, paths).length === 0) return 'mergeable';

  return git.withScratch((scratch) => {
    const trials = trialsIn(scratch);
    if (trials.pathsUnlikeIn(commit).length === 0) return 'merged';
    const now = trials.mergeInto(commit);
    if (now === 'changes') return 'mergeable';
    // The base may have changed the same lines again since it took the work.
    const earlier = likelyMerges(git, fork, commit, [...trials.touched]);
    if (isTakenWhole(trials, new Set([commit, ...earlier]))) return 'merged';
    return now === 'conflict' ? 'conflicting' : 'mergeable';
  });
}

/** The standings of work that is plainly not in a commit, in a few calls for all. The others are left to `standingIn`. */
export function unmergedStandingsIn(
  git: Git,
  commit: string,
  all: readonly Measured[],
): Map<Measured, Standing> {
  const standings = new Map<Measured, Standing>();
  const changing = all.filter(({ work }) => work.files > 0);
  for (const each of changing) if (each.work.fork === commit) standings.set(each, 'mergeable');
  const behind = changing.filter((each) => !standings.has(each));
  if (behind.length === 0) return standings;

  git.withScratch((scratch) => {
    const now = effectsOf(
      scratch,
      behind.map((of) => ({ of, target: commit })),
    );
    for (const { of, effect } of now) if (effect === 'changes') standings.set(of, 'mergeable');
    const conflicting = now.flatMap(({ of, effect }) => (effect === 'conflict' ? of : []));
    const earlier = conflicting.flatMap((of) =>
      likelyMerges(git, of.work.fork, commit, of.paths).map((target) => ({ of, target })),
    );
    for (const each of conflicting) standings.set(each, 'conflicting');
    for (const { of, effect } of effectsOf(scratch, earlier)) if (effect === 'nothing') standings.delete(of);
  });
  return standings;
}

/** It takes git 2.39. */
function effectsOf(
  scratch: Git,
  merges: readonly { of: Measured; target: string }[],
): { of: Measured; effect: Effect }[] {
  if (merges.length === 0) return [];
  const targets = merges.map(({ target }) => `${target}^{tree}`);
  const before = scratch.answersTo(targets, 'cat-file', '--batch-check=%(objectname)').split('\n');
  const pairs = merges.map(({ of, target }) => `${target} ${of.work.tip}`);
  const flags = ['--stdin', '--no-messages', '--name-only'];
  const results = scratch.answersTo(pairs, ...withoutDrivers(scratch), 'merge-tree', ...flags).split('\0\0');
  return merges.map(({ of }, index) => {
    const [isClean, tree] = results[index]?.split('\0') ?? [];
    if (isClean !== '1') return { of, effect: 'conflict' };
    return { of, effect: tree === before[index] ? 'nothing' : 'changes' };
  });
}

/** The latest first. */
function likelyMerges(git: Git, fork: string, commit: string, paths: readonly string[]): string[] {
  return git
    .lines('rev-list', `${fork}..${commit}`, '--', ...paths.slice(0, MOST_PATHS))
    .slice(-LIKELY_MERGES);
}

function withoutDrivers(git: Git): string[] {
  const keys = git.find('config', '--name-only', '--get-regexp', '^merge\\..*\\.driver$');
  return keys?.split('\n').flatMap((key) => ['-c', `${key}=${MERGE_AS_TEXT}`]) ?? [];
}

/**
 * Of the base's commits that have the work, the latest that shows whether it also has what the branch took back decides.
 * If none shows it, the base has always had lines of its own there.
 */
function isTakenWhole(trials: TrialMerges, latestFirst: Iterable<string>): boolean {
  let hasWork = false;
  for (const commit of latestFirst) {
    if (trials.mergeInto(commit) !== 'nothing') continue;
    const effects = trials.takingBackIn(commit);
    if (effects.includes('changes')) return false;
    if (!effects.includes('conflict')) return true;
    hasWork = true;
  }
  return hasWork;
}

/** What a merge would do. */
type Effect = 'nothing' | 'changes' | 'conflict';

/** Merges of one tip that are only tried, in a scratch folder. */
class TrialMerges {
  /** The files that the branch has ever changed. */
  readonly touched: ReadonlySet<string>;
  readonly #git: Git;
  readonly #tip: string;
  readonly #history: readonly string[];
  #withoutDrivers: string[] | undefined;

  /** `history` selects the commits that the branch has or once had. */
  constructor(git: Git, tip: string, changedPaths: readonly string[], history: readonly string[]) {
    this.#git = git;
    this.#tip = tip;
    this.#history = history;
    const everyChange = ['--name-only', '--no-renames', '--ignore-submodules=none'];
    const onTheWay = git.names(
      'log',
      '--no-show-signature',
      '--format=',
      ...everyChange,
      '-z',
      ...history,
      '--',
    );
    this.touched = new Set([...changedPaths, ...onTheWay]);
  }

  /** Those of `touched` that the target has otherwise than the tip. */
  pathsUnlikeIn(target: string): string[] {
    return this.#git.pathsBetween(this.#tip, target).filter((path) => this.touched.has(path));
  }

  mergeInto(target: string): Effect {
    const merge = this.#merge(target, this.#tip);
    if (merge?.conflicts.length) return 'conflict';
    return merge?.changed.length === 0 ? 'nothing' : 'changes';
  }

  /** For each earlier state of the branch, what the way from there to the tip would do to the target. */
  takingBackIn(target: string): Effect[] {
    const paths = this.pathsUnlikeIn(target);
    if (paths.length === 0) return [];
    const limit = paths.length > MOST_PATHS ? [] : paths;
    const states = this.#git.lines('rev-list', '--full-history', ...this.#history, '--', ...limit);
    return states.map((state) => {
      const merge = this.#merge(this.#graft(target, state), this.#graft(this.#tip, state));
      if (!merge) return 'changes';
      const { changed, conflicts } = merge;
      if (paths.some((path) => changed.includes(path) && !conflicts.includes(path))) return 'changes';
      return paths.some((path) => conflicts.includes(path)) ? 'conflict' : 'nothing';
    });
  }

  /** The same files on another parent, because only git 2.40 can be told the base of a merge. */
  #graft(commit: string, parent: string): string {
    return trialCommit(this.#git, `${commit}^{tree}`, [parent]);
  }

  /** Undefined if git is too old. */
  #merge(target: string, source: string): { changed: string[]; conflicts: string[] } | undefined {
    this.#withoutDrivers ??= withoutDrivers(this.#git);
    const args = ['merge-tree', '--write-tree', '--no-messages', '--name-only', '-z', target, source];
    const { code, stdout } = this.#git.run([...this.#withoutDrivers, ...args], [1, OLD_GIT_USAGE]);
    const [tree, ...conflicts] = stdout.split('\0').filter(Boolean);
    if (code === OLD_GIT_USAGE || tree === undefined) return undefined;
    return { changed: this.#git.pathsBetween(target, tree), conflicts };
  }
}
