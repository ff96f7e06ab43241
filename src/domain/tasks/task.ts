import { isSameHost } from '../hosts/host-name.js';
import type {
  CloseStatus,
  Draft,
  EmptyScope,
  EventOf,
  FailureKind,
  HostReport,
  Leftover,
  Observation,
  RecordedProcess,
  TaskEvent,
} from '../ledger/events.js';
import { segmentOf } from '../ledger/segment.js';
import { seriesFrom, storedTitleKey } from './series.js';

/** What the dispatcher said of a task. It carries over from one attempt to the next. */
export interface Assignment {
  readonly agent?: string;
  readonly team?: string;
  readonly branch?: string;
  readonly title?: string;
  readonly titleKey?: string;
  readonly series?: string;
  readonly parent?: string;
  /** As it was when the parent was named. */
  readonly parentSeries?: string;
  readonly diagnosis?: EventOf<'dispatch'>['diagnosis'];
  readonly expect: readonly string[];
  readonly deadlineMs?: number;
  /** With none, it is on whichever machine has its files. */
  readonly host?: string;
  readonly dir?: string;
  readonly worktree?: string;
  /** With no host, it may run nowhere. */
  readonly check?: { readonly command: string; readonly host?: string; readonly seal?: string };
}

export interface Closure {
  readonly status: CloseStatus;
  readonly at: string;
  readonly kind?: FailureKind;
  readonly note?: string;
  readonly verified: boolean;
  readonly source?: EmptyScope;
  readonly diagnosis?: string;
}

export interface Receipt {
  readonly command: string;
  readonly exitCode: number;
  readonly okExits: readonly number[];
}

export interface StoredVerdict extends Pick<EventOf<'verdict'>, 'verdict' | 'reasons'> {
  readonly markerAt?: string;
  /** Whose report it was. Another may be given the mending. */
  readonly agent?: string;
  /** The worker has had the task back since. */
  readonly sentBack: boolean;
}

/** A task in its current attempt. */
export interface Task {
  readonly id: string;
  readonly assignment: Assignment;
  /** The series that its attempts count for, whether given or worked out. */
  readonly series: string;
  readonly attempt: number;
  /** A to-do that the ledger wrote for itself, and that no worker has been given yet. */
  readonly unstarted?: boolean;
  readonly dispatchedAt: string;
  /** The `seq` at which the attempt began. */
  readonly startSeq: number;
  /** The segments of the ledger in which it has events, of any attempt. */
  readonly segments: readonly number[];
  /** When a worker was last given the task: at the dispatch, or to mend its report. */
  readonly workingSince: string;
  readonly dueAtMs?: number;
  readonly branchTip?: string;
  /** The last one of each command, in order. */
  readonly receipts: readonly Receipt[];
  readonly verdict?: StoredVerdict;
  readonly process?: RecordedProcess;
  readonly supervisor?: RecordedProcess;
  readonly logPath?: string;
  readonly session?: string;
  readonly leftovers: readonly Leftover[];
  /** The last observation in the ledger; once closed, the one made at the close. */
  readonly seen?: Observation;
  readonly bulletin?: HostReport;
  /** When the ledger first had its worker's ending: as a crash, a verdict or a close. */
  readonly settledAt?: string;
  readonly closure?: Closure;
  /** Of an earlier attempt: the next one began although nobody had accepted its result. */
  readonly setAside?: boolean;
}

/**
 * The fold. It accepts any event in any state, because a damaged line may have taken the one before it:
 * a higher attempt number always starts that attempt, and a lower one is history. `parent` is the task that
 * a dispatch names as such.
 */
export function evolve(before: Task | undefined, event: Draft<TaskEvent>, parent?: Task): Task {
  if (before && event.attempt < before.attempt) return before;
  const task = before?.attempt === event.attempt ? before : startAttempt(before, event);
  switch (event.type) {
    case 'dispatch':
      return assign(event.sent_back || task.unstarted ? handOver(task, event.at) : task, event, parent);
    case 'reopen':
      return { ...task, leftovers: event.leftovers ?? [] };
    case 'launch':
      return { ...task, process: event.process, logPath: event.log };
    case 'observe': {
      const settledAt = task.settledAt ?? (event.seen.crash ? event.at : undefined);
      return task.closure ? task : { ...task, seen: event.seen, bulletin: event.bulletin, settledAt };
    }
    case 'receipt': {
      const { command, exit_code: exitCode, ok_exit: okExits = [] } = event;
      const others = task.receipts.filter((earlier) => earlier.command !== command);
      return { ...task, receipts: [...others, { command, exitCode, okExits }] };
    }
    case 'verdict':
      return {
        ...task,
        settledAt: settledAt(task, event.at),
        verdict: {
          verdict: event.verdict,
          reasons: event.reasons,
          markerAt: event.marker_at,
          agent: task.assignment.agent,
          sentBack: false,
        },
      };
    case 'close': {
      const { status, at, kind, source, diagnosis, note = task.closure?.note, seen = task.seen } = event;
      const verified = event.verified ?? task.closure?.verified ?? false;
      const closure = { status, at, kind, note, verified, source, diagnosis };
      return { ...task, seen, settledAt: settledAt(task, at), closure };
    }
  }
}

