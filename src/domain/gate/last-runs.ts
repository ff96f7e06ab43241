import { commandKey, commandLikeness, questionAsked } from '../report/commands.js';
import type { Report, Run } from '../report/report.js';
import { isHypothetical, saysFailed, saysNothing, unconfirmedPhrase } from '../report/words.js';
import type { Receipt } from '../tasks/task.js';
import { countsFailures } from '../testing/summaries.js';

/** The last run of one command in this attempt. */
export interface LastRun extends Omit<Run, 'output'> {
  readonly output?: Output;
  readonly verifies: boolean;
  /** Its exit code is a receipt's, not the report's. */
  readonly receipt?: Receipt;
  /** The report gives exit 0 for it, whatever the receipt says. */
  readonly claimsSuccess?: boolean;
}

/** What the rules need of a command's output. */
interface Output {
  readonly firstLine: string;
  readonly failingLine: string | undefined;
  /** A test runner's totals, with failures among them. */
  readonly failingTotals: string | undefined;
  /** It says only that there is no result, or what one would be. */
  readonly isNoResult: boolean;
}

function readOutput(text: string): Output {
  const lines = text.split('\n');
  const [firstLine = ''] = lines;
  const isNoResult =
    saysNothing(firstLine) ||
    /^(not (yet )?run|skipped|pending|todo|tbd|미실행|생략)/i.test(firstLine) ||
    unconfirmedPhrase(firstLine) === firstLine ||
    isHypothetical(firstLine);
  // "12 passed (3 failed before the fix)"
  const failingTotals = lines.find((line) =>
    countsFailures(line.slice(0, 500).replace(/\([^)]*\b(was|before|expected)\b.*/, '')),
  );
  return { firstLine, failingLine: lines.find(saysFailed), failingTotals, isNoResult };
}

/** A test that failed and then passed is no failed step. A receipt outranks whatever the report says. */
export function lastRuns(report: Report, receipts: readonly Receipt[]): LastRun[] {
  const runs = new Map<string, LastRun>();
  // All the commands of a fence share the output below it, which is read once.
  const outputs = new Map<string, Output>();
  const outputOf = (text: string): Output => {
    const output = outputs.get(text) ?? readOutput(text);
    outputs.set(text, output);
    return output;
  };
  const add = (run: Run, verifies: boolean): void => {
    const key = commandKey(run.command);
    const earlier = runs.get(key);
    if (run.inPassing && earlier && hasFailed(earlier)) return;
    // Naming a command again, with no exit code, does not take back the one that it had.
    runs.set(key, {
      ...run,
      verifies,
      exitCode: run.exitCode ?? earlier?.exitCode,
      output: run.output === undefined ? earlier?.output : outputOf(run.output),
    });
  };
  for (const run of report.steps) add(run, false);
  for (const run of report.verification) add(run, true);
  for (const receipt of receipts) {
    const key = commandKey(receipt.command);
    runs.set(key, {
      command: receipt.command,
      exitCode: receipt.exitCode,
      verifies: runs.get(key)?.verifies ?? false,
      claimsSuccess: runs.get(key)?.claimsSuccess ?? runs.get(key)?.exitCode === 0,
      receipt,
    });
  }
  return [...runs.values()];
}

export function hasFailed({ command, exitCode, output, verifies, receipt }: LastRun): boolean {
  if (exitCode === undefined) return verifies && output?.failingLine !== undefined;
  // A pipe or a script can lose a runner's exit code.
  if (exitCode === 0) return verifies && output?.failingTotals !== undefined && !questionAsked(command);
  if (receipt?.okExits.includes(exitCode)) return false;
  const question = exitCode === 1 ? questionAsked(command) : undefined;
  // A search may be meant to find nothing. A comparison that is the verification is meant to hold.
  return !(question === 'search' || (question === 'comparison' && !verifies));
}

/** Whether someone else could repeat it and know what to expect. */
export function isCheckable({ command, exitCode, output, receipt }: LastRun): boolean {
  if (receipt) return true;
  return commandLikeness(command) !== 'no' && (exitCode !== undefined || output?.isNoResult === false);
}

export function describeRun({ command, exitCode, output, receipt }: LastRun): string {
  const totals = exitCode === 0 && output?.failingTotals ? `${output.failingTotals}, ` : '';
  const result =
    exitCode === undefined ? (output?.failingLine ?? output?.firstLine) : `${totals}exit ${exitCode}`;
  return `\`${command.slice(0, 200)}\` → ${result?.slice(0, 200) || 'no result'}${receipt ? ' (receipt)' : ''}`;
}
