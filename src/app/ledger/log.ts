import * as z from 'zod/mini';
import { assert } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import type { Damage } from '../../domain/ledger/damage.js';
import { segmentOf } from '../../domain/ledger/events.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { withoutCheckOrigin } from '../../domain/ledger/stored-events.js';
import { requireTask } from '../../domain/state/state.js';
import { isoTime } from '../../domain/time.js';
import type { Cursor } from '../../store/store.js';
import { assertWorkspaceExists } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { Alarm, eachOnce, Outage, SWEEP_MS } from '../loop.js';
import { ledgerWarnings } from '../warnings.js';
import { eventsIn } from './period.js';

export interface LogOptions {
  task_id?: string;
  /** Starts this many events before the end of the ledger. */
  last?: number;
  /** Only the events dated within this duration, such as `12h`. */
  since?: string;
  /** Goes on with new events until the signal aborts. */
  follow?: boolean;
  signal?: AbortSignal;
  on_warning?: (message: string) => void;
}

/** Where the main read begins. */
interface Start {
  readonly cursor: Cursor;
  readonly afterSeq: number;
  /** Of the part that is skipped. */
  readonly damage: readonly Damage[];
}

const optionsSchema = z
  .strictObject({
    task_id: z.optional(field.taskId),
    last: z.optional(field.wholeNumber(0)),
    since: z.optional(field.positiveDuration),
    follow: field.flag,
    signal: field.abortSignal,
    on_warning: field.listener<string>(),
  })
  .check(
    z.refine(
      ({ task_id, last }) => task_id === undefined || last === undefined,
      'give a task id or --last, not both',
    ),
  );

export async function* log(context: Context, options: string | LogOptions = {}): AsyncGenerator<StoredEvent> {
  const given = typeof options === 'string' ? { task_id: options } : options;
  const { task_id, last, since: periodMs, follow, signal, on_warning } = field.validate(optionsSchema, given);
  const since = periodMs === undefined ? undefined : isoTime(Date.now() - periodMs);
  assertWorkspaceExists(context.workspace);
  const { stop, end } = context.lifetimes.begin(signal);
  const warn = eachOnce(on_warning);
  const alarm = new Alarm();
  const outage = follow ? new Outage(context.store, on_warning) : undefined;
  const isWanted = (event: StoredEvent): boolean =>
    event.at >= (since ?? '') && (task_id === undefined || ('task_id' in event && event.task_id === task_id));
  try {
    const isIndexed = last === undefined && (task_id ?? since) !== undefined;
    const start = await startOf(context, isIndexed ? 0 : last);
    for await (const events of eventsIn(context, isIndexed ? await segmentsFor(context, task_id, since) : []))
      yield* events.filter((event) => event.seq <= start.afterSeq && isWanted(event)).map(withoutCheckOrigin);
    let { afterSeq, damage } = start;
    let isSubscribed = false;
    while (!stop.aborted) {
      const reading = start.cursor.read();
      const page = await (outage?.tolerate(reading) ?? reading);
      if (!page) {
        await alarm.sleep(SWEEP_MS, stop);
        continue;
      }
      if (page.restarted) {
        on_warning?.('the ledger was replaced; reading it from its start');
        [afterSeq, damage] = [0, []];
      }
      for (const event of page.events)
        if (event.seq > afterSeq && isWanted(event)) yield withoutCheckOrigin(event);
      if (!page.atEnd) continue;
      const all = new Map(
        [...damage, ...start.cursor.damage()].map((each) => [`${each.line} ${each.id}`, each]),
      );
      warn([...context.workspace.configWarnings, ...ledgerWarnings(context, [...all.values()])]);
      if (!follow) return;
      // Subscribes only now, so that a silent server is waited for once. Then it reads again at once, for what came
      // meanwhile.
      await (isSubscribed ? alarm.sleep(SWEEP_MS, stop) : context.store.subscribe(alarm.ring, stop));
      isSubscribed = true;
    }
  } finally {
    end();
  }
}

async function startOf(context: Context, last: number | undefined): Promise<Start> {
  if (last === undefined) return { cursor: context.store.cursor(), afterSeq: 0, damage: [] };
  let afterSeq = 0;
  const [near] = await context.ledger.cursorsAt(({ headSeq }) => {
    afterSeq = Math.max(headSeq - last, 0);
    return [segmentOf(afterSeq)];
  });
  assert(near, 'each segment has a cursor');
  return { cursor: near.cursor, afterSeq, damage: context.ledger.damage() };
}

/** Where the task's events are, or with no task those of the period. */
function segmentsFor(context: Context, id: string | undefined, since = ''): Promise<readonly number[]> {
  return context.ledger.view((state) =>
    id === undefined ? state.segmentsSince(since) : state.segmentsOf(requireTask(state, id).id),
  );
}