/** A report that was sent back has a new worker, whose ending is a new one. */
function settledAt(task: Task, at: string): string {
  return task.verdict?.sentBack && !task.closure ? at : (task.settledAt ?? at);
}

function startAttempt(before: Task | undefined, event: Draft<TaskEvent>): Task {
  const assignment = before?.assignment ?? { expect: [] };
  return {
    id: event.task_id,
    assignment,
    series: before?.series ?? event.task_id,
    attempt: event.attempt,
    dispatchedAt: event.at,
    dueAtMs: dueAt(event.at, assignment.deadlineMs),
    startSeq: 'seq' in event ? Number(event.seq) : Number.POSITIVE_INFINITY,
    segments: before?.segments ?? ('seq' in event ? [segmentOf(Number(event.seq))] : []),
    workingSince: event.at,
    branchTip: 'branch_tip' in event ? event.branch_tip : undefined,
    leftovers: [],
    receipts: [],
    // With every field in place from the start, the copies that `evolve` makes are ten times as fast.
    unstarted: undefined,
    verdict: undefined,
    process: undefined,
    supervisor: undefined,
    logPath: undefined,
    session: undefined,
    seen: undefined,
    settledAt: undefined,
    closure: undefined,
  };
}

/** The attempt goes on with its artifacts and receipts, but with a new worker and a new clock. */
function handOver(task: Task, at: string): Task {
  return {
    ...task,
    workingSince: at,
    dueAtMs: dueAt(at, task.assignment.deadlineMs),
    process: undefined,
    supervisor: undefined,
    seen: undefined,
    bulletin: undefined,
    verdict: task.verdict && { ...task.verdict, sentBack: true },
  };
}

function assign(task: Task, event: Draft<EventOf<'dispatch'>>, parent: Task | undefined): Task {
  const old = task.assignment;
  const expect = event.expect ?? old.expect;
  const sameFiles = expect.length === old.expect.length && expect.every((path) => old.expect.includes(path));
  // A process id or a worktree means nothing on another machine.
  const staying = old.host === undefined || isSameHost(old.host, event.host ?? old.host) ? task : undefined;
  const assignment: Assignment = {
    agent: event.agent ?? old.agent,
    team: event.team ?? old.team,
    branch: event.branch ?? old.branch,
    title: event.title ?? old.title,
    titleKey: storedTitleKey(event) ?? old.titleKey,
    series: event.series ?? old.series,
    parent: event.parent ?? old.parent,
    parentSeries: event.parent === undefined ? old.parentSeries : parent?.series,
    diagnosis: event.diagnosis ?? old.diagnosis,
    expect,
    deadlineMs: event.deadline_ms ?? old.deadlineMs,
    host: event.host ?? old.host,
    dir: event.dir ?? old.dir,
    worktree: event.worktree ?? staying?.assignment.worktree,
    check:
      event.check === undefined
        ? old.check
        : { command: event.check, host: event.check_host, seal: event.check_seal },
  };
  // A new title must not carry a verdict off to another series.
  const hasClue = (event.series ?? event.parent ?? (task.verdict ? undefined : event.title)) !== undefined;
  return {
    ...task,
    assignment,
    series: hasClue ? (seriesFrom(assignment) ?? task.id) : task.series,
    unstarted: event.diagnosis && true,
    dueAtMs: dueAt(event.at, event.deadline_ms) ?? task.dueAtMs,
    process: event.process ?? staying?.process,
    supervisor: event.supervisor ?? staying?.supervisor,
    session: event.session ?? task.session,
    leftovers: event.leftovers ? [...task.leftovers, ...event.leftovers] : task.leftovers,
    seen: sameFiles || task.closure || !task.seen ? task.seen : withoutArtifacts(task.seen),
  };
}

/** Having seen other artifacts says nothing about the ones now expected. */
function withoutArtifacts(seen: Observation): Observation {
  return { ...seen, signals: seen.signals.filter((signal) => signal !== 'artifacts') };
}

function dueAt(from: string, deadlineMs: number | undefined): number | undefined {
  return deadlineMs === undefined ? undefined : Date.parse(from) + deadlineMs;
}
