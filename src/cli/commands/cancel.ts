import type { Command } from 'commander';
import type { CancelReport } from '../../index.js';
import { defineCommand, reporting } from '../command.js';

export function addCancel(program: Command): void {
  defineCommand(
    program,
    'cancel',
    'end the workers that `run` started, with their descendants, and close the tasks',
    ['watcher cancel t1 t2 --note "no longer needed"'],
  )
    .argument('<id...>', 'the tasks; one that is closed keeps its status')
    .option('--note <text>', 'why')
    .action(reporting(({ watcher, flags }, ids: string[]) => watcher.cancel(ids, flags), describe));
}

function describe({ events, tasks, ended }: CancelReport): string[] {
  const closedNow = new Set(events.map((event) => event.type === 'close' && event.task_id));
  return tasks.map(({ task_id, close_status }) => {
    const task = closedNow.has(task_id)
      ? `cancelled ${task_id}`
      : `${task_id} stays closed as ${close_status}`;
    return `${task}; ${ended.includes(task_id) ? 'its worker was ended' : 'no process was ended'}`;
  });
}
