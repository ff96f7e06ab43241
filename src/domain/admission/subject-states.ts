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

/** Looks at the files as they are, and at deadlines as of `nowMs`. */
export function lookingAt(env: DecisionEnv, nowMs: number): (task: Task) => AttemptFact | undefined {
  return (task) =>
    factOf(task, classify(task, { ...env.factsOf(task), nowMs }, env.stallAfterMs).seen, nowMs);
}

/** The state of each agent and series. It reads the files only of those that are asked about. */
export class SubjectStates {
  readonly history: History;
  readonly nowMs: number;
  readonly #look: (task: Task) => AttemptFact | undefined;
  readonly #facts = new Map<Task, AttemptFact | undefined>();
  #open: Map<string, { subject: Subject; tasks: Task[] }> | undefined;

  constructor(history: History, look: (task: Task) => AttemptFact | undefined, nowMs: number) {
    this.history = history;
    this.#look = look;
    this.nowMs = nowMs;
  }

  /** The subjects that have open tasks. */
  busy(): Subject[] {
    return [...this.#bySubject().values()].map(({ subject }) => subject);
  }

  /** No attempt of it has ended, as is so of most series. */
  isBlank(subject: Subject): boolean {
    const { tasks = [] } = this.#bySubject().get(keyOf(subject)) ?? {};
    return this.history.outcomesOf(subject).endings.length === 0 && !tasks.some((task) => this.#factOf(task));
  }

  of(subject: Subject): SubjectState {
    const outcomes = this.history.outcomesOf(subject);
    const tasks = this.#bySubject().get(keyOf(subject))?.tasks ?? [];
    const open = tasks
      .map((task) => ({ task, fact: this.#factOf(task) }))
      .filter((attempt) => subject.kind === 'series' || isOfAgent(attempt, subject.name));
    return { subject, outcomes, open: withoutMoot(open, outcomes, this.nowMs), nowMs: this.nowMs };
  }

  #factOf(task: Task): AttemptFact | undefined {
    if (!this.#facts.has(task)) this.#facts.set(task, this.#look(task));
    return this.#facts.get(task);
  }

  #bySubject(): Map<string, { subject: Subject; tasks: Task[] }> {
    if (this.#open) return this.#open;
    this.#open = new Map();
    for (const task of this.history.openTasks()) {
      for (const subject of subjectsOfTask(task)) {
        const entry = this.#open.get(keyOf(subject)) ?? { subject, tasks: [] };
        entry.tasks.push(task);
        this.#open.set(keyOf(subject), entry);
      }
    }
    return this.#open;
  }
}

function isOfAgent({ task, fact }: OpenAttempt, name: string): boolean {
  return nameKey(agentBehind(task, fact?.outcome) ?? '') === nameKey(name);
}

/** Drops facts from before the last success, and caps the rest, because a dispatch stores those that it used. */
function withoutMoot(
  open: readonly OpenAttempt[],
  { endings }: OutcomeHistory,
  nowMs: number,
): OpenAttempt[] {
  const known = open.filter(({ fact }) => fact);
  if (known.length === 0) return [...open];
  const lastSuccessAt = [...endings, ...known.map(({ fact }) => fact)].reduce(
    (last, each) =>
      each?.outcome === 'success' && each.at && each.at > last && hasHappened(each.at, nowMs)
        ? each.at
        : last,
    '',
  );
  const lastActive = ({ task, fact }: OpenAttempt): string =>
    fact?.at && fact.at > task.workingSince ? fact.at : task.workingSince;
  const latest = known
    .filter((attempt) => lastActive(attempt) >= lastSuccessAt)
    .sort((a, b) => Date.parse(lastActive(b)) - Date.parse(lastActive(a)))
    .slice(0, LIMITS.endingsOfASubject);
  return [...open.filter(({ fact }) => !fact), ...latest];
}
