import { isDelivered } from '../domain/classify.js';
import type { Sighting } from '../domain/events.js';
import type { Task } from '../domain/task.js';
import { isVerdictOutdated, wasAskedForEvidence } from '../domain/verdicts.js';
import { type Group, WORDING } from './groups.js';
import type { TaskStatus } from './task-status.js';
import { oneLine, shellWord } from './text.js';

export function nextCommand(task: Task, seen: Sighting, group: Group, gateRequired: boolean): string {
  return gateCommand(task, seen, gateRequired) ?? commandOfGroup(group, task.id);
}

export function commandOfGroup(group: Group, taskId: string): string {
  return `watcher ${WORDING[group].command(shellWord(taskId))}`;
}

/** Where there is evidence to judge, the gate is a better next step than a close on trust. */
function gateCommand(task: Task, seen: Sighting, required: boolean): string | undefined {
  if (task.closure) return undefined;
  const id = shellWord(task.id);
  // A report that was passed to `adjudicate` is not there for `verify`, but its reasons are in the task's story.
  const hasResult = seen.signals.includes('result') || seen.signals.includes('broken_result');
  if (task.verdict && !isVerdictOutdated(task, seen))
    return `watcher ${hasResult ? 'verify' : 'status'} ${id}`;
  return isDelivered(seen) && (required || task.verdict || wasAskedForEvidence(task))
    ? `watcher adjudicate ${id}`
    : undefined;
}

export function isLeftToGate({ next_command }: TaskStatus): boolean {
  return /^watcher (verify|adjudicate) /.test(next_command);
}

/** For a person. The gate works only on the task's own host. */
export function commandToCopy(task: TaskStatus): string {
  return task.next_command + (task.remote && isLeftToGate(task) ? `  # on ${oneLine(task.host ?? '')}` : '');
}

/** For some tasks the next command is the very page that tells their story. */
export function commandAfterStory(task: TaskStatus): string {
  if (!task.next_command.startsWith('watcher status')) return commandToCopy(task);
  return task.group === 'stalled'
    ? commandOfGroup('failed_or_crashed', task.task_id)
    : `watcher record ${shellWord(task.task_id)}`;
}
