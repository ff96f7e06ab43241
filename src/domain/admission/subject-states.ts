import type { DecisionEnv } from '../decision-env.js';
import { nameKey } from '../input/names.js';
import type { LedgerState } from '../ledger/state.js';
import { LIMITS } from '../limits.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import type { SubjectState } from './breaker.js';
import { agentBehind } from './endings.js';
import type { OutcomeHistory, Subject } from './history/outcome-history.js';
import { AttemptsOnDisk, type KnownAttempt, type OpenAttempts } from './open-attempts.js';

/** What admission needs of a ledger's past. `replay` gives it one in which the refused attempts never happened. */
export type History = Pick<LedgerState, 'task' | 'outcomesOf'>;

/** The state of each agent and series, as of `nowMs`. */
export class SubjectStates<Open extends OpenAttempts = OpenAttempts> {
  readonly history: History;
  readonly open: Open;
  readonly nowMs: number;

  constructor(history: History, open: Open, nowMs: number) {
    this.history = history;
    this.open = open;
    this.nowMs = nowMs;
  }

  of(subject: Subject): SubjectState {
    const { history, open, nowMs } = this;
    const outcomes = history.outcomesOf(subject);
    const isOwn = ({ task, fact }: { task: Task } & Partial<KnownAttempt>): boolean =>
      subject.kind === 'series' || nameKey(agentBehind(task, fact?.outcome) ?? '') === nameKey(subject.name);
    const known = withoutMoot(open.known(subject).filter(isOwn), outcomes, nowMs);
    const running = (): Task[] => [
      ...open.plain(subject).filter((task) => task.worker.vacancy !== 'to_do' && isOwn({ task })),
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
