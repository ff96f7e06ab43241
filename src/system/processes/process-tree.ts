import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { orUndefined } from '../debug.js';
import { stateOfProcess } from './process.js';
import { type ProcessEntry, processTable } from './process-table.js';

/** Holds the run's id in a worker's environment. On Linux it shows whose an orphan is. */
export const RUN_VARIABLE = 'WATCHER_RUN';
/** The same for what is started to prepare a folder, or to check in it. */
export const SITE_VARIABLE = 'WATCHER_SITE';
/** How long processes have to end by themselves. */
export const GRACE_MS = 5000;

const DYING_MS = 2000;
const POLL_MS = 50;

/** What a run's processes are known by. */
export interface RunProcesses {
  readonly id?: string;
  readonly worker?: RecordedProcess;
  readonly supervisor?: RecordedProcess;
  /** What the worker left running when it exited. */
  readonly left?: readonly RecordedProcess[];
}

/** A worker and its descendants, wherever they have gone: to another group, another session or another parent. */
export class ProcessTree {
  readonly #run: RunProcesses;
  readonly #allRuns: () => readonly RunProcesses[];
  /** As of the last look. An orphan has lost its parent, but we may have seen it before that. */
  #members: readonly ProcessEntry[] = [];

  /** A run that the worker has started is another task's, and is left alone. `allRuns` has this host's. */
  constructor(run: RunProcesses, allRuns: () => readonly RunProcesses[] = () => []) {
    this.#run = run;
    this.#allRuns = allRuns;
  }

  /** Notes who descends from the worker now. */
  track(): void {
    this.#look(processTable().all() ?? [], undefined);
  }

  /** Call it as the worker exits: later, its id may be that of somebody else's group. */
  leftAtExit(): RecordedProcess[] {
    const table = processTable();
    const all = table.all() ?? [];
    const pid = this.#run.worker?.pid;
    this.#members = [...this.#members, ...all.filter(({ group }) => group === pid)];
    return this.#look(all, undefined).map(({ pid, start }) => ({
      pid,
      ...table.origin(),
      start_ticks: start,
    }));
  }

  /** Asks them to end, and kills those that have not after `GRACE_MS`. Gives how many there were, and who is left. */
  async end(): Promise<{ found: number; survivors: number[] }> {
    let left = this.pids();
    const found = left.length;
    // SIGTERM is sent once, so that commands started for cleaning up can finish. SIGCONT lets a stopped process act on it.
    for (const signal of ['SIGTERM', 'SIGCONT'] as const) signalEach(left, signal);
    const killAtMs = performance.now() + GRACE_MS;
    while (left.length > 0 && performance.now() < killAtMs + DYING_MS) {
      await sleep(POLL_MS);
      left = this.pids();
      if (performance.now() >= killAtMs) signalEach(left, 'SIGKILL');
    }
    return { found, survivors: this.pids() };
  }

  /** The worker comes first, so that a script does not go on to its next command when a child ends. */
  pids(): number[] {
    const all = processTable().all();
    if (!all) return this.#groupIfAlive();
    const members = this.#look(all, this.#run.id);
    const spared = this.#ofOtherRuns(all);
    return members.flatMap((entry) => (spared.has(entry) || entry.pid === process.pid ? [] : entry.pid));
  }

  /** Where processes cannot be listed, only the worker can be reached, with its group if it leads one. */
  #groupIfAlive(): number[] {
    const { worker, supervisor } = this.#run;
    // Without the list a reused id cannot be told, so only the worker's own parent may trust it.
    if (supervisor) return [];
    if (!worker || stateOfProcess(worker) !== 'alive') return [];
    return [orUndefined(() => process.kill(-worker.pid, 0)) ? -worker.pid : worker.pid];
  }

  #look(all: readonly ProcessEntry[], runId: string | undefined): readonly ProcessEntry[] {
    const seen = new Set(this.#members.map(({ pid, start }) => `${pid} ${start}`));
    const roots = [
      ...entriesOf(all, this.#run.worker, ...(this.#run.left ?? [])),
      ...all.filter(({ pid, start }) => seen.has(`${pid} ${start}`) || hasRunId(pid, runId)),
    ];
    this.#members = withDescendants(all, roots);
    return this.#members;
  }

  #ofOtherRuns(all: readonly ProcessEntry[]): Set<ProcessEntry> {
    const roots = (this.#members.length > 0 ? this.#allRuns() : []).flatMap(({ id, worker, supervisor }) => {
      if (id === this.#run.id) return [];
      const inside = entriesOf(this.#members, supervisor, worker);
      if (inside.length === 0) return [];
      // Our own worker is that run's supervisor if it has called the library.
      const others = inside.filter(({ pid }) => pid !== this.#run.worker?.pid);
      return [...others, ...this.#members.filter(({ pid }) => hasRunId(pid, id))];
    });
    return new Set(withDescendants(all, roots));
  }
}

function entriesOf(
  entries: readonly ProcessEntry[],
  ...recorded: (RecordedProcess | undefined)[]
): ProcessEntry[] {
  return entries.filter(({ pid, start }) =>
    recorded.some(
      (each) => each?.pid === pid && each.start_ticks === start && stateOfProcess(each) === 'alive',
    ),
  );
}

/** With their children, and the groups and sessions that they lead. */
function withDescendants(all: readonly ProcessEntry[], roots: readonly ProcessEntry[]): ProcessEntry[] {
  const found = new Set(roots);
  for (const { pid } of found) {
    for (const entry of all) {
      if (entry.parent === pid || entry.group === pid || entry.session === pid) found.add(entry);
    }
  }
  return [...found].filter(({ isZombie }) => !isZombie);
}

function hasRunId(pid: number, runId: string | undefined): boolean {
  if (runId === undefined) return false;
  const environment = orUndefined(() => readFileSync(`/proc/${pid}/environ`, 'latin1'));
  return [RUN_VARIABLE, SITE_VARIABLE].some((name) => `\0${environment}`.includes(`\0${name}=${runId}\0`));
}

function signalEach(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) orUndefined(() => process.kill(pid, signal));
}
