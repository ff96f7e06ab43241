import { MarkerOwners } from '../attempts/marker-owners.js';
import type { DecisionEnv } from '../decision-env.js';
import { findLeftovers, leftoverCandidates } from '../detection/leftovers.js';
import { messageOf, WatcherError } from '../errors.js';
import type { Draft, EventOf, HandOut, TaskEvent } from '../ledger/events.js';
import type { StoredEvent } from '../ledger/stored-events.js';
import { upcast } from '../ledger/stored-events.js';
import type { Table } from '../state/key-value-store.js';
import type { LedgerState } from '../state/state.js';
import { evolve } from '../tasks/evolve.js';
import { titleFields } from '../tasks/series.js';
import type { Task } from '../tasks/task.js';
import { type Entry, type EventEntry, type ForeignHistory, type PlainEntry, taskIdOf } from './history.js';

export interface ImportTarget {
  readonly state: LedgerState;
  /** The attempt number of every event in the ledger, by event id. */
  readonly attemptsByEventId: Table<number>;
  readonly env: DecisionEnv;
  /** Puts a path that is relative to the workspace in the ledger's form. */
  storedPath(path: string): string;
}

/** The events that some entries add to a ledger. History is taken as it happened: no close is refused. */
export class ImportPlan {
  readonly drafts: Draft<StoredEvent>[] = [];
  /** How many of the entries the ledger does not have yet. */
  newEntries = 0;
  readonly #tasks = new Map<string, Task>();
  readonly #lastLines = new Map<string | undefined, number>();
  readonly #attempts = new Map<string, number>();
  readonly #history: ForeignHistory;
  readonly #target: ImportTarget;

  constructor(history: ForeignHistory, entries: readonly Entry[], target: ImportTarget) {
    this.#history = history;
    this.#target = target;
    for (const entry of entries) {
      if (this.#attemptOf(entry.id) !== undefined) continue;
      if ('plain' in entry) this.#addPlain(entry);
      else this.#addEvent(entry);
      this.newEntries += 1;
      this.#lastLines.set(taskIdOf(entry), entry.line);
    }
  }

  assertOwnMarkers(source: string): void {
    const { state, env } = this.#target;
    const untouched = [...state.openTasks()].filter(({ id }) => !this.#tasks.has(id));
    const owners = new MarkerOwners(env.eventsDir, untouched);
    for (const task of this.#tasks.values()) {
      try {
        if (!task.closure) owners.claim(task);
      } catch (error) {
        const line = this.#lastLines.get(task.id);
        throw new WatcherError('bad_input', `${source} line ${line}: ${messageOf(error)}`);
      }
    }
  }

  /** Attempt numbers move up if this ledger has attempts of its own under the same task id. */
  #addEvent({ id, event, follows }: EventEntry): void {
    if (!('task_id' in event)) {
      this.drafts.push(event);
      this.#attempts.set(id, 0);
      return;
    }
    const next = Math.max(event.attempt, (this.#task(event.task_id)?.attempt.number ?? 0) + 1);
    const attempt = (follows && this.#attemptOf(follows)) || next;
    const moved = attempt === event.attempt ? event : { ...event, attempt };
    this.#add(moved, upcast(moved));
  }

  /** Only a line's last event takes the line's id, so an import that was cut short redoes a half-written line. */
  #addPlain({ id, plain, follows, isFirstOfTask }: PlainEntry): void {
    const { task_id, status, expected_result_paths: paths = [] } = plain;
    const before = this.#task(task_id);
    // Both ledgers may know of one dispatch, so the file's first line on a task joins the attempt that is here.
    const joins = before && isFirstOfTask && !(status === 'pending' && before.closure);
    const ownAttempt = joins ? before.attempt.number : follows && this.#attemptOf(follows);
    const attempt = ownAttempt || (before?.attempt.number ?? 0) + 1;
    const at = plain.dispatch_time ?? plain.closed_at ?? this.#target.env.now();
    const fields = {
      agent: plain.agent ?? plain.bot,
      team: plain.team,
      branch: plain.branch,
      ...titleFields(plain.title, before && ownAttempt ? before.attempt.dispatchedAt : at),
      series: plain.series,
      expect: paths.length > 0 ? [...new Set(paths.map(this.#target.storedPath))] : undefined,
    };
    const dispatch: Draft<EventOf<'dispatch' | 'amend'>> = {
      type: before?.attempt.number === attempt ? 'amend' : 'dispatch',
      at,
      task_id,
      attempt,
      ...fields,
    };

    if (status === undefined || status === 'pending') {
      const leftovers = ownAttempt
        ? undefined
        : this.#leftovers(evolve(before, dispatch), plain.dispatch_time);
      this.#addNew({ ...dispatch, leftovers, event_id: id });
      return;
    }
    if (!before || isUpdate(before, dispatch)) this.#addNew(dispatch);
    // An undated close takes the time of its dispatch, so that old failures do not look like today's.
    const closedAt = plain.closed_at ?? before?.attempt.dispatchedAt ?? at;
    const why = status === 'failure' && { kind: plain.kind, cause: plain.cause };
    this.#addNew({
      type: 'close',
      at: closedAt,
      task_id,
      attempt,
      status,
      ...why,
      note: plain.note,
      event_id: id,
    });
  }

  #leftovers(task: Task, launchedAt: string | undefined): EventOf<'dispatch'>['leftovers'] {
    // The work is long under way, so what an undated first attempt finds is likely its own.
    if (!this.#history.leavesOpen(task.id) || (launchedAt === undefined && task.attempt.number === 1))
      return undefined;
    const files = leftoverCandidates(task, this.#target.env.factsOf(task).files);
    return findLeftovers(files, { at: task.attempt.dispatchedAt, isLaunch: launchedAt !== undefined });
  }

  #addNew(draft: Draft<TaskEvent>): void {
    this.#add(draft, [draft]);
  }

  /** A line is kept in the version that it came in, and `facts` are what it means. */
  #add(draft: Draft<StoredEvent> & { attempt: number }, facts: readonly Draft[]): void {
    this.drafts.push(draft);
    for (const fact of facts)
      if ('task_id' in fact) this.#tasks.set(fact.task_id, evolve(this.#task(fact.task_id), fact));
    if (draft.event_id !== undefined) this.#attempts.set(draft.event_id, draft.attempt);
  }

  #task(id: string): Task | undefined {
    return this.#tasks.get(id) ?? this.#target.state.task(id);
  }

  #attemptOf(eventId: string): number | undefined {
    return this.#attempts.get(eventId) ?? this.#target.attemptsByEventId.get(eventId);
  }
}

function isUpdate(task: Task, dispatch: Draft<HandOut>): boolean {
  const said = ({ assignment: { agent, team, branch, title, series, expect } }: Task): string =>
    JSON.stringify([agent, team, branch, title, series, expect]);
  return said(evolve(task, dispatch)) !== said(task);
}
