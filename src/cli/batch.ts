import { assert } from '../domain/errors.js';
import type { BatchOptions, BatchReport } from '../index.js';
import { hasDigest } from '../views/status-report.js';
import { oneLine, plural, some } from '../views/text.js';
import type { Invocation } from './command.js';
import { detached } from './detach.js';
import { printReport } from './output.js';
import { digestText } from './screens/digest-text.js';
import { stopSignal } from './signals.js';
import { outliveOutput, printError } from './terminal/terminal.js';

// What `run --from` and `resume` share on the command line.

/** Makes the call here and ends with the digest, or with `--detach` in a process of its own. */
export async function superviseBatch(
  invocation: Invocation<{ detached?: boolean; from?: string }>,
  call: (options: BatchOptions) => Promise<BatchReport>,
): Promise<void> {
  if (invocation.flags.detached) {
    const report = await detached<BatchReport>(
      ({ on_wait }) => call({ detached: true, signal: stopSignal(), on_wait }),
      invocation.flags.from === '-',
    );
    if (report) printReport(invocation, report, describeBatch);
    return;
  }

  outliveOutput();
  const startMs = Date.now();
  const on_wait = (report: BatchReport): void => describeBatch(report).forEach(printError);
  const report = await call({ signal: stopSignal(), on_notice: printError, on_wait });
  process.exitCode = report.exit_code;
  if (invocation.json || report.tasks.length === 0) return printReport(invocation, report, describeBatch);

  const { watcher, program } = invocation;
  // An attempt counts from when it got in line, which may be before a restart.
  const firstMs = Math.min(startMs, ...report.tasks.map(({ dispatched_at }) => Date.parse(dispatched_at)));
  const digest = await watcher.status({ since: `${Math.ceil((Date.now() - firstMs) / 1000) + 1}s` });
  assert(hasDigest(digest), 'a period was given');
  const style = { program, workspace: watcher.workspace, isFiltered: false, all: false };
  printReport(invocation, report, (_, screen) => digestText(digest, { ...style, screen }));
}

export function describeBatch({ queued, judged, skipped, at_once, budgets }: BatchReport): string[] {
  const pace = at_once ? `; ${at_once} run at a time, as breakers.max_running is not set` : '';
  const reasons = [...new Set(skipped.map(({ message }) => message))];
  const skippedFor = (reason: string): string[] =>
    skipped.flatMap(({ task_id, message }) => (message === reason ? task_id : []));
  return [
    queued.length > 0 ? `${someTasks(queued)} to start, in that order${pace}` : 'nothing to start',
    ...(judged.length > 0 ? [`${someTasks(judged)} to be judged, as the work was delivered`] : []),
    ...reasons.map((reason) => `${someTasks(skippedFor(reason))} skipped: ${reason}`),
    ...(queued.length > 0 ? budgets.map(({ message }) => message) : []),
  ].map(oneLine);
}

/** "12 tasks (t1, t2, … and 2 more)" */
function someTasks(ids: readonly string[]): string {
  return `${plural(ids.length, 'task')} (${some(ids, oneLine, 10)})`;
}
