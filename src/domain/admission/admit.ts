import type { AdmissionEnv } from '../decision-env.js';
import { nameKey } from '../input/names.js';
import type { Admission, Hold } from './answer.js';
import { type Breaker, breakersOf, streakIn } from './breaker.js';
import { isStrike } from './endings.js';
import { holdsIn } from './hold.js';
import { keyOf, type Subject, subjectsOf } from './outcome-history.js';
import { fallbacksFor, thresholdsFor } from './policy.js';
import type { SubjectStates } from './subject-states.js';

/** The work that someone wants to dispatch. */
export interface WorkToAdmit {
  readonly agent?: string;
  readonly series?: string;
  readonly title?: string;
}

/** Asks the circuit breakers of the work's agent and series whether it may be dispatched now. */
export function admit(work: WorkToAdmit, subjectStates: SubjectStates, env: AdmissionEnv): Admission {
  const breakers = breakersFacing(work, subjectStates, env);
  const blocks = holdsIn(breakers, (id) => subjectStates.history.task(id));
  const onlyTheAgent = blocks.length > 0 && blocks.every(({ agent }) => agent !== null);
  return {
    admitted: blocks.length === 0,
    series: work.series ?? null,
    probe: blocks.length === 0 && breakers.length > 0,
    retry_at:
      blocks
        .map(({ retry_at }) => retry_at)
        .sort()
        .at(-1) ?? null,
    fallback_agent: (onlyTheAgent ? fallbackFor(work, subjectStates, env) : undefined) ?? null,
    blocks,
  };
}

/** Every current hold, agents first. A series gets the thresholds of the agent that tried it last. */
export function allHolds(
  mayBeHeld: Iterable<Subject>,
  subjectStates: SubjectStates,
  env: AdmissionEnv,
): Hold[] {
  const subjects = new Map(
    [...mayBeHeld, ...subjectStates.busy()].map((subject) => [keyOf(subject), subject]),
  );
  const breakers = [...subjects.values()].flatMap((subject) => {
    if (subjectStates.isBlank(subject)) return [];
    const subjectState = subjectStates.of(subject);
    const last = streakIn(subjectState).at(-1);
    return last ? breakersOf(subjectState, thresholdsFor(env.policy, last.agent), env) : [];
  });
  const place = ({ agent, series, retry_at, rule }: Hold): string =>
    [agent === null, retry_at, rule, nameKey(agent ?? series ?? '')].join(' ');
  return holdsIn(breakers, (id) => subjectStates.history.task(id)).sort((a, b) =>
    place(a) < place(b) ? -1 : 1,
  );
}

function breakersFacing(
  { agent, series }: WorkToAdmit,
  subjectStates: SubjectStates,
  env: AdmissionEnv,
): Breaker[] {
  const thresholds = thresholdsFor(env.policy, agent);
  return subjectsOf(agent, series).flatMap((subject) =>
    breakersOf(subjectStates.of(subject), thresholds, env),
  );
}

/** Another agent to offer. Not one that has failed the series since its last success, or work would bounce. */
function fallbackFor(
  { agent = '', series, title }: WorkToAdmit,
  subjectStates: SubjectStates,
  env: AdmissionEnv,
): string | undefined {
  const streak = series === undefined ? [] : streakIn(subjectStates.of({ kind: 'series', name: series }));
  const failed = streak.flatMap((ending) => (isStrike(ending.outcome) ? nameKey(ending.agent ?? '') : []));
  const names = [series, title].flatMap((name) => name ?? []);
  return fallbacksFor(env.policy, agent, names).find(
    (other) =>
      !failed.includes(nameKey(other)) &&
      breakersFacing({ agent: other, series }, subjectStates, env).every(
        ({ retryAtMs }) => retryAtMs === undefined,
      ),
  );
}
