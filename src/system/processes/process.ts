import type { ChildProcess } from 'node:child_process';
import type { Facts } from '../../domain/detection/facts.js';
import { errnoOf } from '../../domain/errors.js';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { forAMoment } from '../for-a-moment.js';
import { type ProcessTable, processTable } from './process-table.js';

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One look at many tasks runs `ps` only once. */
const currentTable = forAMoment(processTable);

export function identifyProcess(pid: number): RecordedProcess {
  // A new table, because the process may have only just started.
  const table = processTable();
  const running = inspect(pid, table);
  return running ? { pid, ...table.origin(), start_ticks: running.start } : { pid, ended: true };
}

/** Alive while one of them is, and gone once all are. */
export function stateOfProcesses(...recorded: (RecordedProcess | undefined)[]): Facts['process'] {
  const states = recorded.flatMap((each) => (each ? stateOfProcess(each) : []));
  if (states.includes('alive')) return 'alive';
  return states.length === 0 || states.includes('unknown') ? 'unknown' : 'gone';
}

export function stateOfProcess(recorded: RecordedProcess, table = currentTable()): Facts['process'] {
  const here = table.origin();
  if (recorded.ended || differ(recorded.boot_id, here.boot_id)) return 'gone';
  // From inside a sandbox or a container every outside process looks gone.
  if (differ(recorded.namespace, here.namespace)) return 'unknown';
  const running = inspect(recorded.pid, table);
  return running && !differ(recorded.start_ticks, running.start) ? 'alive' : 'gone';
}

export function isThisOrAncestor(pid: number): boolean {
  const table = currentTable();
  let each: number | undefined = process.pid;
  while (each && each > 1 && each !== pid) each = table.find(each)?.parent;
  return each === pid;
}

export function mayBeOfThisBoot(recorded: RecordedProcess | undefined): boolean {
  return recorded !== undefined && !differ(recorded.boot_id, currentTable().origin().boot_id);
}

/** Signals a child that was spawned `detached`, and all that it has started. */
export function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch {
    // The group is gone, or this system has no groups.
    child.kill(signal);
  }
}

function differ(recorded: string | undefined, current: string | undefined): boolean {
  return recorded !== undefined && current !== undefined && recorded !== current;
}

/** Undefined if no process runs under this id. One that the table does not show has no known start. */
function inspect(pid: number, table: ProcessTable): { start?: string } | undefined {
  // Look before the signal: a process that ends in between is then gone, not alive and unidentified.
  const entry = table.find(pid);
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errnoOf(error) !== 'EPERM') return undefined;
  }
  return entry?.isZombie ? undefined : { start: entry?.start };
}
