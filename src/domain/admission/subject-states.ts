import type { DecisionEnv } from '../decision-env.js';
import { nameKey } from '../input/names.js';
import { LIMITS } from '../limits.js';
import { agentBehind } from '../state/endings.js';
import type { OutcomeHistory, Subject } from '../state/outcome-history.js';
import { keyOf, subjectsOf } from '../state/outcome-history.js';
import type { Cost } from '../state/recent-costs.js';
import type { LedgerState } from '../state/state.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import type { SubjectState } from './breaker.js';
import { AttemptsOnDisk, type KnownAttempt, type OpenAttempts } from './open-attempts.js';

/** What admission needs of a ledger's past. `replay` gives it one in which the refused attempts never happened. */
export type History = Pick<LedgerState, 'task' | 'outcomesOf' | 'costsOfDayBefore'>;

/** The state of each agent and series, as of `nowMs`. */
export class SubjectStates<Open extends OpenAttempts = OpenAttempts> {
  readonly history: History;
  readonly open: Open;
  readonly nowMs: number;
  // A line of waiters asks the same questions many times.
  readonly #states = new Map<string, SubjectState>();
  readonly #atWork = new Map<string | undefined, Task[]>();
  #costs: Cost[] | undefined;

  constructor(history: History, open: Open, nowMs: number) {
    this.history = history;
    this.open = open;
    this.nowMs = nowMs;
  }

  costs(): Cost[] {
    this.#costs ??= this.history.costsOfDayBefore(this.nowMs);
    return this.#costs;
  }

  atWork(agent: string | undefined): Task[] {
    const tasks = this.#atWork.get(agent) ?? this.open.atWork(subjectsOf(agent, undefined)[0]);
    this.#atWork.set(agent, tasks);
    return tasks;
  }

  of(subject: Subject): SubjectState {
    const state = this.#states.get(keyOf(subject)) ?? this.#workOut(subject);
    this.#states.set(keyOf(subject), state);
    return { ...state, subject };
  }

  #workOut(subject: Subject): SubjectState {
    const { history, open, nowMs } = this;
    const outcomes = history.outcomesOf(subject);
    const isOwn = ({ task, fact }: { task: Task } & Partial<KnownAttempt>): boolean =>
      subject.kind === 'series' || nameKey(agentBehind(task, fact?.outcome) ?? '') === nameKey(subject.name);
    const known = withoutMoot(open.known(subject).filter(isOwn), outcomes, nowMs);
    const running = (): Task[] => [
      ...open
        .plain(subject)
        .filter((task) => task.worker.vacancy !== 'to_do' && !task.worker.waiting && isOwn({ task })),
      ...known.flatMap(({ task, fact }) => (fact.running ? task : [])),
    ];
    return { subject, outcomes, known, running, nowMs };
  }
}

export function statesOnDisk(
  ledger: History & Pick<LedgerState, 'openTasks'>,
  env: DecisionEnv,
  nowMs: number,
): SubjectStates<AttemptsOnDisk> {
  return new SubjectStates(ledger, new AttemptsOnDisk(ledger.openTasks(), env, nowMs), nowMs);
}

/** Drops the facts that the last success has made moot, and caps the rest, because a dispatch stores those that it used. */
function withoutMoot(known: KnownAttempt[], { endings }: OutcomeHistory, nowMs: number): KnownAttempt[] {
  if (known.length === 0) return known;
  const successTimes = [...endings, ...known.map(({ fact }) => fact)].flatMap(({ outcome, at }) =>
    outcome === 'success' && at && hasHappened(at, nowMs) ? at : [],
  );
  const lastSuccessMs = Date.parse(successTimes.sort().at(-1) ?? '') || Number.NEGATIVE_INFINITY;
  const mattersUntilMs = ({ task, fact }: KnownAttempt): number =>
    Math.max(...[task.worker.since, fact.at, fact.retry_at].flatMap((at) => (at ? Date.parse(at) : [])));
  return known
    .map((attempt) => ({ attempt, untilMs: mattersUntilMs(attempt) }))
    .filter(({ untilMs }) => untilMs >= lastSuccessMs)
    .sort((a, b) => b.untilMs - a.untilMs)
    .slice(0, LIMITS.endingsOfASubject)
    .map(({ attempt }) => attempt);
}

/** The tasks that count towards a `max_running`, the oldest first. `own` is the one that asks for a place. */
export function placesTaken(agent: string | undefined, states: SubjectStates, own?: Task): Task[] {
  return states
    .atWork(agent)
    .filter((task) => agent === undefined || nameKey(task.assignment.agent ?? '') === nameKey(agent))
    .filter((task) => hasHappened(task.worker.since, states.nowMs))
    .filter((task) => !own || (task.id !== own.id && !waitsBehind(task, own)))
    .sort((a, b) => a.attempt.startSeq - b.attempt.startSeq);
}

/** Tasks that were all recorded first and are run afterwards go in order, or each would wait for all the others. */
function waitsBehind({ attempt: { startSeq }, worker: { supervisor, process } }: Task, own: Task): boolean {
  return own.worker.supervisor !== undefined && startSeq > own.attempt.startSeq && !supervisor && !process;
}
