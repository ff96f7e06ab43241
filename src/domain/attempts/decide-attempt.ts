import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { leftByEarlierWorker, outlivingWorker } from '../detection/earlier-worker.js';
import { isPresent } from '../detection/facts.js';
import { findLeftovers, leftoverCandidates, modifiedAfter } from '../detection/leftovers.js';
import { WatcherError } from '../errors.js';
import { defaultHost, otherHostOf } from '../hosts/hosts.js';
import type { Draft, EarlierWorker, EventOf, HandOut, Observation } from '../ledger/events.js';
import { type LedgerState, requireTask } from '../state/state.js';
import { evolve, seenAs } from '../tasks/evolve.js';
import { inPhase } from '../tasks/phase.js';
import { awaitsMending } from '../tasks/review.js';
import { ofAttempt, type Task } from '../tasks/task.js';
import { filesOf } from '../tasks/task-files.js';
import { isBranchTask, type Tips } from '../tasks/work.js';
import { assertOwnMarkers } from './marker-owners.js';
import { seriesOfTitle } from './series-of-title.js';

type Dispatch = Draft<EventOf<'dispatch'>>;
type Reopen = Draft<EventOf<'reopen'>>;
type Amend = Draft<EventOf<'amend'>>;

/** `at` is the time of the launch, if the dispatcher gave it. */
export type RecordCommand = Omit<Amend, 'type' | 'at' | 'attempt' | 'leftovers' | 'admission'> & {
  at?: string;
  /** The host that made the command, if another may be deciding it. */
  made_on?: string;
  /** The branch that the work folder has checked out, for a base that came without a branch. */
  branch_here?: string;
  /** The owner wants it run even beside a living worker. */
  despite_worker?: boolean;
  /** `retry` made it. */
  retry?: { note?: string };
};
export type ReopenCommand = { task_id: string; note?: string; at?: string };

export function decideRecord(state: LedgerState, command: RecordCommand, env: DecisionEnv): Draft<HandOut>[] {
  if (ownerOfKey(state, command)) return [];
  const before = state.task(command.task_id);
  const event = nextDispatch(state, command, env);
  if (!before || before.closure) return [startAttempt(state, event, command.at, env)];

  // Recording again does not move the task to this host, unless it is only now getting a worker here.
  const update =
    command.process || before.worker.vacancy === 'to_do' ? event : { ...event, host: command.host };
  if (awaitsMending(before)) return [sendBack(state, before, update, command.at, env)];

  const { seen, hasEnded } = howAttemptEnded(before, command.at, env);
  if (hasEnded) return [startAttempt(state, { ...event, previous_outcome: seen }, command.at, env)];
  return [updateAttempt(state, before, update, env, command.at)];
}

/** As `record`, but the worker has not started, so nothing that is there now can be its work. */
export function decideRun(state: LedgerState, command: RecordCommand, env: DecisionEnv): Draft[] {
  if (ownerOfKey(state, command)) return [];
  const before = state.task(command.task_id);
  const handOut = handOutToRun(state, command, env);
  if (!before || !command.retry) return [handOut];
  return [{ type: 'retry', ...ofAttempt(before, handOut.at), note: command.retry.note }, handOut];
}

function handOutToRun(state: LedgerState, command: RecordCommand, env: DecisionEnv): Draft<HandOut> {
  const before = state.task(command.task_id);
  if (before && !before.closure) {
    const event = nextDispatch(state, command, env);
    const facts = env.factsOf(before);
    const { seen } = classify(before, facts, env.stallAfterMs);
    const { run } = inPhase(before, seen);
    const host = otherHostOf(before, env.host);
    // Of another host's process we know only what its files have led that host to publish.
    const seemsAlive = host === undefined ? facts.process === 'alive' : run === 'same';
    const isBeingRun = before.worker.supervisor && seemsAlive && run !== 'next';
    if (isBeingRun && !command.despite_worker) {
      throw new WatcherError(
        'already_running',
        `"${before.id}" is still being run (process ${(before.worker.process ?? before.worker.supervisor)?.pid}${host ? ` on ${host}` : ''}): wait for it, cancel it${host ? ' there' : ''}, or use another id`,
      );
    }
    // A second mending starts a new attempt. An attempt is one strike at most, so no breaker would stop a loop within it.
    const hasHadItsChance = command.retry && before.review?.isOfMending;
    if (awaitsMending(before) && !hasHadItsChance) return sendBack(state, before, event, undefined, env);
    if (run === 'same' && !isBeingRun && !hasHadItsChance) return updateAttempt(state, before, event, env);
    return { ...freshRun(state, command, env), previous_outcome: seen };
  }
  return freshRun(state, command, env);
}

