import { setTimeout as sleep } from 'node:timers/promises';
import { WatcherError } from '../domain/errors.js';
import type { StoredEvent } from '../domain/ledger/stored-events.js';
import { isDelivered } from '../domain/tasks/phase.js';
import type { StatusReport, TaskStatus, VerifyReport, Watcher } from '../index.js';
import type { Inspector, Refusals } from '../open-inspector.js';
import type { PeriodReport } from '../views/attempt-summary.js';
import type { Dossier } from '../views/dossier.js';
import { isLeftToGate } from '../views/next-command.js';
import { Shared } from './shared.js';
import { type DiffView, diffView } from './views/diff.js';
import { lengthOf, type Range } from './views/filters.js';
import { type Recent, recentIn } from './views/recent.js';

export interface Sources {
  readonly watcher: Watcher;
  readonly inspector: Inspector;
  /** How the commands on the page begin. */
  readonly program: string;
}

/** The list of closed tasks and the metrics are made from this many of the latest events, whatever the ledger's length. */
const WINDOW_EVENTS = 10_000;

const STATUS_LIFE_MS = 400;
/** A verdict also depends on files that no task object mentions. */
const DRY_RUN_LIFE_MS = 10_000;
const DIFF_LIFE_MS = 5000;
/** Well within the time after which the page takes the server for lost. */
const PERIOD_WAIT_MS = 2000;

/**
 * Reads the ledger when a request asks, and never writes. Requests that come together share one reading, so ten open
 * pages cost little more than one, and with no page open nothing is read.
 */
export class Readings {
  readonly #watcher: Watcher;
  readonly #inspector: Inspector;
  readonly #status = new Shared<StatusReport>(STATUS_LIFE_MS);
  readonly #period = new Shared<PeriodReport>(STATUS_LIFE_MS);
  readonly #refusals = new Shared<Refusals>(STATUS_LIFE_MS);
  readonly #tasks = new Shared<TaskStatus[]>(STATUS_LIFE_MS);
  readonly #dossier = new Shared<Dossier>(STATUS_LIFE_MS);
  readonly #diff = new Shared<DiffView>(DIFF_LIFE_MS);
  readonly #dryRun = new Shared<VerifyReport | undefined>(DRY_RUN_LIFE_MS);
  readonly #lastPeriods = new Map<Range, { readonly repo: string; readonly report: PeriodReport }>();
  #recent: { readonly head: string; readonly value: Recent } | undefined;
  #window: readonly StoredEvent[] = [];

  constructor({ watcher, inspector }: Sources) {
    this.#inspector = inspector;
    this.#watcher = watcher;
  }

  status(): Promise<StatusReport> {
    return this.#status.get('open', () => this.#watcher.status());
  }

  async lastEvent(): Promise<StoredEvent | undefined> {
    return (await this.#last(1)).at(-1);
  }

  async recent(): Promise<Recent> {
    const last = await this.lastEvent();
    const head = `${last?.seq} ${last?.event_id}`;
    if (this.#recent?.head !== head) {
      const events = await this.#windowUpTo(last?.seq ?? 0);
      this.#recent = { head, value: recentIn(events, this.#inspector.repoOf) };
    }
    return this.#recent.value;
  }

  /** While a long history is being counted, this is the count before it, if there is one. */
  async period(range: Range, repo: string): Promise<PeriodReport | undefined> {
    const counting = this.#period.get(`${range} ${repo}`, async () => {
      const report = await this.#inspector.period(lengthOf(range), repo);
      this.#lastPeriods.set(range, { repo, report });
      return report;
    });
    const report = await Promise.race([counting, sleep(PERIOD_WAIT_MS, undefined, { ref: false })]);
    const last = this.#lastPeriods.get(range);
    return report ?? (last?.repo === repo ? last.report : undefined);
  }

  refusals(range: Range): Promise<Refusals> {
    return this.#refusals.get(range, () => this.#inspector.refusals(lengthOf(range)));
  }

  async tasks(ids: readonly string[]): Promise<TaskStatus[]> {
    return ids.length === 0 ? [] : this.#tasks.get(JSON.stringify(ids), () => this.#inspector.tasks(ids));
  }

  dossier(id: string, paths: readonly string[]): Promise<Dossier> {
    return this.#dossier.get(JSON.stringify([id, paths]), () => this.#inspector.dossier(id, paths));
  }

  diff(id: string): Promise<DiffView> {
    return this.#diff.get(id, () =>
      Promise.all([this.#watcher.diff(id), this.#watcher.diff(id, { tests: true })]).then(
        // Masked before it is cut, as half a secret would not be known.
        ([whole, ofTests]) => diffView(this.#inspector.secrets().maskFile(whole.diff), ofTests.diff),
        (error: unknown) => {
          if (error instanceof WatcherError) return { problem: error.message };
          throw error;
        },
      ),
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
  async #windowUpTo(headSeq: number): Promise<readonly StoredEvent[]> {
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

  async #last(count: number): Promise<StoredEvent[]> {
    const events: StoredEvent[] = [];
    for await (const event of this.#watcher.log({ last: count })) events.push(event);
    return events;
  }
}
