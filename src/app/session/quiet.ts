import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { routinesDueMs } from '../../domain/attempts/routines.js';
import { CONFIG_FILE } from '../../domain/config/names.js';
import { classify, stallsAtMs } from '../../domain/detection/classify.js';
import { HALF_WRITTEN_MS } from '../../domain/detection/read-marker.js';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { horizonOf } from '../../domain/state/hold-horizon.js';
import { subjectsOfTask } from '../../domain/state/outcome-history.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { filesOf } from '../../domain/tasks/task-files.js';
import { CLOCK_SKEW_MS } from '../../domain/time.js';
import { stampOf, statsOf, wasSettledAt } from '../../system/files/stamps.js';
import { spellingsOf } from '../../system/files/task-file.js';
import { placesOfRefs } from '../../system/git/refs-stamp.js';
import { stateOfProcess } from '../../system/processes/process.js';
import { type CallIdentity, noteFile, type QuietNote } from '../../system/session/quiet-note.js';
import { writeCacheFile } from '../../system/workspace/cache-file.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import { tasksIn } from '../../views/agenda.js';
import { NO_MEMORY, newsFor } from '../../views/news.js';
import type { StatusReport } from '../../views/status-report.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { memoryPath, recall } from './memory.js';
import { ownersTurnEndsMs } from './owners.js';

// Lists what an answer of "no news" rests on. Whatever a session's news comes to depend on must be added here, and to
// the changes that test/hooks/quiet.test.ts makes.

const LONGEST_MS = 3_600_000;

/** A call of the hook that had no news. */
export interface QuietCall {
  readonly identity: CallIdentity;
  /** Before anything was read for it. */
  readonly startedMs: number;
  readonly session: string;
  readonly inTurn: boolean;
  readonly report: StatusReport;
  /** As `livingProcesses` gave them before the report was made, so that one that ended in between is among them. */
  readonly living: readonly RecordedProcess[];
}

interface Grounds {
  /** Files and folders that must stay as they are, or absent. */
  readonly paths?: readonly string[];
  readonly signsOfLife?: readonly string[];
  /** When time alone may bring news. */
  readonly deadlines?: readonly number[];
  /** Something could change that a note cannot tell. */
  readonly inDoubt?: boolean;
}

export function livingProcesses(state: LedgerState): RecordedProcess[] {
  return [...state.openTasks()]
    .flatMap(({ worker: { supervisor, process, question }, attempt: { earlierWorker: earlier } }) => [
      supervisor,
      process,
      earlier?.supervisor,
      earlier?.process,
      question?.asker,
    ])
    .filter((each): each is RecordedProcess => each !== undefined && stateOfProcess(each) === 'alive');
}

/** Lets the same call be answered without loading the product, unless there is any doubt. */
export function noteQuiet(context: Context, state: LedgerState, call: QuietCall): void {
  const { identity, startedMs, session, inTurn, report, living } = call;
  const grounds: Grounds[] = [
    ofWorkspace(context, call),
    ofRepositories(context, state, call),
    ofBreakers(context, state, call),
    { deadlines: routinesDueMs(context.workspace.config.routines, state, startedMs) },
    ...ofOwners(context, state, call),
    ...report.tasks.map((status) => ofTask(context, state.openTask(status.task_id), status, startedMs)),
  ];
  if (grounds.some(({ inDoubt }) => inDoubt)) return;
  const paths = new Set(grounds.flatMap(({ paths = [] }) => paths));
  const signs = grounds.flatMap(({ signsOfLife = [] }) => signsOfLife);
  const deadlines = grounds.flatMap(({ deadlines = [] }) => deadlines).filter((ms) => ms >= startedMs);
  const note: QuietNote = {
    call: identity.whole,
    session,
    inTurn,
    fromMs: startedMs,
    untilMs: deadlines.reduce((a, b) => Math.min(a, b), startedMs + LONGEST_MS),
    stamps: [...paths].map((path) => [path, stampOf(path)]),
    signsOfLife: signs.map((path) => [path, statsOf(path)?.mtimeMs ?? 0]),
    living,
  };
  // What has changed since the call began may have been read before its change, and stamped after it.
  if ([...paths].every((path) => wasSettledAt(path, startedMs)))
    writeCacheFile(context.workspace, noteFile(identity), note);
}

function ofWorkspace({ workspace, store, outbox }: Context, { session }: QuietCall): Grounds {
  const { root, ledgerPath, eventsDir, localDir, outboxDir, copyDir } = workspace;
  const folders = [eventsDir, localDir, outboxDir, ...(copyDir ? [copyDir] : [])];
  return {
    paths: [join(root, CONFIG_FILE), ledgerPath, ...folders, memoryPath(workspace, session)],
    // Each call tries again to deliver what is left in the outbox.
    inDoubt: store.shared !== undefined || outbox.warnings.length > 0,
  };
}

