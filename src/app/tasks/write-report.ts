import { setTimeout as sleep } from 'node:timers/promises';
import { futureStartWarning } from '../../domain/detection/classify.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import { FILE_CLOCK_TICK_MS } from '../../domain/time.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';
import { statusesOf } from './statuses.js';

export interface WriteReport {
  /** What was appended. Empty if the ledger said so already, or a best-effort record failed. */
  events: LedgerEvent[];
  /** The tasks as they stand afterwards. */
  tasks: TaskStatus[];
  warnings: string[];
}

export async function writeReport(
  context: Context,
  events: LedgerEvent[],
  tasks: readonly Task[],
  untilMs?: number,
): Promise<WriteReport> {
  // Rewritten within the same tick, a left-over would keep its fingerprint and never count.
  const isRecent = ({ mtime_ms }: { mtime_ms: number }): boolean =>
    Math.abs(Date.now() - mtime_ms) < FILE_CLOCK_TICK_MS;
  if (tasks.some((task) => task.attempt.leftovers.some(isRecent))) await sleep(FILE_CLOCK_TICK_MS);
  const misdated = tasks.flatMap((task) => {
    const warning = !task.closure && futureStartWarning(task, Date.now());
    return warning ? `${task.id}: ${warning}` : [];
  });
  context.branches.answerBy(untilMs);
  return { events, tasks: statusesOf(context, tasks), warnings: [...warningsOf(context), ...misdated] };
}
