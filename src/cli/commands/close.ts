import type { Command } from 'commander';
import { CLOSE_STATUSES, FAILURE_KINDS } from '../../domain/ledger/vocabulary.js';
import { CAUSES } from '../../domain/tasks/causes.js';
import type { CloseOptions, WriteReport } from '../../index.js';
import type { Invocation } from '../command.js';
import { defineCommand, reporting } from '../command.js';
import { interruptible } from '../signals.js';

export function addClose(program: Command): void {
  defineCommand(program, 'close', 'close tasks that have been dealt with', [
    'watcher close t1 t2 --status done',
    'watcher close t3 --status failure --cause overload --note "rate limit"',
  ])
    .argument('<id...>', 'the tasks; all are closed, or none')
    .option('--status <status>', `required: ${CLOSE_STATUSES.join(', ')}`)
    .option('--kind <kind>', `of a failure: ${FAILURE_KINDS.join(', ')}`)
    .option('--cause <cause>', `of a failure: ${CAUSES.join(', ')}`)
    .option('--note <text>', 'why')
    .option(
      '--override <reason>',
      "for the task's owner: close without asking the gate; the reason is stored",
    )
    .option('--at <time>', 'when (ISO 8601)')
    .action(
      reporting(
        ({ watcher, flags }: Invocation<CloseOptions>, ids: string[]) =>
          interruptible((signal) => watcher.close(ids, { ...flags, signal })),
        describe,
      ),
    );
}

function describe({ events, tasks }: WriteReport): string[] {
  const written = new Set(events.map((event) => event.type === 'close' && event.task_id));
  return [
    ...tasks.map(
      ({ task_id, close_status }) =>
        `${written.has(task_id) ? 'closed' : 'already closed'} ${task_id} as ${close_status}`,
    ),
    ...events.flatMap((event) =>
      event.type === 'diagnose'
        ? `the series is now held; ${event.task_id} is to find out why its source is empty`
        : [],
    ),
  ];
}
