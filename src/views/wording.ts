import { isChange } from '../domain/detection/decide-observe.js';
import { isAccepted } from '../domain/gate/verdicts.js';
import type { LedgerEvent, Leftover, Observation } from '../domain/ledger/events.js';
import { isSuccess } from '../domain/ledger/vocabulary.js';
import { isContradictory } from '../domain/tasks/phase.js';
import { remedyFor } from './causes.js';
import { ABOUT_GROUP, UNMERGED } from './groups.js';
import { whatIsAwaited } from './holds.js';
import { isLeftToGate, isListedAsUnmerged, isStalledRun } from './next-command.js';
import { isJudged, isRejected, reasonCodes, type TaskStatus } from './task-status.js';
import { basisText, dollars, oneLine, plural, shorten, wordOrQuote } from './text.js';

// Tasks and events in words for a person. Whatever came from a user or a worker passes through `oneLine`.

type Flags = Pick<Observation, 'status_detected' | 'crash' | 'stalled'>;

function stateOfFlags({ status_detected, crash, stalled }: Flags, contradictory: boolean): string {
  if (status_detected === 'pending') return crash ? 'crashed' : stalled ? 'stalled' : 'pending';
  const status = status_detected === 'ready_for_adjudication' ? 'ready' : status_detected;
  return [status, contradictory && 'failure', crash && 'crash'].filter(Boolean).join('+');
}

export function stateOf(task: TaskStatus): string {
  if (!task.open) return `closed:${task.close_status}`;
  if (task.question !== null) return 'asking';
  if (isRejected(task)) return 'rejected';
  if (isJudged(task)) return `judged:${task.verdict}`;
  if (task.group === 'not_started') return 'to-do';
  if (task.waiting) return 'waiting';
  return stateOfFlags(task, task.status_detected === 'done' && task.group === 'awaiting_adjudication');
}

/** What a change of `watch` is to: "ready", or "judged done (basis: check)". */
export function newsOf(notice: TaskStatus & { type: string }): string {
  const { type, verdict, verdict_basis } = notice;
  return type === 'judged' ? `judged ${verdict}${basisText(verdict, verdict_basis)}` : stateOf(notice);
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
}: NonNullable<TaskStatus['changes']>): string {
  return [
    commits === 0
      ? 'no commits'
      : `${plural(commits, 'commit')}, ${plural(files, 'file')} +${insertions} -${deletions}`,
    uncommitted && `${plural(uncommitted, 'file')} not committed`,
    merged && 'merged',
  ]
    .filter(Boolean)
    .join(', ');
}

export function adviceFor(task: TaskStatus): string {
  if (isListedAsUnmerged(task)) return UNMERGED.advice;
  if (task.next_action === 'record') return 'it has no worker yet; dispatch one, and record it';
  if (task.next_action === 'retry' && task.group !== 'failed_or_crashed')
    return task.verdict
      ? "send it back to its worker, with the gate's reasons"
      : 'it has no worker yet; run its command again';
  if (isStalledRun(task)) return 'see with `tail` what its worker is doing, and cancel it if it is stuck';
  if (isRejected(task) && task.next_action === 'close_as_done')
    return 'its program writes no report, so read its work and close it; next time give it a --check';
  if (isRejected(task))
    return 'its report was rejected; give the worker the reasons, and record or run the task again';
  if (isJudged(task) && isLeftToGate(task)) return `the gate's verdict is ${task.verdict}; close it by that`;
  return isLeftToGate(task)
    ? 'the work is delivered; have the gate judge its evidence'
    : (remedyFor(task) ?? ABOUT_GROUP[task.group].advice);
}