function ofTask(context: Context, task: Task | undefined, status: TaskStatus, startedMs: number): Grounds {
  // A subagent's result comes inside a prompt.
  const awaitsSubagent = status.session !== null && status.group !== 'failed_or_crashed';
  // The ledger has no process by which the note could tell that this worker has ended.
  const hasUnnamedWorker = task?.worker.supervisor && !task.worker.process && status.group === 'pending';
  if (!task || awaitsSubagent || hasUnnamedWorker || hasPassingWarning(context, task, status))
    return { inDoubt: true };
  const { workspace, env, paths } = context;
  const files = filesOf(task, env.eventsDir)
    .flatMap(({ role, path }) =>
      spellingsOf(paths.absolute(path)).map((spelled) => ({ role, path: spelled })),
    )
    // That folder's stamp stands for all the markers that are not there.
    .filter(
      ({ path }) => dirname(path) !== workspace.eventsDir || lstatSync(path, { throwIfNoEntry: false }),
    );
  const heartbeats = files.flatMap(({ role, path }) => (role === 'heartbeat' ? path : []));
  const deliveries = files.flatMap(({ role, path }) => (role === 'heartbeat' ? [] : path));
  const signs = [...heartbeats, ...(task.attempt.logPath ? [logPathsOf(workspace, task.id).worker] : [])];
  const countsFromMs = (path: string): number => (statsOf(path)?.mtimeMs ?? Infinity) - CLOCK_SKEW_MS;
  const mayGrow = (path: string): boolean => !status.stalled && countsFromMs(path) < startedMs;
  const mayChangeUnseen = (path: string): boolean => {
    const stats = statsOf(path);
    return stats !== undefined && (stats.isDirectory() || stats.mtimeMs > startedMs - HALF_WRITTEN_MS);
  };
  const activeMs = Date.parse(status.last_activity_at ?? task.worker.since);
  return {
    paths: [
      ...deliveries,
      ...signs.filter((path) => !mayGrow(path)),
      ...[task.worker.question?.transcript ?? []].flat(),
    ],
    signsOfLife: signs.filter(mayGrow),
    deadlines: [stallsAtMs(task, env.stallAfterMs, activeMs), ...signs.map(countsFromMs)],
    inDoubt: deliveries.some(mayChangeUnseen),
  };
}

/** Most warnings say what a file is like, and its stamp stands for that. One that it could not be read may pass. */
function hasPassingWarning({ env }: Context, task: Task, { warnings }: TaskStatus): boolean {
  if (warnings.length === 0) return false;
  const facts = env.factsOf(task);
  const hasFailed = [facts.branch, ...facts.files].some((fact) => fact && 'problem' in fact && fact.problem);
  return hasFailed || classify(task, facts, env.stallAfterMs).warnings.join() !== warnings.join();
}

function ofRepositories({ branches }: Context, state: LedgerState, { report }: QuietCall): Grounds {
  const withBranch = [...state.openTasks(), ...state.awaitingMerge()].filter(
    ({ assignment }) => assignment.branch,
  );
  const repos = new Set(withBranch.flatMap((task) => branches.folderOf(task) ?? []));
  return {
    paths: [...repos].flatMap(placesOfRefs),
    // Git may answer next time.
    inDoubt: report.unmerged.some(({ warnings }) => warnings.length > 0),
  };
}

function ofBreakers({ env }: Context, state: LedgerState, { report, startedMs }: QuietCall): Grounds {
  const subjects = [
    ...state.mayBeHeld(horizonOf(env.policy, startedMs)),
    ...[...state.openTasks()].flatMap(subjectsOfTask),
  ];
  const endings = subjects.flatMap((subject) => state.outcomesOf(subject).endings);
  return {
    deadlines: report.holds.map(({ retry_at }) => Date.parse(retry_at)),
    // The hold for an empty source goes by the files of that source, and an ending counts only once it has happened.
    inDoubt: endings.some(({ empty, at }) => empty !== undefined || Date.parse(at) > startedMs),
  };
}

/** Of the news that is left to other sessions for now. */
function ofOwners(context: Context, state: LedgerState, { session, report }: QuietCall): Grounds[] {
  const memory = recall(context.workspace, session) ?? NO_MEMORY;
  return newsFor(session, 'prompt', memory, tasksIn(report)).map((status) => ({
    paths: status.owner === null ? [] : [memoryPath(context.workspace, status.owner)],
    deadlines: [ownersTurnEndsMs(context, state, status)],
  }));
}
