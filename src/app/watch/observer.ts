import { decideMerges } from '../../domain/attempts/decide-merges.js';
import { decideObserve } from '../../domain/attempts/decide-observe.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import { isHandOut } from '../../domain/ledger/events.js';
import type { OpenState } from '../../domain/state/state.js';
import { type FileWakeups, watchFiles } from '../../system/files/file-wakeups.js';
import type { Context } from '../context.js';
import { WatcherConflicts } from '../hosts/watcher-conflicts.js';
import type { Ledger } from '../ledger/ledger.js';
import type { LedgerListener } from '../ledger/replica.js';
import { Alarm, SWEEP_MS } from '../loop.js';
import { warningsOf } from '../warnings.js';

/** Looks at open tasks' files when they may have changed, and writes what is new to the ledger. */
export class Observer {
  readonly ledger: Ledger;
  readonly #context: Context;
  #conflicts = new WatcherConflicts();
  readonly #stop: AbortSignal;
  readonly #alarm = new Alarm();
  readonly #suspects = new Set<string>();
  readonly #tasksByPath = new Map<string, string[]>();
  #indexIsStale = true;
  #files: FileWakeups | undefined;
  #nextSweepMs = 0;

  constructor(context: Context, listener: LedgerListener, stop: AbortSignal, fromStart: boolean) {
    this.#context = context;
    this.#stop = stop;
    const relay: LedgerListener = {
      onEvent: (event, before) => {
        this.#noteEvent(event);
        this.#conflicts.noteRead(event);
        listener.onEvent(event, before);
      },
      onRestart: () => {
        this.#indexIsStale = true;
        this.#conflicts = new WatcherConflicts();
        listener.onRestart();
      },
    };
    this.ledger = context.newLedger({ listener: relay, fromStart });
  }

  /** Without this, changes are found by the sweeps alone. */
  async listen(state: OpenState, onWarning: ((message: string) => void) | undefined): Promise<void> {
    this.#files = await watchFiles(
      this.#reindex(state),
      (path) => this.#noteFile(path),
      this.#stop,
      onWarning,
    );
    await this.#context.store.subscribe(this.#alarm.ring, this.#stop);
  }

  async look(): Promise<OpenState> {
    const sweep = performance.now() >= this.#nextSweepMs;
    if (sweep) this.#nextSweepMs = performance.now() + SWEEP_MS;
    const read = await this.ledger.read();
    if (this.#indexIsStale) this.#files?.follow(this.#reindex(read));

    const suspects = [...this.#suspects];
    this.#suspects.clear();
    const { events, state } = await this.ledger.update(
      (state) => {
        const tasks = sweep ? [...state.openTasks()] : suspects.flatMap((id) => state.openTask(id) ?? []);
        const { env } = this.#context;
        return [
          ...this.#conflicts.unsaid(decideObserve(tasks, env)),
          ...(sweep ? decideMerges(state, env) : []),
        ];
      },
      { mode: 'each' },
    );
    this.#conflicts.noteWritten(events);
    return state;
  }

  warnings(): string[] {
    return [...warningsOf(this.#context, this.ledger), ...this.#conflicts.warnings()];
  }

  rest(): Promise<void> {
    return this.#alarm.sleep(this.#nextSweepMs - performance.now(), this.#stop);
  }

  /** A marker that was written before its task was recorded is never announced, so a new task is looked at. */
  #noteEvent(event: LedgerEvent): void {
    if (event.type === 'close') {
      this.#suspects.delete(event.task_id);
      this.#indexIsStale = true;
    }
    if (!isHandOut(event) && event.type !== 'reopen' && event.type !== 'diagnose') return;
    this.#suspects.add(event.task_id);
    this.#indexIsStale = true;
    this.#alarm.ring();
  }

  #noteFile(path: string): void {
    for (const id of this.#tasksByPath.get(path) ?? []) this.#suspects.add(id);
    this.#alarm.ring();
  }

  /** Returns the paths of all open tasks. Two tasks may expect the same artifact. */
  #reindex(state: OpenState): string[] {
    const paths: string[] = [];
    this.#tasksByPath.clear();
    for (const task of state.openTasks()) {
      for (const path of this.#context.env.pathsOf(task)) {
        const key = path.normalize('NFC');
        this.#tasksByPath.set(key, [...(this.#tasksByPath.get(key) ?? []), task.id]);
        paths.push(path);
      }
    }
    this.#indexIsStale = false;
    return paths;
  }
}
