import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { despiteFailure, orUndefined } from '../debug.js';
import { listFolder } from '../files/read.js';
import { platform } from '../platform.js';

export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** The `ps` of macOS does not say. */
  readonly session?: number;
  /** Tells it from a later process with the same id. It is stored as `start_ticks`, and only ever compared. */
  readonly start: string;
  /** It has ended, and its parent has not collected the exit code. */
  readonly isZombie: boolean;
}

/** The boot and the namespace in which process ids hold. */
export type Origin = Pick<RecordedProcess, 'boot_id' | 'namespace'>;

/** This machine's processes. A table may keep what it has read, so take a new one for each look. */
export interface ProcessTable {
  origin(): Origin;
  /** Undefined if they cannot be listed, as in a sandbox that forbids `ps`. */
  all(): readonly ProcessEntry[] | undefined;
  /** A process that is not found may only be hidden. */
  find(pid: number): ProcessEntry | undefined;
}

export function processTable(): ProcessTable {
  return { proc: procTable, ps: psTable, none: emptyTable }[platform().processList]();
}

let linuxOrigin: Origin | undefined;

function procTable(): ProcessTable {
  return {
    origin() {
      linuxOrigin ??= {
        boot_id: orUndefined(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()),
        namespace: orUndefined(() => readlinkSync('/proc/self/ns/pid')),
      };
      return linuxOrigin;
    },
    all() {
      const pids = listFolder('/proc').filter((name) => /^\d+$/.test(name));
      return pids.length > 0 ? pids.flatMap((pid) => readStat(Number(pid)) ?? []) : undefined;
    },
    find: readStat,
  };
}

function readStat(pid: number): ProcessEntry | undefined {
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  // The name in brackets may hold anything. After it come fields 3 (state) to 22 (start time) of proc(5).
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
  const [state, parent, group, session] = fields;
  const start = fields[19];
  if (start === undefined) return undefined;
  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    session: Number(session),
    start,
    isZombie: state === 'Z',
  };
}

/** `lstart` is last, because it has spaces. It is a date to the second, so it also tells one boot from another. */
const PS_COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart'];
const PS_TIMEOUT_MS = 5000;
const PS_MAX_BYTES = 2 ** 26;

function psTable(): ProcessTable {
  let listing: { entries: ProcessEntry[] | undefined } | undefined;
  const all = (): ProcessEntry[] | undefined => {
    listing ??= { entries: despiteFailure('listing the processes', () => parsePs(runPs())) };
    return listing.entries;
  };
  return {
    // So that a Linux container that shares the workspace does not look for these ids among its own.
    origin: () => ({ namespace: process.platform }),
    all,
    find: (pid) => all()?.find((entry) => entry.pid === pid),
  };
}

function runPs(): string {
  return execFileSync('/bin/ps', ['-A', ...PS_COLUMNS.flatMap((column) => ['-o', `${column}=`])], {
    // A start must read the same in every language and time zone.
    env: { LC_ALL: 'C', TZ: 'UTC0' },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: PS_TIMEOUT_MS,
    maxBuffer: PS_MAX_BYTES,
  });
}

export function parsePs(output: string): ProcessEntry[] {
  return output.split('\n').flatMap((line) => {
    const [pid, parent, group, state, ...start] = line.trim().split(/\s+/);
    if (state === undefined) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      start: start.join(' '),
      isZombie: state.startsWith('Z'),
    };
  });
}

function emptyTable(): ProcessTable {
  return { origin: () => ({ namespace: process.platform }), all: () => undefined, find: () => undefined };
}