/** The next attempt, for a worker that is about to start. */
export function freshRun(state: LedgerState, command: RecordCommand, env: DecisionEnv): Dispatch {
  const before = state.task(command.task_id);
  const event = nextDispatch(state, command, env);
  const task = evolve(before, event);
  assertOwnMarkers(task, state, env.eventsDir);
  const leftovers = findLeftovers(env.factsOf(task).files, { at: env.now(), isLaunch: false });
  return {
    ...event,
    leftovers,
    earlier_worker: earlierWorkerOf(before, env),
    ...startingTips(task, env.tipsOf(task)),
  };
}

export function decideReopen(state: LedgerState, command: ReopenCommand, env: DecisionEnv): Reopen[] {
  const before = requireTask(state, command.task_id);
  const event: Reopen = {
    type: 'reopen',
    at: command.at ?? env.now(),
    task_id: before.id,
    attempt: before.attempt.number + 1,
    note: command.note,
    awaits_worker: command.at === undefined,
    previous_outcome: before.closure ? undefined : howAttemptEnded(before, command.at, env).seen,
  };
  return [startAttempt(state, event, command.at, env)];
}

/** Whether a record that comes late would start an attempt after one that began later than it. */
export function isOvertaken({ at, attempt }: Draft<HandOut>, task: Task | undefined): boolean {
  return task !== undefined && attempt > task.attempt.number && at < task.attempt.dispatchedAt;
}

/** The task that a command's key belongs to already. */
export function ownerOfKey(state: LedgerState, { key }: RecordCommand): Task | undefined {
  return key === undefined ? undefined : state.taskWithKey(key);
}

function nextDispatch(state: LedgerState, command: RecordCommand, env: DecisionEnv): Dispatch {
  const before = state.task(command.task_id);
  const {
    task_id,
    at = env.now(),
    made_on,
    branch_here: _,
    despite_worker: __,
    retry: ___,
    host = made_on ?? defaultHost(before, env.host),
    ...fields
  } = command;
  const attempt = (before?.attempt.number ?? 0) + 1;
  const { title } = fields;
  const place = placeInGit(before, command);
  const repo = place.repo ?? before?.assignment.repo;
  return {
    type: 'dispatch',
    at,
    task_id,
    attempt,
    ...fields,
    ...place,
    title_key: title && seriesOfTitle(state, { title, at, repo }, env.host),
    host,
  };
}

/**
 * Classifies an attempt that is about to be replaced. If it was over at the next launch, later files are the next
 * worker's. Otherwise all files count, because that worker may have overwritten the one that ended it.
 */
function howAttemptEnded(
  task: Task,
  nextLaunchAt: string | undefined,
  env: DecisionEnv,
): { seen: Observation; hasEnded: boolean } {
  const facts = env.factsOf(task);
  const isOver = (seen: Observation): boolean => inPhase(task, seen).record === 'next';
  const now = classify(task, facts, env.stallAfterMs).seen;
  if (nextLaunchAt === undefined) return { seen: now, hasEnded: isOver(now) };

  const files = facts.files.map((file) =>
    isPresent(file) && modifiedAfter(file, nextLaunchAt)
      ? { role: file.role, path: file.path, state: 'absent' as const }
      : file,
  );
  const seen = (task.worker.seen?.marker_at ?? '') > nextLaunchAt ? undefined : task.worker.seen;
  const then = classify(seenAs(task, seen), { ...facts, files }, env.stallAfterMs).seen;
  if (!isOver(then)) return { seen: now, hasEnded: isOver(now) };
  // A process that is gone has not crashed if it wrote the delivery that the next worker has since replaced.
  const mayHaveDelivered =
    then.crash && !then.deliverable_ok && now.deliverable_ok && !then.signals.includes('crash');
  return { seen: mayHaveDelivered ? { ...then, crash: seen?.crash ?? false } : then, hasEnded: true };
}

