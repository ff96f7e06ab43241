import { isSuccess } from '../domain/ledger/vocabulary.js';
import { knownCause } from '../domain/tasks/causes.js';
import { dollars } from '../domain/tasks/usage.js';
import { whatIsAwaited } from './holds.js';
import { reasonCodes, type TaskStatus } from './task-status.js';
import { basisText, oneLine, plural, shorten, wordOrQuote } from './text.js';

// Tasks and events in words for a person. Whatever came from a user or a worker passes through `oneLine`.

/** What a change of `watch` is to: "ready", or "judged done (basis: check)". */
export function newsOf(notice: TaskStatus & { type: string }): string {
  const { type, verdict, verdict_basis } = notice;
  return type === 'judged'
    ? `judged ${verdict}${basisText(verdict, verdict_basis, notice.rests_on)}`
    : notice.state;
}

/** "task/t1: 3 commits, 4 files +120 -8" */
export function changesInWords({ branch, changes }: TaskStatus, maxChars = 60): string | undefined {
  return changes && branch ? `${wordOrQuote(branch, maxChars)}: ${describeChanges(changes)}` : undefined;
}

export function describeChanges({
  commits,
  files,
  insertions,
  deletions,
  uncommitted,
  merged,
  conflicts,
}: NonNullable<TaskStatus['changes']>): string {
  return [
    // First, where a narrow table does not cut it off.
    conflicts && 'conflicts',
    commits === 0
      ? 'no commits'
      : `${plural(commits, 'commit')}, ${plural(files, 'file')} +${insertions} -${deletions}`,
    uncommitted && `${plural(uncommitted, 'file')} not committed`,
    merged && 'merged',
  ]
    .filter(Boolean)
    .join(', ');
}

/** "verdict done (basis: check)", or "verdict failed for check_failed" */
export function verdictInWords(task: TaskStatus): string {
  const codes = reasonCodes(task)
    .slice(0, 5)
    .map((code) => wordOrQuote(code, 40));
  return `verdict ${task.verdict}${basisText(task.verdict, task.verdict_basis, task.rests_on)}${codes.length > 0 ? ` for ${codes.join(', ')}` : ''}`;
}

/** "waiting for a usage limit to reset, until 2026-01-05T13:00:00.000Z" */
export function waitInWords({ reason, until }: { reason: string; until?: string | null }): string {
  return `waiting for ${whatIsAwaited(reason)}${until ? `, until ${until}` : ''}`;
}

export function failureOf({ failure }: TaskStatus): string {
  const { reason, kind, exit_code } = failure ?? {};
  const exit = typeof exit_code === 'number' && `exit code ${exit_code}`;
  return oneLine([reason, kind, exit].filter(Boolean).join(', '));
}

/** The cause comes first, where it is not cut off. */
export function withCause({ cause }: TaskStatus, why: string | false | undefined): string {
  return [...new Set([oneLine(cause ?? ''), why])].filter(Boolean).join(': ');
}

/** "$0.42, 12000 tokens in, 800 out, example-model" */
export function usageInWords({ usage }: TaskStatus): string {
  const { cost_usd, input_tokens, output_tokens, model } = usage ?? {};
  return [
    typeof cost_usd === 'number' && dollars(cost_usd),
    input_tokens && `${input_tokens} tokens in`,
    output_tokens && `${output_tokens} tokens out`,
    model && oneLine(model),
  ]
    .filter(Boolean)
    .join(', ');
}

/** The title, then why it failed. */
export function detailOf(task: TaskStatus): string {
  const why =
    ['rejected', 'needs_review', 'judged'].includes(task.standing) || !task.open
      ? oneLine(reasonCodes(task).join(', '))
      : '';
  const cautions = oneLine(task.verdict_cautions.map(({ code }) => `caution: ${code}`).join(', '));
  const failure = shorten(
    [
      oneLine(task.question ?? ''),
      withCause(task, failureOf(task) || why),
      task.waiting && waitInWords(task.waiting),
      whyLeft(task),
      cautions,
    ]
      .filter(Boolean)
      .join('; '),
    120,
  );
  return [shorten(oneLine(task.title ?? ''), 80), failure && `(${failure})`].filter(Boolean).join(' ');
}

/** What has come of the attempt, in one line: its question, else what went wrong, else what the worker reported. */
export function resultOf(task: TaskStatus): string {
  const trouble = troubleOf(task);
  const cautions = task.verdict_cautions.map(({ code }) => `caution: ${code}`);
  const parts = [...cautions, task.question || trouble, task.close_note];
  if (!task.question && !trouble) parts.push(task.summary);
  return shorten(oneLine(parts.filter(Boolean).join('; ')), 200);
}

/** "left for conflict" */
export function whyLeft({ landing, standing }: TaskStatus): string {
  return standing === 'unmerged' && landing?.reason ? `left for ${landing.reason}` : '';
}

/** What went wrong. Once the task is accepted all the same, only what has kept it from landing. */
export function troubleOf(task: TaskStatus): string {
  if (isClosedWell(task)) return whyLeft(task);
  const reasons = task.verdict_outdated ? '' : oneLine(reasonCodes(task).join(', '));
  return withCause(task, failureOf(task) || reasons || (task.crash && !task.cause && 'crashed'));
}

export function isClosedWell({ close_status }: TaskStatus): boolean {
  return close_status !== null && isSuccess(close_status);
}

/** What accepted work rests on, for a table. */
export function basisOfAcceptance({ rests_on }: TaskStatus): string {
  return rests_on?.replace(/^its |^only the /, '') ?? '';
}

/** What to do about a failure whose cause is known. */
export function remedyFor({ standing, cause, advice }: TaskStatus): string | undefined {
  return standing === 'failed' && knownCause(cause) ? advice : undefined;
}

/** One line for all the tasks that `resume` would take up, without the command. */
export function resumableInWords(tasks: readonly TaskStatus[]): string {
  return `Interrupted, which is no fault: ${someTasks(tasks.map(({ task_id }) => task_id))}. To take them all up`;
}

export function isResumable({ next_action }: TaskStatus): boolean {
  return next_action === 'resume';
}

/** "12 tasks (t1, t2, …)" */
export function someTasks(ids: readonly string[], most = 10): string {
  return `${plural(ids.length, 'task')} (${ids.slice(0, most).join(', ')}${ids.length > most ? ', …' : ''})`;
}
