import { hasResult, type Signal } from '../ledger/vocabulary.js';
import { type Cause, kindFrom } from '../tasks/causes.js';
import type { Marker } from '../tasks/task-files.js';
import { resultOfMessage } from './closing-question.js';

export type ProcessEnd =
  | { readonly kind: 'not_started'; readonly exitCode: number; readonly cause: string; readonly by?: Cause }
  | { readonly kind: 'exited'; readonly exitCode: number }
  /** By a signal or the time limit. The exit code is the one for our own caller. */
  | { readonly kind: 'interrupted'; readonly exitCode: number; readonly cause: string; readonly by: Cause };

export interface WorkerEnding {
  readonly end: ProcessEnd;
  /** The tails of the two streams. */
  readonly stdout: string;
  readonly stderr: string;
}

export interface Failure {
  readonly reason: string;
  readonly cause?: Cause;
  readonly retry_at?: string;
}

/** What an agent client's own output says of its run. */
export interface HeadlessOutcome {
  readonly message?: string;
  readonly error?: Failure;
  /** Undefined if it printed plain text. */
  readonly stream?: {
    readonly title: string;
    /** It printed the event that ends a run. */
    readonly hasEnded: boolean;
    readonly hasWritten: boolean;
    /** It failed in a turn after its answer, which explains an exit code of 1. */
    readonly hasFailedLate: boolean;
    /** The tools that it was refused, if that kept it from writing. */
    readonly refused: readonly string[];
  };
}

export interface LeftBehind {
  readonly signals: ReadonlySet<Signal>;
  readonly missingArtifacts: readonly string[];
  readonly hasCommits: boolean;
  /** What its last message asks, if it has done no work. */
  readonly question?: string;
}

export interface MarkerToWrite {
  readonly marker: Marker;
  readonly content: object;
}

const REASON_CHARS = 400;
const REASON_LINES = 3;
const STDERR_TAIL_CHARS = 4000;
const DELIVERED: readonly Signal[] = ['done', 'result', 'pr', 'artifacts'];
/** How a shell tells that its command could not be run. */
const NOT_RUN = [126, 127];
/** 128 plus SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGKILL, SIGSEGV or SIGTERM. */
const BY_SIGNAL = [129, 130, 131, 134, 137, 139, 143];
const OF_TIMEOUT = 124;

/** The markers that a well-behaved worker would have left, in order. A file of the worker's own is never replaced. */
export function markersFor(
  ending: WorkerEnding,
  client: HeadlessOutcome | undefined,
  left: LeftBehind,
): MarkerToWrite[] {
  const { end, stderr } = ending;
  const { signals } = left;
  const message = hasResult(signals) ? undefined : client?.message;
  const result: MarkerToWrite[] = message
    ? [{ marker: 'result', content: resultOfMessage(message, left.question) }]
    : [];

  // No failure envelope beside it, so that a result that was delivered still counts.
  if (end.kind === 'interrupted') {
    // A client that hangs after it has failed has told the better cause. Its plea for approval is no result.
    const failure = client?.error ?? (message ? whyEmptyHanded(client, left) : undefined);
    const { cause = end.by, retry_at } = failure ?? {};
    const crash: MarkerToWrite = { marker: 'crash', content: { reason: end.cause, cause, retry_at } };
    return failure ? [crash] : [...result, crash];
  }
  if (signals.has('failure')) return result;

  const failure = failureOf(ending, client, left);
  const done: MarkerToWrite = { marker: 'done', content: end.exitCode === 0 ? { exit_code: 0 } : {} };
  if (!failure) return signals.has('done') ? result : [...result, done];
  const content = {
    ...failure,
    ...kindFrom(failure.cause),
    reason: failure.reason.slice(0, REASON_CHARS),
    exit_code: end.exitCode,
    stderr_tail: stderr.slice(-STDERR_TAIL_CHARS) || undefined,
  };
  return [...result, { marker: 'failure', content }];
}

function failureOf(
  { end, stdout, stderr }: WorkerEnding,
  client: HeadlessOutcome | undefined,
  left: LeftBehind,
): Failure | undefined {
  if (end.kind === 'not_started') return { reason: end.cause, cause: end.by ?? 'not_started' };
  if (client?.error) return client.error;
  const emptyHanded = whyEmptyHanded(client, left);
  if (end.exitCode !== 0 && !(end.exitCode === 1 && client?.stream?.hasFailedLate)) {
    const neverRan = NOT_RUN.includes(end.exitCode) && !client?.stream && !hasDelivered(left);
    const cause = neverRan ? 'not_started' : (causeOfExit(end.exitCode) ?? emptyHanded?.cause);
    // A client's standard output is its events, which explain nothing.
    const said = lastWords(stderr) || (client ? emptyHanded?.reason : lastWords(stdout));
    return { reason: said || 'the command failed and printed no error', cause };
  }
  const { signals, missingArtifacts } = left;
  if (emptyHanded || missingArtifacts.length === 0 || signals.has('result')) return emptyHanded;
  if (client?.message && !signals.has('broken_result')) return undefined;
  const reason = `exit 0, but no report, and missing or empty: ${missingArtifacts.join(', ')}`;
  return { reason, cause: 'no_answer' };
}

/** What has ended a program from outside, by the exit code that its wrapper hands on. */
export function causeOfExit(exitCode: number): Cause | undefined {
  if (exitCode === OF_TIMEOUT) return 'timeout';
  return BY_SIGNAL.includes(exitCode) ? 'killed' : undefined;
}

function hasDelivered({ hasCommits, signals }: LeftBehind): boolean {
  return hasCommits || DELIVERED.some((signal) => signals.has(signal));
}

/** A client exits 0 even when it could do nothing. */
function whyEmptyHanded(client: HeadlessOutcome | undefined, left: LeftBehind): Failure | undefined {
  if (!client?.stream || hasDelivered(left)) return undefined;
  const { title, hasEnded, hasWritten, refused } = client.stream;
  if (refused.length > 0 && !hasWritten)
    return { reason: `${title} was refused ${refused.join(', ')}, and wrote nothing`, cause: 'denied' };
  if (!hasEnded)
    return { reason: `the output of ${title} stops before the end of its run`, cause: 'no_answer' };
  return client.message || hasWritten ? undefined : { reason: `${title} gave no answer`, cause: 'no_answer' };
}

export function lastLines(output: string): string[] {
  const lines = output
    .slice(-STDERR_TAIL_CHARS)
    .split(/[\r\n]+/)
    .map((line) => line.trim());
  return lines.filter(Boolean).slice(-REASON_LINES);
}

export function lastWords(output: string): string {
  return lastLines(output).join(' | ').slice(-REASON_CHARS);
}
