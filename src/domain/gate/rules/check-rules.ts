import type { CheckRun, Trial } from '../../ledger/events.js';
import { isBranchTask } from '../../tasks/work.js';
import type { Findings } from '../findings.js';
import { failureIn, shortfallsIn, tellingFailure } from '../trial.js';
import { type Caution, listed } from './branch-rules.js';

/** "the check `npm test` gave exit 1: ..." */
export function describeCheck({ source, command, detail }: CheckRun): string {
  return `the ${source === 'setup' ? 'set-up' : 'check'} \`${command}\` ${detail}`;
}

type Fault = Exclude<Trial['finding'], 'passed' | 'not_run'>;

/** What each finding says. `failed` describes the run that failed, and `base` is the base's name. */
const MESSAGES: Record<Fault, (failed: string, trial: Trial, base: string) => string> = {
  check_failed: (failed) => failed,
  fails_with_base: (failed, _, base) => `it passes alone, but together with ${base} ${failed}`,
  base_failing: (failed, { runs }, base) => {
    const there = failureIn(runs, 'base')?.failing_tests ?? [];
    const added = tellingFailure(runs)?.failing_tests.filter((name) => !there.includes(name)) ?? [];
    const isWorse = there.length > 0 && added.length > 0;
    return `${base} fails without this work too${isWorse ? `, though not in ${listed(added)}` : ''}; with it, ${failed}`;
  },
  flaky_check: (failed) => `on the same code, it passed once, and once ${failed}`,
  passes_only_in_worktree: (failed, { ignored = [] }) =>
    `it passes in the worktree${ignored.length > 0 ? `, which also has ${listed(ignored)}` : ''}, but in a fresh checkout ${failed}`,
  tests_changed: (failed, { test_files }, base) =>
    failed
      ? `it changes ${listed(test_files)}, and with those as ${base} has them, ${failed}`
      : `it changes the check itself, in ${listed(test_files)}`,
  fewer_tests: (_, { runs }, base) =>
    shortfallsIn(runs)
      .map(
        ({ command, was, is }) =>
          `\`${command}\` counts ${was} ${was === 1 ? 'test' : 'tests'} on ${base}, and now ${is ?? 'none'}`,
      )
      .join('; '),
};

export function checkFault(code: Fault, findings: Findings): string | false {
  const { trial, branch } = findings;
  if (trial?.finding !== code) return false;
  const failure = tellingFailure(trial.runs);
  return MESSAGES[code](failure ? describeCheck(failure) : '', trial, branch?.work?.base ?? 'the base');
}

/** Nobody but the worker has tested a branch task's commits. */
export function isUnchecked({ task, trial, branch, pullRequest }: Findings): boolean {
  return isBranchTask(task) && Boolean(branch?.work?.files) && !trial && !pullRequest?.passed?.length;
}

export function checkCautions({ trial }: Findings): Caution[] {
  const isBlamed = trial?.finding === 'check_failed' || trial?.finding === 'fails_with_base';
  const failure = isBlamed && failureIn(trial.runs, 'base');
  return failure ? [{ code: 'base_failing', message: `\`${failure.command}\` fails on the base too` }] : [];
}
