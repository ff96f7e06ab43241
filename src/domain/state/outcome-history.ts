import { nameKey } from '../input/names.js';
import { LIMITS } from '../limits.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import { type Ending, effectsOf, isStrike } from './endings.js';

/** What a breaker can hold. */
export interface Subject {
  readonly kind: 'agent' | 'series';
  readonly name: string;
}

/** The latest endings of one subject, by date. It stays short, because a success makes the older ones moot. */
export interface OutcomeHistory {
  readonly endings: readonly Ending[];
  readonly reset?: { readonly seq: number; readonly at: string };
}

export function keyOf({ kind, name }: Subject): string {
  return `${kind} ${nameKey(name)}`;
}

export function subjectsOf(agent: string | undefined, series: string | undefined): Subject[] {
  const subjects: Subject[] = agent === undefined ? [] : [{ kind: 'agent', name: agent }];
  return series === undefined ? subjects : [...subjects, { kind: 'series', name: series }];
}

/** The subjects that the task's ending can count for: its agent, its series, and the agent that was judged. */
export function subjectsOfTask({ assignment: { agent }, review, series }: Task): Subject[] {
  const wasPassedOn = review?.agent !== undefined && nameKey(review.agent) !== nameKey(agent ?? '');
  return [...subjectsOf(agent, series), ...subjectsOf(wasPassedOn ? review.agent : undefined, undefined)];
}

/** Adds an ending in date order. It replaces an earlier ending of the same attempt. */
export function withEnding(outcomes: OutcomeHistory, ending: Ending): OutcomeHistory {
  if (isForgiven(outcomes, ending)) return outcomes;
  const others = outcomes.endings.filter(({ startSeq }) => startSeq !== ending.startSeq);
  const place = others.findLastIndex(({ at }) => at <= ending.at) + 1;
  const endings = others.toSpliced(place, 0, ending);
  // Cut only at a success up to this ending: a later one may be dated in the future.
  const success = endings.findLastIndex(({ outcome }, index) => index <= place && outcome === 'success');
  const lasting = sinceLast(isSuccessful, endings.slice(0, success + 1));
  const kept = [...lasting, ...endings.slice(Math.max(success, 0))];
  return { ...outcomes, endings: kept.slice(-LIMITS.endingsOfASubject) };
}

/** The endings since the last success, as of `nowMs`, with those of the open attempts among them. */
export function streakOf(
  outcomes: OutcomeHistory,
  ofOpenAttempts: readonly Ending[],
  nowMs: number,
): Ending[] {
  const endings = [...outcomes.endings, ...ofOpenAttempts.filter((ending) => !isForgiven(outcomes, ending))]
    .filter(({ at }) => hasHappened(at, nowMs))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.startSeq - b.startSeq);
  return withoutEchoes(sinceLast(isSuccessful, endings));
}

/** The endings after the last that `clears` them, and the usage limits from before it that still stand. */
export function sinceLast(clears: (ending: Ending) => boolean, endings: readonly Ending[]): Ending[] {
  let standing: Ending[] = [];
  for (const ending of endings) {
    if (clears(ending)) standing = standing.filter((earlier) => outlasts(earlier, ending));
    else standing.push(ending);
  }
  return standing;
}

/** Work that was under way when a limit was reached does not show that the limit is gone. */
function outlasts({ at, retryAt }: Ending, later: Ending): boolean {
  return retryAt !== undefined && later.at < retryAt && later.startedAt < at;
}

function isSuccessful({ outcome }: Ending): boolean {
  return outcome === 'success';
}

/** A parent that fails because its child did is not counted: the two are one failure. */
function withoutEchoes(streak: readonly Ending[]): Ending[] {
  const failures = streak.filter(({ outcome }) => isStrike(outcome));
  const echoes = new Set(failures.map((child) => child.parent && echoOf(child, failures)));
  return streak.filter((ending) => !echoes.has(ending));
}

function echoOf(child: Ending, failures: readonly Ending[]): Ending | undefined {
  const parent = failures.findLast(
    ({ taskId, startSeq }) => taskId === child.parent && startSeq < child.startSeq,
  );
  // Retries that each name the last one as their parent must still add up.
  const isChainOfRetries = parent?.parent !== undefined && parent.at < child.startedAt;
  // Whatever its child did, an agent that is out of credit must be held.
  return !parent || isChainOfRetries || effectsOf(parent)?.agent === 'held' ? undefined : parent;
}

/** A reset covers the failures that were on disk by then, closed or not. */
function isForgiven({ reset }: OutcomeHistory, { startSeq, at, outcome }: Ending): boolean {
  return reset !== undefined && outcome !== 'success' && startSeq < reset.seq && at <= reset.at;
}