function startAttempt<Event extends Dispatch | Reopen>(
  state: LedgerState,
  event: Event,
  launchedAt: string | undefined,
  env: DecisionEnv,
): Event {
  const previous = state.task(event.task_id);
  const task = evolve(previous, event);
  assertOwnMarkers(task, state, env.eventsDir);
  const files = leftoverCandidates(task, env.factsOf(task).files);
  return {
    ...event,
    leftovers: findLeftovers(files, { at: event.at, isLaunch: launchedAt !== undefined, previous }),
    earlier_worker: earlierWorkerOf(previous, env),
    // A worker that is already running may have committed, and then only the commits' dates can tell.
    ...startingTips(task, launchedAt === undefined ? env.tipsOf(task) : undefined),
  };
}

function earlierWorkerOf(previous: Task | undefined, env: DecisionEnv): EarlierWorker | undefined {
  if (!previous?.worker.process && !previous?.attempt.earlierWorker) return undefined;
  const facts = env.factsOf(previous);
  return outlivingWorker(previous, facts, classify(previous, facts, env.stallAfterMs).seen);
}

/** Gives a rejected report back to be mended in the same attempt. Its markers become leftovers. */
function sendBack(
  state: LedgerState,
  before: Task,
  next: Dispatch,
  launchedAt: string | undefined,
  env: DecisionEnv,
): Draft<EventOf<'send_back'>> {
  const event = updateAttempt(state, before, next, env);
  const markers = env.factsOf(evolve(before, event)).files.filter(({ role }) => role !== 'artifact');
  const rejected = findLeftovers(markers, { at: event.at, isLaunch: launchedAt !== undefined });
  return {
    ...event,
    type: 'send_back',
    leftovers: rejected ? [...(event.leftovers ?? []), ...rejected] : event.leftovers,
  };
}

function updateAttempt(
  state: LedgerState,
  before: Task,
  next: Dispatch,
  env: DecisionEnv,
  launchedAt?: string,
): Amend {
  const event: Amend = { ...next, type: 'amend', attempt: before.attempt.number };
  const task = evolve(before, event);
  assertOwnMarkers(task, state, env.eventsDir);
  const known = new Set(filesOf(before, env.eventsDir).map(({ path }) => path));
  const newlyExpected = leftoverCandidates(task, env.factsOf(task).files).filter(
    ({ path }) => !known.has(path),
  );
  const start = { at: event.at, isLaunch: launchedAt !== undefined };
  const leftovers = [
    ...(findLeftovers(newlyExpected, { at: task.attempt.dispatchedAt, isLaunch: true }) ?? []),
    ...(before.worker.vacancy === 'reopened' ? leftByEarlierWorker(before, env.factsOf(before), start) : []),
  ];
  return { ...event, leftovers: leftovers.length > 0 ? leftovers : undefined };
}

type Asked = Pick<Dispatch, 'task_id' | 'branch' | 'base' | 'repo' | 'dir'> & { branch_here?: string };

/** A task that has a branch or a folder stays in its repository, wherever it is dispatched from again. */
function placeInGit(before: Task | undefined, asked: Asked): Pick<Dispatch, 'branch' | 'repo'> {
  const known = before?.assignment;
  const branch = asked.branch ?? known?.branch ?? asked.branch_here;
  if (asked.base !== undefined && (branch === undefined || branch === asked.base))
    throw new WatcherError(
      'bad_input',
      `"${asked.task_id}" needs a branch other than its base ${asked.base}; give --branch, or run it with --worktree`,
    );
  const isPlaced = known?.repo !== undefined && (known.branch ?? known.dir) !== undefined;
  const stays = isPlaced && asked.dir === undefined && branch === known.branch;
  return {
    // A dispatch stores only what it was told, or what is new.
    branch: branch === known?.branch ? asked.branch : branch,
    repo: stays ? known.repo : asked.repo,
  };
}

/** Where the branch and its base stand before a worker starts, so that older commits cannot pass for its work. */
function startingTips(task: Task, tips: Tips | undefined): Pick<Dispatch, 'branch_tip' | 'base_tips'> {
  if (!tips) return { branch_tip: undefined };
  // Work counts over all attempts, until it has been merged and the task is closed on that.
  const isFirst = task.assignment.baseTips === undefined && task.work === undefined;
  const startsAfresh = (isFirst || task.work?.merged) && tips.bases.length > 0;
  return {
    branch_tip: tips.branch ?? (isBranchTask(task) ? tips.bases[0] : undefined),
    base_tips: startsAfresh ? tips.bases : undefined,
  };
}
