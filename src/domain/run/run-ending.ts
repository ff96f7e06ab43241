import type { FailureKind, Signal } from '../ledger/vocabulary.js';
import { withoutPasswords } from '../secrets.js';
import type { Marker } from '../tasks/task-files.js';

export type ProcessEnd =
  | { readonly kind: 'not_started'; readonly exitCode: number; readonly cause: string }
  | { readonly kind: 'exited'; readonly exitCode: number }
  /** By a signal or the time limit. The exit code is the one for our own caller. */
  | { readonly kind: 'interrupted'; readonly exitCode: number; readonly cause: string };

export interface WorkerEnding {
  readonly end: ProcessEnd;
  /** The tails of the two streams. */
  readonly stdout: string;
  readonly stderr: string;
}

interface Failure {
  readonly reason: string;
  readonly kind?: FailureKind;
}

/** What an agent client's own output says of its run. */
export interface HeadlessOutcome {
  readonly message?: string;
  readonly error?: Failure;
}

interface LeftBehind {
  readonly signals: ReadonlySet<Signal>;
  readonly missingArtifacts: readonly string[];
}

interface MarkerToWrite {
  readonly marker: Marker;
  readonly content: object;
}

const REASON_CHARS = 400;
const REASON_LINES = 3;
const STDERR_TAIL_CHARS = 4000;

/** The markers that a well-behaved worker would have left, in order. A file of the worker's own is never replaced. */
export function markersFor(
  { end, stderr }: WorkerEnding,
  client: HeadlessOutcome | undefined,
  { signals, missingArtifacts }: LeftBehind,
): MarkerToWrite[] {
  // No failure envelope beside it, so that a result that was delivered still counts.
  if (end.kind === 'interrupted') return [{ marker: 'crash', content: { reason: end.cause } }];

  const wroteResult = signals.has('result') || signals.has('broken_result');
  const message = wroteResult ? undefined : client?.message?.trim();
  const result: MarkerToWrite[] = message ? [{ marker: 'result', content: { result_note: message } }] : [];
  if (signals.has('failure')) return result;

  const failure = (cause: Failure): MarkerToWrite[] => {
    const reason = withoutPasswords(cause.reason).slice(0, REASON_CHARS);
    const stderr_tail = withoutPasswords(stderr).slice(-STDERR_TAIL_CHARS) || undefined;
    const content = { ...cause, reason, exit_code: end.exitCode, stderr_tail };
    return [...result, { marker: 'failure', content }];
  };
  if (end.kind === 'not_started') return failure({ reason: end.cause });
  if (client?.error) return failure(client.error);
  if (end.exitCode !== 0)
    return failure({ reason: lastWords(stderr) || 'the command failed and printed no error' });
  if (missingArtifacts.length > 0 && !signals.has('result') && !message) {
    return failure({ reason: `exit 0, but no report, and missing or empty: ${missingArtifacts.join(', ')}` });
  }
  return signals.has('done') ? result : [...result, { marker: 'done', content: { exit_code: 0 } }];
}

export function lastWords(stderr: string): string {
  const lines = withoutPasswords(stderr)
    .slice(-STDERR_TAIL_CHARS)
    .split(/[\r\n]+/)
    .map((line) => line.trim());
  return lines.filter(Boolean).slice(-REASON_LINES).join(' | ').slice(-REASON_CHARS);
}

const TRANSIENT =
  /rate.?limit|too many requests|overload|resource.?exhausted|usage limit|high demand|\b(429|503|529)\b/i;

/** For an agent client's own error text. In other output these words and numbers could mean anything. */
export function kindOfApiError(text: string): FailureKind | undefined {
  return TRANSIENT.test(text) ? 'transient' : undefined;
}
