import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { nameKey } from '../input/names.js';
import type { AttemptFact, Observation } from '../ledger/events.js';
import { LIMITS } from '../limits.js';
import { inPhase } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import type { OpenAttempt, SubjectState } from './breaker.js';
import { agentBehind, endingOf } from './endings.js';
import { keyOf, type OutcomeHistory, type Subject, subjectsOfTask } from './outcome-history.js';

/** What admission needs of a ledger. `replay` gives it one in which the refused attempts never happened. */
export interface History {
  task(id: string): Task | undefined;
  openTasks(): Iterable<Task>;
  outcomesOf(subject: Subject): OutcomeHistory;
}

/** What an open attempt means to the breakers. Undefined if it is simply running, as most are. */
export function factOf(task: Task, seen: Observation, nowMs: number): AttemptFact | undefined {
  const ending = endingOf(task, seen);
  // After a rejection no worker is at it, until it is sent back.
  const running = inPhase(task, seen).breakers === 'probe' && task.verdict?.sentBack !== false;
  if (!ending && (running || task.unstarted)) return undefined;
  if (!ending || hasHappened(ending.at, nowMs))
    return { task_id: task.id, outcome: ending?.outcome, at: ending?.at, running: running || undefined };
  // Its marker is dated in the future, so it has no outcome yet, and is no running probe either.
  return { task_id: task.id };
}

export type Look = (task: Task) => AttemptFact | undefined;

/** Looks at the files as they are, and at deadlines as of `nowMs`. */
export function lookingAt(env: DecisionEnv, nowMs: number): Look {
  return (task) =>
    factOf(task, classify(task, { ...env.factsOf(task), nowMs }, env.stallAfterMs).seen, nowMs);
}

/** The state of each agent and series. It reads the files only of those that are asked about. */
export class SubjectStates {
  readonly history: History;
  readonly #nowMs: number;
  readonly #look: Look;
  readonly #facts = new Map<Task, AttemptFact | undefined>();
  readonly #open = new Map<string, { subject: Subject; tasks: Task[] }>();

  constructor(history: History, look: Look, nowMs: number) {
    this.history = history;
    this.#look = look;
    this.#nowMs = nowMs;
    for (const task of history.openTasks()) {
      for (const subject of subjectsOfTask(task)) {
        const entry = this.#open.get(keyOf(subject)) ?? { subject, tasks: [] };
        entry.tasks.push(task);
        this.#open.set(keyOf(subject), entry);
      }
    }
  }

  /** The subjects that have open tasks. */
  busy(): Subject[] {
    return [...this.#open.values()].map(({ subject }) => subject);
  }

  of(subject: Subject): SubjectState {
    const outcomes = this.history.outcomesOf(subject);
    const open = (this.#open.get(keyOf(subject))?.tasks ?? [])
      .map((task) => ({ task, fact: this.#factOf(task) }))
      .filter((attempt) => subject.kind === 'series' || isOfAgent(attempt, subject.name));
    return { subject, outcomes, open: withoutMoot(open, outcomes, this.#nowMs), nowMs: this.#nowMs };
  }

  #factOf(task: Task): AttemptFact | undefined {
    if (!this.#facts.has(task)) this.#facts.set(task, this.#look(task));
    return this.#facts.get(task);
  }
}

function isOfAgent({ task, fact }: OpenAttempt, name: string): boolean {
  return nameKey(agentBehind(task, fact?.outcome) ?? '') === nameKey(name);
}

/** Drops facts from before the last success, and caps the rest, because a dispatch stores those that it used. */
function withoutMoot(open: OpenAttempt[], { endings }: OutcomeHistory, nowMs: number): OpenAttempt[] {
  const known = open.filter(({ fact }) => fact);
  if (known.length === 0) return open;
  const successTimes = [...endings, ...known.flatMap(({ fact }) => fact ?? [])].flatMap(({ outcome, at }) =>
    outcome === 'success' && at && hasHappened(at, nowMs) ? at : [],
  );
  const lastSuccessAt = successTimes.sort().at(-1) ?? '';
  const lastActive = ({ task, fact }: OpenAttempt): string =>
    fact?.at && fact.at > task.workingSince ? fact.at : task.workingSince;
  const latest = known
    .filter((attempt) => lastActive(attempt) >= lastSuccessAt)
    .sort((a, b) => Date.parse(lastActive(b)) - Date.parse(lastActive(a)))
    .slice(0, LIMITS.endingsOfASubject);
  return [...open.filter(({ fact }) => !fact), ...latest];
}
