import type { WorkerRun } from '../ledger/events.js';
import { commandKey } from '../report/commands.js';
import { isFormal, type Report, type Run } from '../report/report.js';
import { tellsOfOtherRuns } from '../report/words.js';
import { isVerifying } from '../run/verification.js';
import type { Findings } from './findings.js';
import { isCheckable, type LastRun } from './last-runs.js';

// An agent client's output fills in what a report leaves out. It is not searched for faults.

export type LastTest = NonNullable<WorkerRun['verification']>;

/** The report, with the worker's message as its summary if it has none. */
export function filledIn(report: Report, { task }: Findings): Report {
  const worker = task.worker.output;
  if (!worker) return report;
  const summary = report.summary ?? worker.summary;
  const test = worker.verification;
  if (isFormal(report) || !test || test.result === 'unknown') return { ...report, summary };

  // It is an ordinary message that happens to have headings, so its wording is held to no form.
  // What it says of the very test that was seen to pass still counts, and so does what a receipt bears out.
  const isKept = ({ command, output = '' }: Run): boolean =>
    [...task.attempt.receipts, ...(test.result === 'green' && !tellsOfOtherRuns(output) ? [test] : [])].some(
      (seen) => commandKey(seen.command) === commandKey(command),
    );
  return {
    ...report,
    summary,
    steps: [],
    verification: report.verification.filter(isKept),
    verificationProse: undefined,
    nextAction: undefined,
    claims: [],
  };
}

/**
 * Whether the report's own verification stands. One that needs the client's files or summary to reach `done` does not if
 * the client shows otherwise, since the output cannot be believed for those and ignored for the tests.
 */
export function standsAsClaimed(
  run: LastRun,
  worker: WorkerRun | undefined,
  restsOnClient: boolean,
): boolean {
  if (!run.verifies || !isCheckable(run)) return false;
  if (!worker || !restsOnClient) return true;
  return worker.commands > 0 && worker.verification?.result !== 'red' && !isVerifying(run.command);
}

export function describeTest({ command, result, detail }: LastTest): string {
  const outcome = { green: 'passed', red: 'failed' }[result] ?? 'has no known result';
  return `\`${command}\` ${outcome}${detail ? `: ${detail}` : ''}`;
}
