import { type AttemptResult, standingOf } from '../../domain/ledger/attempt-result.js';
import { type LedgerEvent, segmentOf } from '../../domain/ledger/events.js';
import type { LedgerState } from '../../domain/ledger/state.js';
import { pagesOf } from '../../store/store.js';
import { assertWorkspaceExists } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';

/** Reads those segments, which are in ascending order, a page at a time. */
export async function* eventsIn(
  context: Context,
  segments: readonly number[],
): AsyncGenerator<LedgerEvent[]> {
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

/** The events that are dated `since` or later, in the ledger's order. It reads only the segments that have any. */
export async function* eventsSince(context: Context, since: string): AsyncGenerator<LedgerEvent[]> {
  assertWorkspaceExists(context.workspace);
  const segments = await context.ledger.view((state) => state.segmentsSince(since));
  for await (const events of eventsIn(context, segments)) yield events.filter(({ at }) => at >= since);
}

/**
 * The attempts that an event of the period has begun, added to or ended, as they stand now, however long ago they
 * began. One whose events are far apart comes more than once.
 */
export async function* attemptsSince(context: Context, since: string): AsyncGenerator<AttemptResult> {
  for await (const events of eventsSince(context, since))
    yield* await context.ledger.view((state) => attemptsOf(context, state, events));
}

function attemptsOf(context: Context, state: LedgerState, events: readonly LedgerEvent[]): AttemptResult[] {
  const numbersById = new Map<string, Set<number>>();
  for (const event of events) {
    if (!('task_id' in event)) continue;
    const numbers = numbersById.get(event.task_id) ?? new Set();
    const mayEndOne = (event.type === 'dispatch' || event.type === 'reopen') && event.attempt > 1;
    if (mayEndOne) numbers.add(event.attempt - 1);
    numbersById.set(event.task_id, numbers.add(event.attempt));
  }
  return [...numbersById].flatMap(([id, numbers]) =>
    [...numbers].flatMap((number) => {
      const task = state.task(id);
      if (task?.attempt !== number) return state.earlierAttempt(id, number) ?? [];
      return standingOf(task.closure ? task : { ...task, seen: context.env.classify(task).seen }) ?? [];
    }),
  );
}
