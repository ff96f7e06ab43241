import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import type { Facts } from '../detection/facts.js';
import type { AttemptFact, Observation } from '../ledger/events.js';
import { endingOf } from '../state/endings.js';
import { keyOf, type Subject, subjectsOfTask } from '../state/outcome-history.js';
import { inPhase, phaseOf } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';

/** An open attempt whose files say something. */
export interface KnownAttempt {
  readonly task: Task;
  readonly fact: AttemptFact;
}

/** What the breakers ask about open attempts. The files answer now, and `replay` answers for the past. */
export interface OpenAttempts {
  known(subject: Subject): KnownAttempt[];
  /** The rest, which are simply running. */
  plain(subject: Subject): Task[];
  /** Those that take up a place: the agent's, or with no agent all. */
  atWork(agent?: Subject): Task[];
}

/** What an open attempt means to the breakers. Undefined if it is simply running, as most are. */
export function factOf(task: Task, seen: Observation, nowMs: number): AttemptFact | undefined {
  const ending = endingOf(task, seen);
  const running = isRunning(task, seen);
  if (!ending && (running || task.worker.vacancy === 'to_do')) return undefined;
  // A marker that is dated in the future gives no outcome yet, and is no running probe either.
  if (!ending || !hasHappened(ending.at, nowMs)) return { task_id: task.id };
  const { outcome, at, cause, retryAt } = ending;
  return { task_id: task.id, outcome, at, cause, retry_at: retryAt, running: running || undefined };
}

/** After a rejection no worker is at it, until it is sent back. */
export function isRunning(task: Task, seen: Observation): boolean {
  return inPhase(task, seen).breakers === 'probe' && task.review?.sentBack !== false;
}

/** A worker that lives keeps its place though it is late or has delivered something, until it says that it has ended. */
function isAtWork(task: Task, seen: Observation, process: Facts['process']): boolean {
  if (task.worker.waiting || task.worker.check) return false;
  if (phaseOf(task, seen) === 'ended_asking') return false;
  return isRunning(task, seen) || (process === 'alive' && inPhase(task, seen).judge !== 'yes');
}

/** The open tasks as their files are, with deadlines as of `nowMs`. It looks only at those that it is asked about. */
export class AttemptsOnDisk implements OpenAttempts {
  readonly #bySubject = new Map<string, { subject: Subject; tasks: Task[] }>();
  readonly #tasks: Task[];
  readonly #seen: Map<Task, Observation>;
  readonly #facts = new Map<Task, AttemptFact | undefined>();
  readonly #env: DecisionEnv;
  readonly #nowMs: number;

  /** `seen` saves a second look at tasks that the caller has classified. */
  constructor(tasks: Iterable<Task>, env: DecisionEnv, nowMs: number, seen = new Map<Task, Observation>()) {
    this.#env = env;
    this.#nowMs = nowMs;
    this.#seen = seen;
    // There may be hundreds of waiters, and only one whose work was rejected means anything to the breakers.
    this.#tasks = [...tasks].filter(({ worker, review }) => !worker.waiting || review);
    for (const task of this.#tasks) {
      for (const subject of subjectsOfTask(task)) {
        const entry = this.#bySubject.get(keyOf(subject)) ?? { subject, tasks: [] };
        entry.tasks.push(task);
        this.#bySubject.set(keyOf(subject), entry);
      }
    }
  }

  /** The subjects that have open tasks. */
  busy(): Subject[] {
    return [...this.#bySubject.values()].map(({ subject }) => subject);
  }

  /** From now on, the task is taken not to be running, whatever else its files say. */
  takeAsWaiting(task: Task): void {
    this.#facts.set(task, { ...this.#factOf(task), task_id: task.id, running: undefined });
  }

  known(subject: Subject): KnownAttempt[] {
    return this.#tasksOf(subject).flatMap((task) => {
      const fact = this.#factOf(task);
      return fact ? { task, fact } : [];
    });
  }

  plain(subject: Subject): Task[] {
    return this.#tasksOf(subject).filter((task) => !this.#factOf(task));
  }

  atWork(agent?: Subject): Task[] {
    return (agent ? this.#tasksOf(agent) : this.#tasks).filter((task) =>
      isAtWork(task, this.#seenOf(task), this.#env.factsOf(task).process),
    );
  }

  #tasksOf(subject: Subject): Task[] {
    return this.#bySubject.get(keyOf(subject))?.tasks ?? [];
  }

  #factOf(task: Task): AttemptFact | undefined {
    if (!this.#facts.has(task)) this.#facts.set(task, factOf(task, this.#seenOf(task), this.#nowMs));
    return this.#facts.get(task);
  }

  #seenOf(task: Task): Observation {
    const env = this.#env;
    const seen =
      this.#seen.get(task) ??
      classify(task, { ...env.factsOf(task), nowMs: this.#nowMs }, env.stallAfterMs).seen;
    this.#seen.set(task, seen);
    return seen;
  }
}
