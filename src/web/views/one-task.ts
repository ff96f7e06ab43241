import { assert } from '../../domain/errors.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import { upcast } from '../../domain/ledger/stored-events.js';
import type { StatusReport, TaskStatus } from '../../index.js';

// The parts of what `status ID` reports.

export function taskIn({ tasks: [task] }: StatusReport): TaskStatus {
  assert(task, 'the status of one task has that task');
  return task;
}

export function eventsOfAttempt(report: StatusReport): LedgerEvent[] {
  const { attempt } = taskIn(report);
  return (report.history ?? [])
    .flatMap(upcast)
    .filter((event) => 'attempt' in event && event.attempt === attempt);
}
