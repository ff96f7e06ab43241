import { type Basis, isAccepted, storedBasis } from '../../domain/gate/verdicts.js';
import { isSuccess, type Verdict } from '../../domain/ledger/vocabulary.js';
import type { Group } from '../../domain/tasks/phase.js';
import type { TaskStatus } from '../../index.js';
import type { Result } from '../../views/attempt-summary.js';
import { commandFor, commandToCopy, isListedAsUnmerged } from '../../views/next-command.js';
import { isRejected, reasonCodes } from '../../views/task-status.js';
import { dollars, oneLine, shorten } from '../../views/text.js';
import { describeChanges, failureOf, stateOf, withCause } from '../../views/wording.js';
import type { Described } from './matching.js';
import type { RecentAttempt } from './recent.js';

/** Picks a state's colour and its symbol. */
export type Tone = Group | Result | 'unmerged';

export interface TaskRow {
  readonly id: string;
  readonly title: string;
  readonly agent: string;
  readonly host: string;
  /** Its path. */
  readonly repo: string;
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
  /** Of the verdict that accepted it. */
  readonly basis: Basis | null;
  readonly cautions: string[];
  readonly command: string;
}

const MAX_CHARS = { name: 60, line: 200 };

export function rowOf(task: TaskStatus): TaskRow {
  const rejection = isRejected(task) && reasonCodes(task).join(', ');
  return {
    ...namesOf(task),
    attempt: task.attempt,
    state: isListedAsUnmerged(task) ? 'unmerged' : stateOf(task),
    tone: toneOf(task),
    atMs: Date.parse(task.closed_at ?? task.dispatched_at),
    changes: task.changes ? describeChanges(task.changes) : '',
    cost: costOf(task.usage),
    question: line(task.question),
    activeMs: task.open && !task.detected && task.last_activity_at ? Date.parse(task.last_activity_at) : null,
    summary: task.question ? '' : line(task.summary),
    trouble: line(withCause(task, failureOf(task) || rejection) || task.warnings[0]),
    retryAtMs: task.open && task.retry_at ? Date.parse(task.retry_at) : null,
    ...verdictOf(task.verdict, task.verdict_basis, task.verdict_cautions),
    command: commandToCopy(task),
  };
}

export function closedRow(attempt: RecentAttempt, program: string): TaskRow {
  const { verdict } = attempt;
  return {
    ...namesOf(attempt),
    attempt: attempt.attempt,
    state: attempt.status,
    tone: attempt.result,
    atMs: attempt.endMs,
    changes: attempt.work ? describeChanges({ ...attempt.work, uncommitted: null }) : '',
    cost: costOf(attempt.usage),
    question: '',
    activeMs: null,
    summary: line(attempt.summary),
    trouble: line(attempt.why[0]),
    retryAtMs: null,
    ...verdictOf(verdict?.verdict ?? null, storedBasis(verdict), verdict?.cautions ?? []),
    command: commandFor('read_log', attempt.task_id, program),
  };
}

function toneOf(task: TaskStatus): Tone {
  if (task.close_status === null) return task.group;
  if (isListedAsUnmerged(task)) return 'unmerged';
  if (task.close_status === 'failure') return 'failed';
  return isSuccess(task.close_status) ? 'succeeded' : 'other';
}

function verdictOf(
  verdict: Verdict | null,
  basis: Basis | null,
  cautions: readonly { code: string }[],
): Pick<TaskRow, 'basis' | 'cautions'> {
  return {
    basis: verdict && isAccepted(verdict) ? basis : null,
    cautions: cautions.map(({ code }) => name(code)),
  };
}

function costOf(usage: { cost_usd?: number | null } | null | undefined): string {
  if (!usage) return '';
  const { cost_usd: cost = null } = usage;
  return cost === null ? 'cost unknown' : dollars(cost);
}

function namesOf(task: Described): Pick<TaskRow, 'id' | 'title' | 'agent' | 'host' | 'repo'> {
  const { task_id, title, agent, host, repo } = task;
  return { id: task_id, title: line(title), agent: name(agent), host: name(host), repo: repo ?? '' };
}

export function line(text: string | null | undefined): string {
  return shorten(oneLine(text ?? ''), MAX_CHARS.line);
}

export function name(text: string | null | undefined): string {
  return shorten(oneLine(text ?? ''), MAX_CHARS.name);
}
