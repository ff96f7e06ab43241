import type {
  CloseStatus,
  Draft,
  EventOf,
  FailureKind,
  Leftover,
  RecordedProcess,
  Sighting,
  TaskEvent,
} from './events.js';

/** What the dispatcher said of a task. It carries over from one attempt to the next. */
export interface Assignment {
  readonly agent?: string;
  readonly team?: string;
  readonly branch?: string;
  readonly title?: string;
  readonly series?: string;
  readonly parent?: string;
  readonly expect: readonly string[];
  readonly deadlineMs?: number;
  readonly dir?: string;
  readonly worktree?: string;
}

export interface Closure {
  readonly status: CloseStatus;
  readonly at: string;
  readonly kind?: FailureKind;
  readonly note?: string;
}

/** A task in its current attempt. */
export interface Task {
  readonly id: string;
  readonly assignment: Assignment;
  readonly attempt: number;
  readonly dispatchedAt: string;
  readonly dueAtMs?: number;
  readonly process?: RecordedProcess;
  readonly supervisor?: RecordedProcess;
  readonly logPath?: string;
  readonly session?: string;
  readonly leftovers: readonly Leftover[];
  /** The last sighting in the ledger; once closed, the one made at the close. */
  readonly seen?: Sighting;
  readonly closure?: Closure;
}

/**
 * The fold. It accepts any event in any state, because a damaged line may have taken the one before it:
 * a higher attempt number always starts that attempt, and a lower one is history.
 */
export function evolve(before: Task | undefined, event: Draft<TaskEvent>): Task {
  if (before && event.attempt < before.attempt) return before;
  const task = before?.attempt === event.attempt ? before : startAttempt(before, event);
  switch (event.type) {
    case 'dispatch':
      return assign(task, event);
    case 'reopen':
      return { ...task, leftovers: event.leftovers ?? [] };
    case 'launch':
      return { ...task, process: event.process, logPath: event.log };
    case 'observe':
      return task.closure ? task : { ...task, seen: event.seen };
    case 'close': {
      const { status, at, kind, note = task.closure?.note, seen = task.seen } = event;
      return { ...task, seen, closure: { status, at, kind, note } };
    }
  }
}

function startAttempt(before: Task | undefined, event: Draft<TaskEvent>): Task {
  const assignment = before?.assignment ?? { expect: [] };
  return {
    id: event.task_id,
    assignment,
    attempt: event.attempt,
    dispatchedAt: event.at,
    dueAtMs: dueAt(event.at, assignment.deadlineMs),
    leftovers: [],
  };
}

function assign(task: Task, event: Draft<EventOf<'dispatch'>>): Task {
  const old = task.assignment;
  const expect = event.expect ?? old.expect;
  const sameFiles = expect.length === old.expect.length && expect.every((path) => old.expect.includes(path));
  return {
    ...task,
    assignment: {
      agent: event.agent ?? old.agent,
      team: event.team ?? old.team,
      branch: event.branch ?? old.branch,
      title: event.title ?? old.title,
      series: event.series ?? old.series,
      parent: event.parent ?? old.parent,
      expect,
      deadlineMs: event.deadline_ms ?? old.deadlineMs,
      dir: event.dir ?? old.dir,
      worktree: event.worktree ?? old.worktree,
    },
    dueAtMs: dueAt(event.at, event.deadline_ms) ?? task.dueAtMs,
    process: event.process ?? task.process,
    supervisor: event.supervisor ?? task.supervisor,
    session: event.session ?? task.session,
    leftovers: event.leftovers ? [...task.leftovers, ...event.leftovers] : task.leftovers,
    seen: sameFiles || task.closure || !task.seen ? task.seen : withoutArtifacts(task.seen),
  };
}

/** Having seen other artifacts says nothing about the ones now expected. */
function withoutArtifacts(seen: Sighting): Sighting {
  return { ...seen, signals: seen.signals.filter((signal) => signal !== 'artifacts') };
}

function dueAt(from: string, deadlineMs: number | undefined): number | undefined {
  return deadlineMs === undefined ? undefined : Date.parse(from) + deadlineMs;
}
