import { hostKey } from '../domain/input/names.js';
import { isoTime } from '../domain/time.js';
import type { TaskStatus } from './task-status.js';
import { age, plural, wordOrQuote } from './text.js';

/** Another host that has open tasks, and whose `watch` is not being heard. Its tasks may have moved on. */
export interface SilentHost {
  host: string;
  open: number;
  /** Null if it has never been heard from. */
  heard_at: string | null;
}

const HOST_CHARS = 80;

/** `silences` are in milliseconds, by `hostKey`. */
export function silentHosts(
  tasks: readonly TaskStatus[],
  silences: ReadonlyMap<string, number>,
  limitMs: number,
  nowMs: number,
): SilentHost[] {
  const found = new Map<string, SilentHost>();
  for (const { host, remote, open } of tasks) {
    if (host === null || !remote || !open) continue;
    const silenceMs = silences.get(hostKey(host));
    if (silenceMs !== undefined && silenceMs <= limitMs) continue;
    const heard_at = silenceMs === undefined ? null : isoTime(Math.round(nowMs - silenceMs));
    found.set(hostKey(host), { host, open: (found.get(hostKey(host))?.open ?? 0) + 1, heard_at });
  }
  return [...found.values()];
}

export function hostName(host: string): string {
  return wordOrQuote(host, HOST_CHARS);
}

export function silenceWarning({ host, open, heard_at }: SilentHost, nowMs: number): string {
  const since =
    heard_at === null ? 'has never been heard from' : `has not been heard from for ${age(heard_at, nowMs)}`;
  return `the host ${hostName(host)} ${since}, so its ${plural(open, 'open task')} may have moved on; is \`watcher watch\` running there?`;
}
