import { readFileSync, readlinkSync } from 'node:fs';
import type { Facts } from '../../domain/detection/facts.js';
import { errnoOf } from '../../domain/errors.js';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { orUndefined } from '../debug.js';

type Origin = Pick<RecordedProcess, 'boot_id' | 'namespace'>;

let origin: Origin | undefined;

/** The boot and the pid namespace in which process ids hold. Only Linux says; elsewhere an id is all we have. */
function here(): Origin {
  origin ??= {
    boot_id: orUndefined(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()),
    namespace: orUndefined(() => readlinkSync('/proc/self/ns/pid')),
  };
  return origin;
}

export function identifyProcess(pid: number): RecordedProcess {
  const running = inspect(pid);
  return running ? { pid, ...here(), start_ticks: running.startTicks } : { pid, ended: true };
}

/** Alive while one of them is, and gone once all are. */
export function stateOfProcesses(...recorded: (RecordedProcess | undefined)[]): Facts['process'] {
  const states = recorded.flatMap((each) => (each ? stateOfProcess(each) : []));
  if (states.includes('alive')) return 'alive';
  return states.length === 0 || states.includes('unknown') ? 'unknown' : 'gone';
}

export function stateOfProcess(recorded: RecordedProcess): Facts['process'] {
  if (recorded.ended || differ(recorded.boot_id, here().boot_id)) return 'gone';
  // From inside a sandbox or a container every outside process looks gone.
  if (differ(recorded.namespace, here().namespace)) return 'unknown';
  const running = inspect(recorded.pid);
  return running && !differ(recorded.start_ticks, running.startTicks) ? 'alive' : 'gone';
}

export function mayBeOfThisBoot(recorded: RecordedProcess | undefined): boolean {
  return recorded !== undefined && !differ(recorded.boot_id, here().boot_id);
}

function differ(recorded: string | undefined, current: string | undefined): boolean {
  return recorded !== undefined && current !== undefined && recorded !== current;
}

function inspect(pid: number): { startTicks?: string } | undefined {
  // Read before the signal: a process that ends in between is then gone, not alive and unidentified.
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errnoOf(error) !== 'EPERM') return undefined;
  }
  // The name in brackets may hold anything. After it come fields 3 (state) to 22 (start time) of proc(5).
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
  return fields[0] === 'Z' ? undefined : { startTicks: fields[19] };
}
