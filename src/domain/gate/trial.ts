import type { CheckCommand, CheckRun, Trial } from '../ledger/events.js';
import type { CheckPlace } from '../ledger/vocabulary.js';

type Finding = Trial['finding'];

/** What is known of a branch before its check runs. */
export interface Circumstances {
  readonly commands: readonly CheckCommand[];
  /** It changes or deletes a test of the base, or touches the runner's settings. */
  readonly changesTests: boolean;
  readonly addsTests: boolean;
  /** It changes our config, or leaves a script that can no longer fail with its tests. */
  readonly changesCheck: boolean;
  /** A worktree has its tip. */
  readonly hasWorktree: boolean;
  /** The merge differs from its tip. */
  readonly hasBaseMoved: boolean;
}

export interface NextRun {
  readonly place: CheckPlace;
  readonly commands: readonly CheckCommand[];
  /** Only a count of tests is wanted, and one that was kept will do. */
  readonly mayBeKept?: boolean;
}

/** From the runs so far to the next run, or to what they show. */
export function nextInTrial(given: Circumstances, runs: readonly CheckRun[]): NextRun | Finding {
  const went = (place: CheckPlace): 'passed' | 'failed' | undefined => {
    if (!runs.some((run) => run.place === place)) return undefined;
    return failureIn(runs, place) ? 'failed' : 'passed';
  };
  if (!went('merge')) return { place: 'merge', commands: given.commands };
  const failure = failureIn(runs, 'merge');
  return failure ? whoseFault(given, failure, went, runs) : byWhoseTests(given, went, runs);
}

type Went = (place: CheckPlace) => 'passed' | 'failed' | undefined;

function byWhoseTests(given: Circumstances, went: Went, runs: readonly CheckRun[]): NextRun | Finding {
  const { commands } = given;
  if (given.changesCheck) return 'tests_changed';
  if (given.changesTests && went('base_tests') !== 'passed') {
    if (!went('base_tests')) return { place: 'base_tests', commands };
    // A moved test would be there twice, so the new files were left out. But a command may name one of them.
    if (given.addsTests && !went('base_and_new_tests')) return { place: 'base_and_new_tests', commands };
    if (went('base_and_new_tests') !== 'passed') return 'tests_changed';
  }
  if (!went('base')) return { place: 'base', commands, mayBeKept: true };
  // New tests would make up the count for old ones that the code now has skipped.
  if (given.addsTests && !went('base_tests') && skipsMore(runs)) return { place: 'base_tests', commands };
  const fallsShort = shortfallsIn(runs).length > 0;
  if (runs.some((run) => run.kept && (fallsShort || missedItsCount(run, runs))))
    return { place: 'base', commands };
  return fallsShort ? 'fewer_tests' : 'passed';
}

function skipsMore(runs: readonly CheckRun[]): boolean {
  const skippedAt = (place: CheckPlace): number =>
    runs.reduce((sum, run) => sum + (run.place === place ? (run.skipped ?? 0) : 0), 0);
  return skippedAt('merge') > skippedAt('base');
}

/** A runner that counts on the branch broke down on the base, perhaps for want of something that is there now. */
function missedItsCount(base: CheckRun, runs: readonly CheckRun[]): boolean {
  const isCounted = runs.filter(isSameCheckAs(base)).some(({ tests }) => tests !== undefined);
  return base.result !== 'passed' && base.tests === undefined && isCounted;
}

function whoseFault(
  { commands: all, hasWorktree, hasBaseMoved }: Circumstances,
  failure: CheckRun,
  went: Went,
  runs: readonly CheckRun[],
): NextRun | Finding {
  // A set-up that failed is none of the commands, and the first stands in for it.
  const at = Math.max(all.findIndex(isSameCheckAs(failure)), 0);
  const commands = all.slice(0, at + 1);
  const unlessBaseFails = (finding: Finding): NextRun | Finding => {
    if (!went('base')) return { place: 'base', commands: commands.slice(at) };
    // A task's own check may be meant to fail on the base.
    const source = failureIn(runs, 'base')?.source;
    return source && source !== 'task' ? 'base_failing' : finding;
  };
  if (failure.result === 'timed_out') return unlessBaseFails('check_failed');

  const workers = hasWorktree ? 'worktree' : 'tip';
  if (!went(workers)) return { place: workers, commands };
  if (went(workers) === 'failed') return unlessBaseFails('check_failed');
  if (!hasWorktree && !hasBaseMoved) return 'flaky_check';
  if (!went('merge_again')) return { place: 'merge_again', commands };
  if (went('merge_again') === 'passed') return 'flaky_check';
  if (hasBaseMoved && !went('tip')) return { place: 'tip', commands };
  return went('tip') === 'passed' ? unlessBaseFails('fails_with_base') : 'passes_only_in_worktree';
}

export function failureIn(runs: readonly CheckRun[], place: CheckPlace): CheckRun | undefined {
  return runs.find((run) => run.place === place && run.result !== 'passed');
}

/** The run whose output tells the worker what to mend. */
export function tellingFailure(runs: readonly CheckRun[]): CheckRun | undefined {
  return failureIn(runs, 'work_folder') ?? failureIn(runs, 'merge') ?? failureIn(runs, 'base_tests');
}

/** The commands that count fewer tests than on the base, by the branch's tests or with the base's put back. */
export function shortfallsIn(runs: readonly CheckRun[]): { command: string; was: number; is?: number }[] {
  const ofBranch = runs.filter(({ place, result }) => place !== 'base' && result === 'passed');
  return runs.flatMap((run) => {
    if (run.place !== 'base' || !run.tests) return [];
    const counts = ofBranch.filter(isSameCheckAs(run)).flatMap(({ tests }) => tests ?? []);
    const is = counts.length > 0 ? Math.min(...counts) : undefined;
    return (is ?? 0) < run.tests ? { command: run.command, was: run.tests, is } : [];
  });
}

export function isSameCheckAs({ command, folder }: CheckCommand): (other: CheckCommand) => boolean {
  return (other) => other.command === command && other.folder === folder;
}

/** What the check's log calls a run. */
export function checkLabel(place: CheckPlace): string {
  return `the check (${place})`;
}
