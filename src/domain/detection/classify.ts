import { assert } from '../errors.js';
import { NOTHING_SEEN, type Observation } from '../ledger/events.js';
import type { DetectedStatus, Signal } from '../ledger/vocabulary.js';
import { seenAs } from '../tasks/evolve.js';
import { inPhase, reportsFailure, resultAdmitsFailure } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import type { BranchState } from '../tasks/work.js';
import { awaitsMerge, hasNewCommits } from '../tasks/work.js';
import { hasHappened, ledgerTime } from '../time.js';
import { type Facts, isPresent, type PresentFile } from './facts.js';
import { type FileSignals, newest, readSignals } from './file-signals.js';
import { modifiedAfter } from './leftovers.js';
import { asAsking, isAwaitingAnswer, openQuestion } from './open-question.js';
import { crashDetails, failureDetails, pullRequestUrl, resultSummary } from './read-marker.js';
import type { ResultClaim } from './result-claims.js';
import { claimOfResult } from './result-claims.js';

export interface Classification {
  readonly seen: Observation;
  readonly stalePaths: readonly string[];
  /** The file that says most about the outcome. */
  readonly readPath?: string;
  readonly prUrl?: string;
  /** What its result says at a glance. */
  readonly resultClaims?: ResultClaim;
  /** Its process lives, although it may have delivered. */
  readonly isAlive?: boolean;
  /** One line of its result file. */
  readonly summary?: string;
  /** The latest sign of life. */
  readonly activeMs?: number;
  /** Undefined if git was not asked. */
  readonly branch?: BranchState;
  readonly warnings: readonly string[];
}

/** The first status that has one of its signals present applies. */
const STATUS_TABLE: readonly [DetectedStatus, readonly Signal[]][] = [
  ['done', ['done']],
  ['failure', ['failure']],
  ['ready_for_adjudication', ['result', 'broken_result', 'pr', 'artifacts']],
];
const DELIVERABLES: readonly Signal[] = ['done', 'result', 'pr', 'artifacts'];
const LAST_WORDS: readonly Signal[] = ['done', 'failure', 'crash'];
const READING_ORDER: readonly Signal[] = [
  'result',
  'pr',
  'artifacts',
  'failure',
  'broken_result',
  'done',
  'crash',
];

