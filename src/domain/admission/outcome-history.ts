import { LIMITS } from '../limits.js';
import { foldName } from '../tasks/series.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import type { Ending } from './endings.js';

/** What a breaker can hold. */
export interface Subject {
  readonly kind: 'agent' | 'series';
  readonly name: string;
}

/** The latest endings of one subject, by date. It stays short, because a success makes the older ones moot. */
export interface Trail {
  readonly endings: readonly Ending[];
  readonly reset?: { readonly seq: number; readonly at: string };
}

export const NO_TRAIL: Trail = { endings: [] };

export function keyOf({ kind, name }: Subject): string {
  return `${kind} ${foldName(name)}`;
}

export function subjectsOf(agent: string | undefined, series: string | undefined): Subject[] {
  const subjects: Subject[] = agent === undefined ? [] : [{ kind: 'agent', name: agent }];
  return series === undefined ? subjects : [...subjects, { kind: 'series', name: series }];
}

/** All that its ending may count for. */
export function subjectsOfTask({ assignment: { agent }, verdict, series }: Task): Subject[] {
  const wasPassedOn = verdict?.agent !== undefined && foldName(verdict.agent) !== foldName(agent ?? '');
  return [...subjectsOf(agent, series), ...subjectsOf(wasPassedOn ? verdict.agent : undefined, undefined)];
}

/** It replaces an earlier ending of the same attempt. */
export function withEnding(trail: Trail, ending: Ending): Trail {
  if (isForgiven(trail, ending)) return trail;
  const others = trail.endings.filter(({ startSeq }) => startSeq !== ending.startSeq);
  const place = others.findLastIndex(({ at }) => at <= ending.at) + 1;
  const endings = others.toSpliced(place, 0, ending);
  // Only a success from before this ending is surely in the past.
  const success = endings.findLastIndex(({ outcome }, index) => index <= place && outcome === 'success');
  return { ...trail, endings: endings.slice(Math.max(success, endings.length - LIMITS.trailEndings, 0)) };
}

/** The endings since the last success, as of `nowMs`, with those of the open attempts among them. */
export function rowOf(trail: Trail, ofOpenAttempts: readonly Ending[], nowMs: number): Ending[] {
  const endings = [...trail.endings, ...ofOpenAttempts.filter((ending) => !isForgiven(trail, ending))]
    .filter(({ at }) => hasHappened(at, nowMs))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.startSeq - b.startSeq);
  return endings.slice(endings.findLastIndex(({ outcome }) => outcome === 'success') + 1);
}

/** A reset covers the failures that were on disk by then, closed or not. */
function isForgiven({ reset }: Trail, { startSeq, at, outcome }: Ending): boolean {
  return reset !== undefined && outcome !== 'success' && startSeq < reset.seq && at <= reset.at;
}
