import { classify, crashedEmptyHanded } from './classify.js';
import type { Draft, EventOf, Sighting } from './events.js';
import { isPresent } from './facts.js';
import { findLeftovers, modifiedAfter } from './leftovers.js';
import { type LedgerState, requireTask } from './state.js';
import { evolve, type Task } from './task.js';
import { assertOwnMarkers, filesOf } from './task-files.js';
import type { World } from './world.js';

type Dispatch = Draft<EventOf<'dispatch'>>;
type Reopen = Draft<EventOf<'reopen'>>;
type Decided = 'type' | 'at' | 'attempt' | 'leftovers' | 'previous_outcome';

/** `at` is the time of the launch, if the dispatcher gave it. */
export type RecordCommand = Omit<Dispatch, Decided> & { at?: string };
export type ReopenCommand = Omit<Reopen, Decided> & { at?: string };

export function decideRecord(state: LedgerState, command: RecordCommand, world: World): Dispatch[] {
  if (command.key !== undefined && state.taskWithKey(command.key)) return [];
  const before = state.task(command.task_id);
  const { task_id, at = world.now(), ...fields } = command;
  const event: Dispatch = { type: 'dispatch', at, task_id, attempt: (before?.attempt ?? 0) + 1, ...fields };
  if (!before || before.closure) return [startAttempt(state, event, command.at, world)];

  const outcome = outcomeBefore(before, command.at, world);
  if (isOver(outcome) || isOver(outcomeBefore(before, undefined, world))) {
    return [startAttempt(state, { ...event, previous_outcome: outcome }, command.at, world)];
  }
  return [updateAttempt(state, before, { ...event, attempt: before.attempt }, world)];
}

export function decideReopen(state: LedgerState, command: ReopenCommand, world: World): Reopen[] {
  const before = requireTask(state, command.task_id);
  const event: Reopen = {
    type: 'reopen',
    at: command.at ?? world.now(),
    task_id: before.id,
    attempt: before.attempt + 1,
    note: command.note,
    previous_outcome: before.closure ? undefined : outcomeBefore(before, command.at, world),
  };
  return [startAttempt(state, event, command.at, world)];
}

/** A result that nobody has judged is not over: recording the task again must not bury it. */
function isOver(seen: Sighting): boolean {
  return (
    seen.status_detected === 'done' ||
    seen.status_detected === 'failure' ||
    seen.stalled ||
    crashedEmptyHanded(seen)
  );
}

/** How the open attempt stood when the next worker was launched. Later files are that worker's. */
function outcomeBefore(task: Task, launchedAt: string | undefined, world: World): Sighting {
  const facts = world.factsOf(task);
  const files = facts.files.map((file) =>
    launchedAt !== undefined && isPresent(file) && modifiedAfter(file, launchedAt)
      ? { role: file.role, path: file.path, state: 'absent' as const }
      : file,
  );
  return classify(task, { ...facts, files }, world.stallAfterMs).seen;
}

function startAttempt<Event extends Dispatch | Reopen>(
  state: LedgerState,
  event: Event,
  launchedAt: string | undefined,
  world: World,
): Event {
  const task = evolve(state.task(event.task_id), event);
  assertOwnMarkers(task, state, world.eventsDir);
  return { ...event, leftovers: findLeftovers(task, world.factsOf(task).files, launchedAt) };
}

function updateAttempt(state: LedgerState, before: Task, event: Dispatch, world: World): Dispatch {
  const task = evolve(before, event);
  assertOwnMarkers(task, state, world.eventsDir);
  const known = new Set(filesOf(before, world.eventsDir).map(({ path }) => path));
  const newlyExpected = world.factsOf(task).files.filter(({ path }) => !known.has(path));
  return { ...event, leftovers: findLeftovers(task, newlyExpected, task.dispatchedAt) };
}
