import { fallbacksFor, thresholdsFor } from '../config/policy.js';
import type { AdmissionEnv } from '../decision-env.js';
import { nameKey } from '../input/names.js';
import { type Ending, effectsOf, isStrike } from '../state/endings.js';
import { keyOf, type Subject, subjectsOf } from '../state/outcome-history.js';
import type { Task } from '../tasks/task.js';
import type { Admission, Hold } from './answer.js';
import { type Breaker, breakersOf, streakIn } from './breaker.js';
import { allCapsReached, capsReached } from './caps.js';
import { heldName, holdsIn } from './hold.js';
import type { AttemptsOnDisk } from './open-attempts.js';
import type { SubjectStates } from './subject-states.js';

/** The work that someone wants to dispatch. */
export interface WorkToAdmit {
  readonly agent?: string;
  readonly series?: string;
  readonly title?: string;
  /** As the dispatch would leave it, if it has an id yet. */
  readonly task?: Task;
}

/** Asks the circuit breakers of the work's agent and series whether it may be dispatched now. */
export function admit(work: WorkToAdmit, states: SubjectStates, env: AdmissionEnv): Admission {
  const breakers = breakersFacing(work, states, env);
  const blocks = [...holdsIn(breakers, states.history, env), ...capsReached(work, states, env)];
  const onlyTheAgent = blocks.length > 0 && blocks.every(({ agent }) => agent !== null);
  const retryTimes = blocks.map(({ retry_at }) => retry_at).sort();
  return {
    admitted: blocks.length === 0,
    series: work.series ?? null,
    probe: blocks.length === 0 && breakers.length > 0,
    retry_at: retryTimes.at(-1) ?? null,
    fallback_agent: (onlyTheAgent ? fallbackFor(work, states, env) : undefined) ?? null,
    blocks,
  };
}

/** Every current hold, those of series last. A series gets the thresholds of the agent that tried it last. */
export function allHolds(
  mayBeHeld: Iterable<Subject>,
  states: SubjectStates<AttemptsOnDisk>,
  env: AdmissionEnv,
): Hold[] {
  const subjects = new Map([...mayBeHeld, ...states.open.busy()].map((subject) => [keyOf(subject), subject]));
  const breakers = [...subjects.values()].flatMap((subject) => {
    const subjectState = states.of(subject);
    const last = streakIn(subjectState).at(-1);
    return last ? breakersOf(subjectState, thresholdsFor(env.policy, last.agent), env) : [];
  });
  const place = (hold: Hold): string =>
    [hold.series !== null, hold.retry_at, hold.rule, nameKey(heldName(hold))].join(' ');
  return [...holdsIn(breakers, states.history, env), ...allCapsReached(states, env)].sort((a, b) =>
    place(a) < place(b) ? -1 : 1,
  );
}

function breakersFacing({ agent, series }: WorkToAdmit, states: SubjectStates, env: AdmissionEnv): Breaker[] {
  const thresholds = thresholdsFor(env.policy, agent);
  return subjectsOf(agent, series).flatMap((subject) => breakersOf(states.of(subject), thresholds, env));
}

/** Another agent to offer. Not one that has failed the series since its last success, or work would bounce. */
function fallbackFor(
  { agent = '', series, title, task }: WorkToAdmit,
  states: SubjectStates,
  env: AdmissionEnv,
): string | undefined {
  const streak = series === undefined ? [] : streakIn(states.of({ kind: 'series', name: series }));
  const failed = streak.flatMap((ending) =>
    isStrike(ending.outcome) && !isOfProvider(ending) ? nameKey(ending.agent ?? '') : [],
  );
  const names = [series, title].flatMap((name) => name ?? []);
  const wouldBeAdmitted = (other: string): boolean =>
    breakersFacing({ agent: other, series }, states, env).every(({ retryAtMs }) => retryAtMs === undefined) &&
    capsReached({ agent: other, task }, states, env).length === 0;
  return fallbacksFor(env.policy, agent, names).find(
    (other) => !failed.includes(nameKey(other)) && wouldBeAdmitted(other),
  );
}

/** A limit or an outage says nothing of whether the agent can do this work. */
function isOfProvider(ending: Ending): boolean {
  return ending.cause !== undefined && effectsOf(ending)?.series === 'nothing';
}
