import { isSuccess } from '../../domain/ledger/vocabulary.js';
import { dollars } from '../../domain/tasks/usage.js';
import type { TaskStatus } from '../../index.js';
import type { Result } from '../../views/attempt-summary.js';
import type { Group } from '../../views/groups.js';
import { whatIsAwaited } from '../../views/holds.js';
import { commandToCopy } from '../../views/next-command.js';
import { oneLine, shorten } from '../../views/text.js';
import { basisOfAcceptance, changesInWords, stateOf, troubleOf } from '../../views/wording.js';

/** Picks a state's colour and its symbol. */
export type Tone = Group | Result | 'unmerged';

/** Each is empty unless the ledger has several. */
export interface Place {
  readonly repo: string;
  readonly host: string;
}

export interface TaskRow extends Place {
  readonly id: string;
  readonly title: string;
  readonly agent: string;
  readonly attempt: number;
  readonly state: string;
  readonly tone: Tone;
  /** When it was dispatched or, once closed, when that was. */
  readonly atMs: number;
  readonly changes: string;
  /** Empty if no client reported any usage. */
  readonly cost: string;
  readonly question: string;
  /** When it last showed a sign of life, if it is still to deliver. */
  readonly activeMs: number | null;
  readonly summary: string;
  /** Why it failed or was rejected, or else its first warning. */
  readonly trouble: string;
  readonly retryAtMs: number | null;
  readonly waiting: { readonly awaited: string; readonly untilMs: number | null } | null;
  readonly basis: string;
  readonly cautions: string[];
  /** Of its close. */
  readonly note: string;
  /** Empty if its list has one for all. */
  readonly command: string;
}

const MAX_CHARS = { name: 60, line: 200 };

export function rowOf(task: TaskStatus, place: Place = { repo: '', host: '' }): TaskRow {
  const { waiting } = task;
  return {
    id: task.task_id,
    title: line(task.title),
    agent: name(task.agent),
    ...place,
    attempt: task.attempt,
    state: stateOf(task),
    tone: toneOf(task),
    atMs: Date.parse(task.closed_at ?? task.dispatched_at),
    changes: task.changes?.commits ? line(changesInWords(task)) : '',
    cost: costOf(task.usage),
    question: line(task.question),
    activeMs: task.open && !task.detected ? msOf(task.last_activity_at) : null,
    summary: task.question ? '' : line(task.summary),
    trouble: line(troubleOf(task) || task.warnings[0]),
    retryAtMs: task.open && !waiting ? msOf(task.retry_at) : null,
    waiting: waiting && { awaited: whatIsAwaited(waiting.reason), untilMs: msOf(waiting.until) },
    basis: basisOfAcceptance(task),
    cautions: task.verdict_cautions.map(({ code }) => name(code)),
    note: line(task.close_note),
    command: commandToCopy(task),
  };
}

function toneOf(task: TaskStatus): Tone {
  if (task.topic === 'can_land') return 'unmerged';
  if (task.topic === 'went_wrong' && !task.stalled) return 'failed_or_crashed';
  if (task.close_status === null) return task.group;
  if (task.topic === 'to_look_at') return 'needs_review';
  if (task.topic === 'merge_unknown') return 'other';
  if (task.close_status === 'failure') return 'failed';
  return isSuccess(task.close_status) ? 'succeeded' : 'other';
}

function msOf(time: string | null): number | null {
  return time === null ? null : Date.parse(time);
}

export function costOf(usage: { cost_usd?: number | null } | null | undefined): string {
  if (!usage) return '';
  const { cost_usd: cost = null } = usage;
  return cost === null ? 'cost unknown' : dollars(cost);
}

export function line(text: string | null | undefined): string {
  return shorten(oneLine(text ?? ''), MAX_CHARS.line);
}

export function name(text: string | null | undefined): string {
  return shorten(oneLine(text ?? ''), MAX_CHARS.name);
}