/** "verdict done (basis: check)", or "verdict failed for check_failed" */
export function verdictInWords(task: TaskStatus): string {
  const codes = reasonCodes(task)
    .slice(0, 5)
    .map((code) => wordOrQuote(code, 40));
  return `verdict ${task.verdict}${basisText(task.verdict, task.verdict_basis)}${codes.length > 0 ? ` for ${codes.join(', ')}` : ''}`;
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
  const why = isRejected(task) || isJudged(task) || !task.open ? oneLine(reasonCodes(task).join(', ')) : '';
  const cautions = oneLine(task.verdict_cautions.map(({ code }) => `caution: ${code}`).join(', '));
  const failure = shorten(
    [
      oneLine(task.question ?? ''),
      withCause(task, failureOf(task) || why),
      task.waiting && waitInWords(task.waiting),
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

/** What went wrong. Empty once the task is accepted all the same. */
export function troubleOf(task: TaskStatus): string {
  if (isClosedWell(task)) return '';
  const reasons = task.verdict_outdated ? '' : oneLine(reasonCodes(task).join(', '));
  return withCause(task, failureOf(task) || reasons || (task.crash && !task.cause && 'crashed'));
}

export function isClosedWell({ close_status }: TaskStatus): boolean {
  return close_status !== null && isSuccess(close_status);
}

/** What a close as a success rests on: `trust` if the gate did not bear it out. Of an open task, what its verdict does. */
export function basisOfAcceptance(task: TaskStatus): string {
  if (task.open)
    return (isJudged(task) && task.verdict && isAccepted(task.verdict) && task.verdict_basis) || '';
  if (!isClosedWell(task)) return '';
  return task.verified ? (task.verdict_basis ?? 'gate') : 'trust';
}

export function describeEvent(event: LedgerEvent): string {
  return oneLine(factsOf(event).filter(Boolean).join(', '));
}

function factsOf(event: LedgerEvent): (string | false | undefined)[] {
  const seenAs = (seen: Observation): string =>
    seen.question === undefined ? stateOfFlags(seen, isContradictory(seen)) : 'asking';
  const quoted = (text: string | undefined): string | undefined => text && `"${shorten(text, 200)}"`;
  switch (event.type) {
    case 'dispatch':
    case 'reopen':
      return [
        `attempt ${event.attempt}`,
        ...(event.type === 'dispatch'
          ? [event.agent, event.host && `on ${event.host}`, quoted(event.title)]
          : [quoted(event.note)]),
        event.type === 'dispatch' &&
          event.sent_back &&
          (event.worker_session ? 'a new prompt' : 'sent back to be mended'),
        event.type === 'dispatch' && event.worker_session && `in the session ${event.worker_session}`,
        event.type === 'dispatch' &&
          event.retry &&
          `a retry${event.retry.note ? `: ${quoted(event.retry.note)}` : ''}`,
        event.type === 'dispatch' && event.waiting && waitInWords(event.waiting),
        event.type === 'dispatch' && event.admission?.probe && 'a probe',
        event.type === 'dispatch' &&
          event.admission?.override &&
          `overriding a breaker: ${quoted(event.admission.override)}`,
        event.previous_outcome && `the last one ended as ${seenAs(event.previous_outcome)}`,
        event.previous_outcome?.failure?.cause,
        leftoverCount(event.leftovers),
      ];
    case 'launch':
      return [`process ${event.process.pid}`];
    case 'receipt':
      return [shorten(event.command, 200), `exit ${event.exit_code}`, `${event.duration_ms} ms`];
    case 'verdict':
      return [
        event.verdict + basisText(event.verdict, event.basis),
        ...new Set(event.reasons.map(({ code }) => code)),
        ...(event.cautions ?? []).map(({ code }) => `caution: ${code}`),
      ];
    case 'observe':
      if (event.asked) return [`asked ${quoted(event.asked.text)}`];
      if (event.answer !== undefined)
        return [event.answer ? `answered ${quoted(event.answer)}` : 'no longer asking'];
      if (event.branch_settled) return ['its branch has nothing left to merge'];
      if (event.waiting) return [waitInWords(event.waiting)];
      if (event.left_by_earlier_worker)
        return ["an earlier attempt's worker has ended", leftoverCount(event.left_by_earlier_worker)];
      if (event.worker)
        return [
          `${event.worker.client} ran ${plural(event.worker.commands, 'command')}`,
          event.work && describeChanges({ ...event.work, uncommitted: null }),
          quoted(event.worker.summary),
        ];
      // `run` notes the commits, and leaves the markers for `watch` to tell.
      if (event.work && !isChange(undefined, event.seen))
        return [describeChanges({ ...event.work, uncommitted: null })];
      return [
        seenAs(event.seen),
        event.seen.failure?.cause,
        quoted(event.seen.question ?? event.seen.failure?.reason),
      ];
    case 'close':
      return [
        event.status,
        event.kind,
        event.status === 'failure' && (event.cause ?? event.seen?.failure?.cause),
        quoted(event.note),
        event.verified && 'verified',
        event.override && `overriding the gate: ${quoted(event.override)}`,
        event.seen && `its files said ${seenAs(event.seen)}`,
      ];
    case 'reset':
      return [event.agent ? `agent ${event.agent}` : `series ${event.series}`, quoted(event.note)];
    case 'repair':
      return [
        event.cause === 'doctor' ? 'damage acknowledged' : 'an unfinished write set aside',
        shorten(`line ${event.damage.map(({ line }) => line).join(', ')}`, 200),
      ];
  }
}

/** A leftover with no size could not be checked, as on another host, and most likely does not exist. */
function leftoverCount(leftovers: readonly Leftover[] = []): string | false {
  const count = leftovers.filter(({ size }) => size !== undefined).length;
  return count > 0 && plural(count, 'left-over');
}
