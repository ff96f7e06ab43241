import { WatcherError } from '../domain/errors.js';
import { isDelivered } from '../domain/tasks/phase.js';
import type { LedgerEvent, StatusReport, VerifyReport, Watcher } from '../index.js';
import { isLeftToGate } from '../views/next-command.js';
import { type Recent, recentAttempts } from './views/recent.js';

/** The charts and the metrics are made from this many of the latest events, whatever the ledger's length. */
const WINDOW_EVENTS = 10_000;

const STATUS_LIFE_MS = 400;
/** A verdict also depends on files that no task object mentions. */
const DRY_RUN_LIFE_MS = 10_000;

/**
 * Reads the ledger when a request asks, and never writes. Requests that come together share one reading, so ten open
 * pages cost little more than one, and with no page open nothing is read.
 */
export class Readings {
  readonly #watcher: Watcher;
  readonly #status = new Shared<StatusReport>(STATUS_LIFE_MS);
  readonly #recent = new Shared<Recent>(Number.POSITIVE_INFINITY);
  readonly #dryRun = new Shared<VerifyReport | undefined>(DRY_RUN_LIFE_MS);
  #window: readonly LedgerEvent[] = [];

  constructor(watcher: Watcher) {
    this.#watcher = watcher;
  }

  status(): Promise<StatusReport> {
    return this.#status.get('open', () => this.#watcher.status());
  }

  async lastEvent(): Promise<LedgerEvent | undefined> {
    return (await this.#last(1)).at(-1);
  }

  async recent(): Promise<Recent> {
    const last = await this.lastEvent();
    return this.#recent.get(`${last?.seq} ${last?.event_id}`, async () =>
      recentAttempts(await this.#windowUpTo(last?.seq ?? 0)),
    );
  }

  /** What the gate makes of a delivered task. Nothing if it declines to judge, as when it would have to run a check. */
  async dryRun({ tasks: [task], history }: StatusReport): Promise<VerifyReport | undefined> {
    if (!task?.open || !isDelivered(task)) return undefined;
    const key = `${task.task_id} ${task.marker_at} ${history?.length}`;
    const report = await this.#dryRun.get(key, () =>
      this.#watcher.verify(task.task_id).catch((error: unknown) => {
        if (error instanceof WatcherError) return undefined;
        throw error;
      }),
    );
    // A worker that was never asked for a report has not got one wrong.
    return report?.verdict === 'rejected' && !isLeftToGate(task) ? undefined : report;
  }

  /** Reads only what is new, unless that does not join on to what is known, as when the ledger was replaced. */
  async #windowUpTo(headSeq: number): Promise<readonly LedgerEvent[]> {
    const known = this.#window;
    const end = known.at(-1);
    const isNear = end !== undefined && end.seq < headSeq && headSeq - end.seq < WINDOW_EVENTS;
    const [joint, ...added] = isNear ? await this.#last(headSeq - end.seq + 1) : [];
    this.#window =
      joint && joint.event_id === end?.event_id
        ? [...known, ...added].slice(-WINDOW_EVENTS)
        : await this.#last(WINDOW_EVENTS);
    return this.#window;
  }

  async #last(count: number): Promise<LedgerEvent[]> {
    const events: LedgerEvent[] = [];
    for await (const event of this.#watcher.log({ last: count })) events.push(event);
    return events;
  }
}

/** The latest reading, kept while it is under way and for a time after that. A failure is not kept. */
class Shared<Value> {
  readonly #lifeMs: number;
  #latest: { key: string; value: Promise<Value>; endsAtMs: number } | undefined;

  constructor(lifeMs: number) {
    this.#lifeMs = lifeMs;
  }

  get(key: string, read: () => Promise<Value>): Promise<Value> {
    if (this.#latest?.key === key && performance.now() < this.#latest.endsAtMs) return this.#latest.value;
    const latest = { key, value: read(), endsAtMs: Number.POSITIVE_INFINITY };
    latest.value.then(
      () => (latest.endsAtMs = performance.now() + this.#lifeMs),
      () => (latest.endsAtMs = 0),
    );
    this.#latest = latest;
    return latest.value;
  }
}
