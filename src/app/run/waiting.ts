import type { OwnWaiters } from '../../domain/admission/decide-waiting.js';
import { isWaitingFor, lookAtLine } from '../../domain/admission/decide-waiting.js';
import type { RecordCommand } from '../../domain/attempts/decide-attempt.js';
import { isStoresFault } from '../../domain/errors.js';
import type { LedgerEvent, Waiting } from '../../domain/ledger/events.js';
import type { OpenState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { debug } from '../../system/debug.js';
import { modifiedMs } from '../../system/files/read.js';
import type { Context } from '../context.js';
import { Alarm, SWEEP_MS } from '../loop.js';
import type { OwnRecord } from './own-record.js';

/** A run's task as it now stands, and the events that the run has written. */
export interface Progress {
  readonly task: Task;
  readonly events: LedgerEvent[];
}

interface Waited extends Progress {
  /** Why the worker is not to start after all. */
  readonly gaveUp?: string;
}

interface WaitingRun {
  readonly record: OwnRecord;
  readonly stop: AbortSignal;
  whileWaiting?(waiting: Waiting): void;
}

interface Waiter extends Progress, WaitingRun {
  resolve(waited: Waited): void;
  reject(error: unknown): void;
}

export const STOPPED_WAITING = 'not started: stopped while it was waiting';

const GLANCE_MS = 400;
/** The most of its time that a room spends on asking the breakers when it has seen no change. */
const SWEEP_SHARE = 1 / 400;
/** Another process that takes longer over its turn is suspended, or has other caps. */
const PATIENCE_MS = 5000;

const rooms = new WeakMap<Context, WaitingRoom>();

export function waitingRoomOf(context: Context): WaitingRoom {
  const room = rooms.get(context) ?? new WaitingRoom(context);
  rooms.set(context, room);
  return room;
}

/**
 * One loop for all the waiters of a process. It glances at the little that can let one in, and asks the breakers when
 * that has changed. It sets no timer for a hold's end, as one would stand still while a laptop sleeps.
 */
class WaitingRoom implements OwnWaiters {
  readonly #context: Context;
  readonly #waiters = new Map<string | undefined, Waiter>();
  readonly #alarm = new Alarm();
  readonly #passedOver = new Set<string>();
  #isOpen = false;
  #atWork: readonly Task[] = [];
  #ahead: { readonly id: string; readonly untilMs: number } | undefined;
  #lookAtMs = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Resolves once the task is admitted, or is not to start after all. */
  async wait(task: Task, { record, stop, whileWaiting }: WaitingRun): Promise<Waited> {
    const waited = new Promise<Waited>((resolve, reject) => {
      this.#waiters.set(record.current.id, { task, events: [], record, stop, whileWaiting, resolve, reject });
    });
    stop.addEventListener('abort', this.ring);
    this.ring();
    if (!this.#isOpen) void this.#serve();
    return waited.finally(() => stop.removeEventListener('abort', this.ring));
  }

  readonly ring = (): void => {
    this.#lookAtMs = 0;
    this.#alarm.ring();
  };

  runOf(task: Task): RecordCommand | undefined {
    const waiter = this.#waiters.get(task.assignment.runId);
    return waiter?.task.id === task.id && !waiter.stop.aborted ? waiter.record.dispatchOf(task) : undefined;
  }

  isPassedOver({ worker }: Task): boolean {
    return this.#passedOver.has(JSON.stringify(worker.supervisor));
  }

  async #serve(): Promise<void> {
    this.#isOpen = true;
    let known: string | undefined;
    while (this.#waiters.size > 0) {
      await this.#alarm.sleep(GLANCE_MS);
      try {
        const now = await this.#context.ledger.view((state) => this.#glance(state));
        if (now !== known || Date.now() >= this.#lookAtMs) await this.#look();
        known = now;
      } catch (error) {
        // A database may be away for a while, as after a sleep.
        debug('asking the breakers', error);
        for (const waiter of this.#waiters.values()) {
          if (isStoresFault(error)) this.#settle(waiter, waiter.task);
          else this.#leave(waiter).reject(error);
        }
      }
    }
    this.#isOpen = false;
  }

  #glance({ headSeq }: OpenState): string {
    const { env } = this.#context;
    const tasks = this.#atWork.map((task) => [env.processOf(task), env.pathsOf(task).map(modifiedMs)]);
    return JSON.stringify([headSeq, env.renewPolicy(), tasks]);
  }

  async #look(): Promise<void> {
    const { ledger, env } = this.#context;
    this.#lookAtMs = Number.POSITIVE_INFINITY;
    let sweepMs = SWEEP_MS;
    const { events } = await ledger
      .update((state) => {
        const startMs = performance.now();
        const { drafts, ahead, atWork } = lookAtLine(state, this, env);
        this.#atWork = atWork;
        this.#waitFor(ahead);
        sweepMs += (performance.now() - startMs) / SWEEP_SHARE;
        return drafts;
      })
      .catch((error: unknown) => {
        this.#lookAtMs = 0;
        throw error;
      });
    const found = await ledger.view((state) =>
      [...this.#waiters.values()].map((waiter) => ({ waiter, task: state.task(waiter.task.id) })),
    );
    const ends = [this.#ahead?.untilMs, Date.now() + sweepMs];
    for (const { waiter, task } of found) {
      waiter.events.push(...events.filter((event) => 'task_id' in event && event.task_id === task?.id));
      ends.push(Date.parse(task?.worker.waiting?.until ?? ''));
      this.#settle(waiter, task);
    }
    this.#lookAtMs = Math.min(this.#lookAtMs, ...ends.flatMap((ms) => ms || []));
    if (events.length > 0) this.ring();
  }

  #waitFor(ahead: Task | undefined): void {
    if (ahead?.id !== this.#ahead?.id)
      this.#ahead = ahead && { id: ahead.id, untilMs: Date.now() + PATIENCE_MS };
    if (ahead && this.#ahead && Date.now() >= this.#ahead.untilMs)
      this.#passedOver.add(JSON.stringify(ahead.worker.supervisor));
  }

  #settle(waiter: Waiter, task: Task | undefined): void {
    const end = (gaveUp?: string): void =>
      this.#leave(waiter).resolve({ task: task ?? waiter.task, events: waiter.events, gaveUp });
    const run = waiter.record.dispatchOf(waiter.task);
    if (!task)
      end(`not started: ${this.#context.anchor.loss()?.cause ?? 'the ledger no longer has the task'}`);
    else if (task.closure) end(`not started: it was closed as ${task.closure.status}`);
    else if (wasAdmitted(task, waiter.task, run)) end();
    else if (!isWaitingFor(task, run)) end('not started: it was given to another worker');
    else if (waiter.stop.aborted || waiter.record.isCancelled()) end(STOPPED_WAITING);
    else if (task.worker.waiting) waiter.whileWaiting?.(task.worker.waiting);
  }

  #leave(waiter: Waiter): Waiter {
    this.#waiters.delete(waiter.record.current.id);
    return waiter;
  }
}

/** Read from the ledger, because our own write may have counted although its answer was lost. */
function wasAdmitted(
  { attempt, worker, assignment }: Task,
  queued: Task,
  { run_id }: RecordCommand,
): boolean {
  const isOurs =
    attempt.number === queued.attempt.number &&
    worker.supervisor !== undefined &&
    assignment.runId === run_id;
  return isOurs && !worker.waiting;
}
