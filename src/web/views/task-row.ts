import type { Group } from '../../domain/tasks/phase.js';
import type { TaskStatus } from '../../index.js';
import { commandFor, commandToCopy } from '../../views/next-command.js';
import { isRejected, reasonCodes } from '../../views/task-status.js';
import { oneLine, shorten } from '../../views/text.js';
import { failureOf, stateOf, withCause } from '../../views/wording.js';
import type { Described } from './matching.js';
import type { RecentAttempt, Result } from './recent.js';

/** Picks a state's colour and its symbol. */
export type Tone = Group | Result;

export interface TaskRow {
  readonly id: string;
  readonly title: string;
  readonly agent: string;
  readonly host: string;
  readonly attempt: number;
  readonly state: string;
  readonly tone: Tone;
  /** When it was dispatched or, once closed, when that was. */
  readonly atMs: number;
  /** Why it failed or was rejected, or else its first warning. */
  readonly trouble: string;
  readonly command: string;
}

const MAX_CHARS = { name: 60, line: 200 };

export function openRow(task: TaskStatus): TaskRow {
  const rejection = isRejected(task) && reasonCodes(task).join(', ');
  return {
    ...namesOf(task),
    attempt: task.attempt,
    state: stateOf(task),
    tone: task.group,
    atMs: Date.parse(task.dispatched_at),
    trouble: line(withCause(task, failureOf(task) || rejection) || task.warnings[0]),
    command: commandToCopy(task),
  };
}

export function closedRow(attempt: RecentAttempt, program: string): TaskRow {
  return {
    ...namesOf(attempt),
    attempt: attempt.attempt,
    state: attempt.status,
    tone: attempt.result,
    atMs: attempt.endMs,
    trouble: '',
    command: commandFor('read_log', attempt.task_id, program),
  };
}

function namesOf(task: Described): Pick<TaskRow, 'id' | 'title' | 'agent' | 'host'> {
  return { id: task.task_id, title: line(task.title), agent: name(task.agent), host: name(task.host) };
}

export function line(text: string | null | undefined): string {
  return shorten(oneLine(text ?? ''), MAX_CHARS.line);
}

export function name(text: string | null | undefined): string {
  return shorten(oneLine(text ?? ''), MAX_CHARS.name);
}