/** Reads a task's state from its files and process. Delivery, crash and lateness are judged separately. */
export function classify(task: Task, facts: Facts, stallAfterMs: number): Classification {
  if (facts.elsewhere) return asPublished(task, facts.nowMs, stallAfterMs);
  const cautions = warningsOfTask(task, facts);
  const { branch } = facts;
  const work = hasNewCommits(task, branch?.work) ? branch.work : undefined;
  if (!work && isUntouched(task, facts)) {
    const activeMs = lastActivityMs(task, facts);
    const stalled = facts.nowMs > stallsAtMs(task, stallAfterMs, activeMs);
    return { seen: { ...NOTHING_SEEN, stalled }, activeMs, stalePaths: [], branch, warnings: cautions };
  }
  const found = readSignals(task, facts);
  const { signals, stalePaths, warnings } = found;
  const activeMs = lastActivityMs(task, facts, found.heartbeatMs);
  // A living worker may still be writing its artifacts.
  const artifactsEndIt =
    !task.worker.session && facts.process !== 'alive' && !wereSentBack(task, signals.get('artifacts'));
  const awaitsVerdict =
    task.worker.verifies &&
    !task.worker.session &&
    facts.process === 'alive' &&
    !LAST_WORDS.some((end) => signals.has(end));
  const counts = (signal: Signal): boolean =>
    !awaitsVerdict && signals.has(signal) && (signal !== 'artifacts' || artifactsEndIt);

  const status = STATUS_TABLE.find(([, ofStatus]) => ofStatus.some(counts))?.[0] ?? 'pending';
  // A supervisor (`watcher run`) always writes a final marker, so a result without one was cut short.
  const unfinished =
    status === 'pending' || (task.worker.supervisor !== undefined && status === 'ready_for_adjudication');
  // A file that cannot be checked may be the very marker that is missed.
  const vanished =
    unfinished && facts.process === 'gone' && facts.files.every(({ state }) => state !== 'unknown');
  // With its markers gone, a worker that has ended may just as well have finished. Someone has to look.
  const needsLook = vanished && facts.markersLost === true;
  const crash = signals.has('crash') || (vanished && !needsLook);
  // A `run` that outlives its worker says how that ended.
  const hasLostItsRun = crash && !signals.has('crash') && task.worker.supervisor !== undefined;
  const isLate = facts.nowMs > stallsAtMs(task, stallAfterMs, activeMs);
  const counted = READING_ORDER.filter(counts);
  const hasFiles = DELIVERABLES.some((signal) => signals.has(signal));
  // Commits are only progress until the worker is gone, or someone has merged them.
  const hasEnded = crash || (work?.merged === true && facts.process !== 'alive');
  const onlyCommits = work !== undefined && hasEnded && !hasFiles && status !== 'failure';
  const resultClaims = claimOfResult((signals.get('result') ?? found.result)?.text);
  const ofFiles: Observation = {
    status_detected: onlyCommits ? 'ready_for_adjudication' : status,
    crash,
    deliverable_ok: hasFiles || onlyCommits,
    only_commits: onlyCommits || undefined,
    stalled: status === 'pending' && !onlyCommits && !crash && (isLate || needsLook),
    signals: counted,
    marker_at: markerTime(task, found, counted),
    failure:
      failureOf(task, found, counts('result') && resultClaims === 'failure') ??
      (hasLostItsRun ? { cause: 'interrupted' } : undefined),
  };
  const question = openQuestion(task, found, facts);
  const isAtWork = facts.process === 'alive' || isAwaitingAnswer(task, facts);
  const seen = question === undefined ? ofFiles : asAsking(ofFiles, question, isAtWork);
  return {
    seen,
    activeMs,
    stalePaths,
    branch,
    warnings: [...cautions, ...warnings],
    ...pointers(seen, found),
    resultClaims,
    isAlive: facts.process === 'alive',
  };
}

/** The artifacts of a rejected delivery stay evidence, but are no new delivery. */
function wereSentBack({ review, worker }: Task, newestArtifact: PresentFile | undefined): boolean {
  return (
    review?.sentBack === true && newestArtifact !== undefined && !modifiedAfter(newestArtifact, worker.since)
  );
}

function failureOf(
  { worker: { seen } }: Task,
  { signals }: FileSignals,
  resultFails: boolean,
): Observation['failure'] {
  const [envelope, crashMarker] = [signals.get('failure'), signals.get('crash')];
  if (envelope) return failureDetails(envelope);
  // A result may be written again, so what it said before counts only once the file is gone.
  const isRewritable = seen && resultAdmitsFailure(seen) && signals.get('result');
  const known = (isRewritable ? undefined : seen?.failure) ?? (crashMarker && crashDetails(crashMarker));
  return resultFails && !signals.has('failure')
    ? { ...known, reason: 'its result says that it failed' }
    : known;
}

/** Warnings about the task as a whole. */
function warningsOfTask(task: Task, { markersLost, files, nowMs, branch }: Facts): string[] {
  const hasNoMarker = (): boolean => !files.some((file) => file.role !== 'artifact' && isPresent(file));
  return [
    markersLost &&
      task.worker.vacancy !== 'to_do' &&
      hasNoMarker() &&
      'any markers that it had left are gone, cleaned away with the rest of ledger/; look at its work before you retry it',
    futureStartWarning(task, nowMs),
    branch?.problem,
  ].flatMap((warning) => warning || []);
}

export function futureStartWarning({ worker: { since } }: Task, nowMs: number): string | undefined {
  if (hasHappened(since, nowMs)) return undefined;
  return `its start, ${since}, is in the future, so it cannot stall before then; check --at and the clock`;
}

/** Another host's task, as that host last published it. Silence can turn it into a stall, never a crash. */
function asPublished(task: Task, nowMs: number, stallAfterMs: number): Classification {
  const { seen = NOTHING_SEEN, bulletin: { read_path, pr_url, heartbeat_at, warnings = [] } = {} } =
    task.worker;
  const activeMs = heartbeat_at === undefined ? undefined : Date.parse(heartbeat_at);
  const isLate = seen.stalled || nowMs > stallsAtMs(task, stallAfterMs, activeMs);
  const stalled = inPhase(task, seen).wait === 'goes_on' && isLate;
  return {
    seen: { ...seen, stalled },
    activeMs,
    readPath: read_path,
    prUrl: pr_url,
    stalePaths: [],
    warnings,
  };
}

