import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { assert } from '../../domain/errors.js';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import type { ProcessEnd } from '../../domain/run/run-ending.js';
import { causeOfExit } from '../../domain/run/run-ending.js';
import type { Cause } from '../../domain/tasks/causes.js';
import { identifyProcess, LONGEST_TIMER_MS, signalGroup } from './process.js';
import { ProcessTree, type RunProcesses } from './process-tree.js';

/** What ends a worker before its time, and what is ended with it. */
export interface Bounds {
  readonly timeoutMs?: number;
  /** Says when the worker has been idle for too long, and why. */
  readonly idle?: { notePrinting(): void; passed(ended: AbortSignal): Promise<string> };
  /** Of a task's own worker: its run, and the host's others, which are not ended with it. */
  readonly run?: {
    readonly id: string;
    all(): readonly RunProcesses[];
    /** Told of the processes that outlive the worker. */
    onLeft(processes: RecordedProcess[]): void;
    /** Told at once if it exits 0 by itself. */
    onSuccess(): void;
  };
  /** Its reason, if that is text, is given as the cause. */
  readonly stop: AbortSignal;
}

export const ENDING_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
/** What a shutdown, or a terminal that closes, sends first. */
export const SHUTDOWN_SIGNALS: readonly NodeJS.Signals[] = ['SIGTERM', 'SIGHUP'];
/** The reason for stopping a worker that is to be taken up again. */
export const INTERRUPTED = 'its run was told to end';
/** A shutdown may reach the worker this much sooner than us. */
const SHUTDOWN_LAG_MS = 500;
const TRACK_EVERY_MS = 2000;
const EXIT_TIMED_OUT = 124;
const EXIT_SIGNAL_BASE = 128;

/** Remembers that a worker was told to stop, because one that then exits 0 has not finished. */
export class Interrupter {
  readonly signalled = new AbortController();
  readonly exited = new AbortController();
  #worker: ChildProcess | undefined;
  #interruption: { cause: string; by: Cause } | undefined;
  #tree: ProcessTree | undefined;
  #ending: Promise<unknown> | undefined;

  readonly forward = (signal: NodeJS.Signals): void => {
    if (ENDING_SIGNALS.includes(signal)) {
      this.#interruption ??= {
        cause: `interrupted by ${signal}`,
        by: SHUTDOWN_SIGNALS.includes(signal) ? 'interrupted' : 'killed',
      };
      this.signalled.abort(this.#interruption.cause);
    }
    if (this.#worker) signalGroup(this.#worker, signal);
  };

  async endOf(worker: ChildProcess, { timeoutMs, idle, stop, run }: Bounds): Promise<ProcessEnd> {
    assert(worker.pid !== undefined, 'a process that has spawned has an id');
    const tree = new ProcessTree({ id: run?.id, worker: identifyProcess(worker.pid) }, run?.all);
    const tracker = setInterval(() => tree.track(), TRACK_EVERY_MS);
    this.#worker = worker;
    this.#tree = tree;
    const onStop = (): void =>
      this.#terminate(
        typeof stop.reason === 'string' ? stop.reason : 'stopped by its caller',
        stop.reason === INTERRUPTED ? 'interrupted' : 'killed',
      );
    const onTimeout = (): void => this.#terminate(`timed out after ${Number(timeoutMs) / 1000}s`, 'timeout');
    const timer =
      timeoutMs === undefined ? undefined : setTimeout(onTimeout, Math.min(timeoutMs, LONGEST_TIMER_MS));
    const { exited } = this;
    idle?.passed(exited.signal).then(
      (cause) => exited.signal.aborted || this.#terminate(cause, 'idle'),
      () => {},
    );
    if (stop.aborted) onStop();
    else stop.addEventListener('abort', onStop);

    const [code, killedBy] = (await once(worker, 'exit')) as [number, null] | [null, NodeJS.Signals];
    exited.abort();
    if (code === 0 && !this.#interruption) run?.onSuccess();
    run?.onLeft(tree.leftAtExit());
    clearTimeout(timer);
    const exitCode = killedBy === null ? code : EXIT_SIGNAL_BASE + constants.signals[killedBy];
    if (!this.#interruption && causeOfExit(exitCode) === 'killed') await sleep(SHUTDOWN_LAG_MS);
    // If we ended the worker, its descendants may still be in their grace period.
    await this.#ending;
    this.#worker = undefined;
    clearInterval(tracker);
    stop.removeEventListener('abort', onStop);

    const cause = this.#interruption?.cause ?? (killedBy && `killed by ${killedBy}`);
    if (!cause) return { kind: 'exited', exitCode };
    const by = this.#interruption?.by ?? 'killed';
    return {
      kind: 'interrupted',
      cause,
      by,
      exitCode: by === 'timeout' || by === 'idle' ? EXIT_TIMED_OUT : exitCode,
    };
  }

  #terminate(cause: string, by: Cause): void {
    this.#interruption ??= { cause, by };
    this.#ending ??= this.#tree?.end();
  }
}
