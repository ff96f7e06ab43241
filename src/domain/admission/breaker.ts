import type { Thresholds } from '../config/policy.js';
import type { BreakerEnv } from '../decision-env.js';
import { stallsAtMs } from '../detection/classify.js';
import type { EmptyScope } from '../ledger/events.js';
import { type Ending, endingIn } from '../state/endings.js';
import { type OutcomeHistory, type Subject, streakOf } from '../state/outcome-history.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import type { KnownAttempt } from './open-attempts.js';
import { type Trip, tripsOf } from './rules.js';

/** The ended and the open attempts of one agent or series, as of `nowMs`. */
export interface SubjectState {
  readonly subject: Subject;
  readonly outcomes: OutcomeHistory;
  readonly known: readonly KnownAttempt[];
  running(): Task[];
  readonly nowMs: number;
}

/** A tripped rule. It refuses until `retryAtMs`; if that is unset, the next dispatch is its probe (trial run). */
export interface Breaker {
  readonly subject: Subject;
  readonly trip: Trip;
  readonly retryAtMs?: number;
  /** The probe that is under way. */
  readonly probe?: Task;
}

const FILE_CLOCK_SKEW_MS = 60_000;

/** The endings since the last success, including those of open attempts. */
export function streakIn({ outcomes, known, nowMs }: SubjectState): Ending[] {
  const endings = known.flatMap(({ task, fact }) => endingIn(task, fact) ?? []);
  return streakOf(outcomes, endings, nowMs);
}

export function breakersOf(subjectState: SubjectState, thresholds: Thresholds, env: BreakerEnv): Breaker[] {
  const { subject, nowMs } = subjectState;
  return tripsOf(subject.kind, streakIn(subjectState), thresholds).flatMap((trip): Breaker | [] => {
    const source = trip.rule === 'series_zero_source' && sourceOf(trip);
    const freshAfterMs = Math.max(trip.sinceMs, nowMs - thresholds.series_zero_source.fresh);
    if (source && env.arrivalIn(source, freshAfterMs, nowMs + FILE_CLOCK_SKEW_MS)) return [];
    if (nowMs < trip.untilMs) return { subject, trip, retryAtMs: trip.untilMs };

    const running = runningSince(subjectState, trip.untilMs);
    const [probe] = running;
    if (!probe) return { subject, trip };
    if (subject.kind === 'agent')
      return { subject, trip, ...probeOfAgent(running, thresholds.probe_hold, nowMs) };
    // A probe holds a series until it ends or stalls. If signs of life delay the stall, we only say when to ask again.
    const stalledMs = Math.max(...running.map((task) => stallsAtMs(task, env.stallAfterMs))) + 1;
    return { subject, trip, probe, retryAtMs: stalledMs > nowMs ? stalledMs : nowMs + thresholds.probe_hold };
  });
}

/** Where the gate last found the source empty. A close that overrode the gate does not say. */
export function sourceOf({ causes }: Trip): EmptyScope | undefined {
  return causes.findLast(({ empty }) => empty?.source)?.empty?.source;
}

export function diagnosisOf({ causes }: Trip): string | undefined {
  return causes.findLast(({ empty }) => empty?.diagnosis)?.empty?.diagnosis;
}

function startMs({ worker }: Task): number {
  return Date.parse(worker.since);
}

/** Any dispatch after the wait is a probe, whether or not it asked to be admitted. Oldest first. */
function runningSince({ running, nowMs }: SubjectState, sinceMs: number): Task[] {
  return running()
    .filter((task) => startMs(task) >= sinceMs && hasHappened(task.worker.since, nowMs))
    .sort((a, b) => startMs(a) - startMs(b));
}

/** A probe holds an agent for `holdMs` at most, and tasks that start during it do not extend that. */
function probeOfAgent(running: readonly Task[], holdMs: number, nowMs: number): Partial<Breaker> {
  let probing = { probe: running[0], retryAtMs: Number.NEGATIVE_INFINITY };
  for (const probe of running) {
    if (startMs(probe) >= probing.retryAtMs) probing = { probe, retryAtMs: startMs(probe) + holdMs };
  }
  return nowMs < probing.retryAtMs ? probing : {};
}
