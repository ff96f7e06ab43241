import { segmentOf } from '../../domain/ledger/events.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { upcast } from '../../domain/ledger/stored-events.js';
import { currentResult } from '../../domain/state/advance.js';
import type { AttemptResult, LedgerState } from '../../domain/state/state.js';
import { seenAs } from '../../domain/tasks/evolve.js';
import type { Task } from '../../domain/tasks/task.js';
import { pagesOf } from '../../store/store.js';
import type { Context } from '../context.js';

/** Reads those segments, which are in ascending order, a page at a time. */
export async function* eventsIn(
  context: Context,
  segments: readonly number[],
): AsyncGenerator<StoredEvent[]> {
  const runStarts = segments.filter((segment, index) => segments[index - 1] !== segment - 1);
  const wanted = new Set(segments);
  for (const { segment: first, cursor } of await context.ledger.cursorsAt(() => runStarts)) {
    let last = first;
    while (wanted.has(last + 1)) last += 1;
    for await (const { events } of pagesOf(cursor)) {
      yield events.filter(({ seq }) => segmentOf(seq) >= first && segmentOf(seq) <= last);
      if (events.some(({ seq }) => segmentOf(seq) > last)) break;
    }
  }
}

/**
 * The attempts that an event of the period has begun, added to or ended, as they stand now, however long ago they
 * began. One whose events are far apart comes more than once.
 */
export async function* attemptsSince(context: Context, since: string): AsyncGenerator<AttemptResult> {
  const segments = await context.view((state) => state.segmentsSince(since));
  const tell = (share: number): void => context.options.onProgress?.({ step: 'summing up', share });
  for await (const events of eventsIn(context, segments)) {
    const ofPeriod = events.filter(({ at }) => at >= since);
    yield* await context.ledger.view((state) => attemptsOf(context, state, ofPeriod));
    const [first] = events;
    if (first) tell(segments.indexOf(segmentOf(first.seq)) / segments.length);
    await new Promise(setImmediate);
  }
  tell(1);
}

/** The task as it was in the attempt that began at each `seq`. */
export async function tasksStartedAt(context: Context, seqs: readonly number[]): Promise<Map<number, Task>> {
  const wanted = new Set(seqs);
  const found = new Map<number, Task>();
  for await (const events of eventsIn(
    context,
    [...new Set(seqs.map(segmentOf))].sort((a, b) => a - b),
  )) {
    const starts = events.filter(({ seq }) => wanted.has(seq));
    for (const { task } of await context.ledger.view((state) => attemptsOf(context, state, starts)))
      found.set(task.attempt.startSeq, task);
  }
  return found;
}

function attemptsOf(context: Context, state: LedgerState, events: readonly StoredEvent[]): AttemptResult[] {
  const numbersById = new Map<string, Set<number>>();
  for (const event of events.flatMap(upcast)) {
    if (!('task_id' in event)) continue;
    const numbers = numbersById.get(event.task_id) ?? new Set();
    const mayEndOne = (event.type === 'dispatch' || event.type === 'reopen') && event.attempt > 1;
    if (mayEndOne) numbers.add(event.attempt - 1);
    numbersById.set(event.task_id, numbers.add(event.attempt));
  }
  return [...numbersById].flatMap(([id, numbers]) =>
    [...numbers].flatMap((number) => {
      const task = state.task(id);
      if (task?.attempt.number !== number) return state.earlierAttempt(id, number) ?? [];
      return currentResult(task.closure ? task : seenAs(task, context.env.classify(task).seen)) ?? [];
    }),
  );
}