/** A closed task keeps what was seen at its close. Its files only say where to read, and what came late. */
export function classifyClosed(task: Task, facts?: Facts, branch = facts?.branch): Classification {
  const problems = branch?.problem && awaitsMerge(task) ? [branch.problem] : [];
  const seen = { ...(task.worker.seen ?? NOTHING_SEEN), stalled: false };
  if (!facts || facts.elsewhere) return { seen, branch, stalePaths: [], warnings: problems };
  const found = readSignals(seenAs(task, undefined), facts);
  assert(task.closure, 'the task is closed');
  const knownUntilMs = Date.parse(seen.marker_at ?? task.closure.at);
  const late = [...found.signals].flatMap(([signal, file]) => {
    // An imported close comes with no observation, so nothing is known to be late.
    const isLate = task.worker.seen && file && Math.floor(file.mtimeMs) > knownUntilMs;
    // An artifact, or a file that waits for its verdict, may have been there without being counted.
    const isNew =
      task.worker.seen && signal !== 'artifacts' && !task.worker.verifies && !seen.signals.includes(signal);
    return file && (isLate || isNew)
      ? `${file.path} arrived after the task was closed and changes nothing`
      : [];
  });
  return {
    ...pointers(seen, found),
    seen,
    activeMs: lastActivityMs(task, facts, found.heartbeatMs),
    branch,
    stalePaths: found.stalePaths,
    warnings: [...problems, ...late],
  };
}

/** No file and no ended process: a shortcut for most open tasks, which every command classifies. */
function isUntouched(task: Task, { files, process }: Facts): boolean {
  return (
    !task.worker.seen &&
    !task.worker.question &&
    process !== 'gone' &&
    files.every(({ state }) => state === 'absent')
  );
}

export function stallsAtMs(task: Task, stallAfterMs: number, activeMs = 0): number {
  if (task.worker.vacancy === 'to_do' || task.worker.waiting) return Number.POSITIVE_INFINITY;
  return (
    task.worker.setupUntilMs ??
    task.worker.dueAtMs ??
    Math.max(Date.parse(task.worker.answeredAt ?? task.worker.since), activeMs) + stallAfterMs
  );
}

function markerTime(task: Task, { signals }: FileSignals, counted: readonly Signal[]): string | undefined {
  const file = newest(counted.map((signal) => signals.get(signal)));
  return [file && ledgerTime(file.mtimeMs), task.worker.seen?.marker_at].filter(Boolean).sort().at(-1);
}

function pointers(
  seen: Observation,
  { signals }: FileSignals,
): Pick<Classification, 'readPath' | 'prUrl' | 'summary'> {
  const result = signals.get('result');
  const failed = reportsFailure(seen) && !(seen.crash && seen.deliverable_ok);
  const order: readonly Signal[] = failed ? ['failure', ...READING_ORDER] : READING_ORDER;
  return {
    readPath: order.map((signal) => signals.get(signal)).find(Boolean)?.path,
    prUrl: pullRequestUrl(signals.get('pr')),
    summary: result && resultSummary(result),
  };
}

/** The attempt's latest sign of life: output, a heartbeat, a commit or a receipt. */
function lastActivityMs(task: Task, facts: Facts, heartbeatMs?: number): number | undefined {
  const work = facts.branch?.work;
  const committedAt = work?.committed_at ?? '';
  const isOfAttempt = committedAt > task.attempt.dispatchedAt || hasNewCommits(task, work);
  const signs = [
    facts.outputMs,
    isOfAttempt && Date.parse(committedAt),
    Date.parse(task.attempt.receiptAt ?? ''),
  ];
  // One that is dated in the future would put the stall off for ever. A heartbeat like that has a warning.
  const past = signs.flatMap((ms) => (ms && hasHappened(ms, facts.nowMs) ? ms : []));
  return Math.max(heartbeatMs ?? 0, ...past) || undefined;
}
