import { isSuccess } from '../domain/ledger/vocabulary.js';
import { knownCause } from '../domain/tasks/causes.js';
import { dollars } from '../domain/tasks/usage.js';
import { whatIsAwaited } from './holds.js';
import { reasonCodes, type TaskStatus } from './task-status.js';
import { basisText, localTime, oneLine, plural, shorten, some, wordOrQuote } from './text.js';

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

/** "waiting for a usage limit to reset, until 2026-01-05 13:00:00". A reader who may be in another zone needs `String`. */
export function waitInWords(
  { reason, until }: { reason: string; until?: string | null },
  showTime: (time: string) => string = localTime,
): string {
  return `waiting for ${whatIsAwaited(reason)}${until ? `, until ${showTime(until)}` : ''}`;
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

/** Its word in a list. */
export function stateOf(task: TaskStatus): string {
  const { standing, state } = task;
  if (standing === 'unmerged' && wasLeft(task)) return 'left';
  return standing === 'unmerged' || standing === 'merge_unknown' ? standing : state;
}

/** The title, then what is the matter. */
export function detailOf(task: TaskStatus): string {
  const matter = shorten(matterOf(task), 120);
  return [shorten(oneLine(task.title ?? ''), 80), matter && `(${matter})`].filter(Boolean).join(' ');
}

/** What has come of the attempt, in one line: what is the matter, else what the worker reported. */
export function resultOf(task: TaskStatus): string {
  const isTrusted = task.standing === 'unmerged' && task.rests_on === 'trust';
  const summary = !task.question && !troubleOf(task) && task.summary;
  const parts = [matterOf(task), isTrusted && `${task.branch} is unchecked`, task.close_note, summary];
  return shorten(oneLine(parts.filter(Boolean).join('; ')), 200);
}

function matterOf(task: TaskStatus): string {
  const cautions = task.verdict_cautions.map(({ code }) => `caution: ${code}`);
  const isOutdated = task.verdict_outdated && !task.open && 'changed since it was accepted';
  const parts = [
    task.question || troubleOf(task),
    isOutdated,
    task.waiting && waitInWords(task.waiting),
    ...cautions,
  ];
  return oneLine(parts.filter(Boolean).join('; '));
}

/** Why accepted work does not land, such as "left for conflict". */
function whyLeft(task: TaskStatus): string {
  const { landing, topic, changes } = task;
  if (topic !== 'went_wrong') return '';
  if (landing?.reason) return oneLine(messageOfLeave(task) ?? `left for ${landing.reason}`);
  return changes?.conflicts ? `conflicts with ${wordOrQuote(changes.base, 60)}` : '';
}

/** What `land` said, where no test or file can be named as the cause. */
export function messageOfLeave({ landing, failing_tests }: TaskStatus): string | null {
  return landing?.files.length === 0 && failing_tests.length === 0 ? landing.message : null;
}

/** It is accepted and unmerged, yet the gate's verdict on it as it stands is not `done`. */
export function isDoubted({ standing, topic, verdict, verdict_outdated }: TaskStatus): boolean {
  return (
    standing === 'unmerged' && topic !== 'can_land' && !verdict_outdated && (verdict ?? 'done') !== 'done'
  );
}

/** What went wrong, with the tests or the files at fault. Of accepted work, only what keeps it from landing. */
export function troubleOf(task: TaskStatus): string {
  // Its state says all that is known.
  if (task.standing === 'interrupted') return '';
  const reasons = task.verdict_outdated ? '' : oneLine(reasonCodes(task).join(', '));
  const crash = task.crash && !task.cause && 'crashed';
  const fault = isClosedWell(task) ? '' : withCause(task, failureOf(task) || reasons || crash);
  const why = fault || whyLeft(task) || (isDoubted(task) ? reasons : '');
  const culprits = some([...task.failing_tests, ...(task.landing?.files ?? [])]);
  return why && culprits ? `${why}: ${culprits}` : why;
}

export function isClosedWell({ close_status }: TaskStatus): boolean {
  return close_status !== null && isSuccess(close_status);
}

/** It was accepted, but `land` left it, and it was not merged after all. */
export function wasLeft({ landing, close_status }: TaskStatus): boolean {
  return Boolean(landing?.reason) && close_status !== 'merged';
}

/** What accepted work rests on, for a table. */
export function basisOfAcceptance({ rests_on }: TaskStatus): string {
  return rests_on?.replace(/^its |^only the /, '') ?? '';
}

/** What to do about a failure whose cause is known. */
export function remedyFor({ standing, cause, advice }: TaskStatus): string | undefined {
  return standing === 'failed' && knownCause(cause) ? advice : undefined;
}
