import { admit } from '../admission/admit.js';
import type { Admission } from '../admission/answer.js';
import { workOf } from '../admission/decide-admission.js';
import { type History, SubjectStates } from '../admission/subject-states.js';
import type { AdmissionEnv } from '../decision-env.js';
import type { HandOut, LedgerEvent, Observation } from '../ledger/events.js';
import { isHandOut } from '../ledger/events.js';
import type { BreakerRule, Outcome } from '../ledger/vocabulary.js';
import { advance } from '../state/advance.js';
import { isStrike } from '../state/endings.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { OutcomeHistories } from '../state/outcome-histories.js';
import { RecentCosts } from '../state/recent-costs.js';
import type { LedgerState } from '../state/state.js';
import type { Task } from '../tasks/task.js';
import { isoTime } from '../time.js';
import { PastAttempts, type Start } from './past-attempts.js';

/** Refused attempts, by how they went on to end. */
export interface Refusals {
  blocked: number;
  failures_saved: number;
  successes_blocked: number;
  empty_runs_saved: number;
}

export interface ReplayTotals extends Refusals {
  attempts: number;
  /** An attempt counts under each rule that refuses it. */
  rules: Record<BreakerRule, Refusals>;
  /** The first of the successes that would have been blocked. */
  blocked_successes: { task_id: string; attempt: number; at: string; rules: BreakerRule[] }[];
  /** The dispatches that asked the breakers at the time, and whether this policy gives each the same answer. */
  recorded: { admissions: number; agreed: number; disagreed: { task_id: string; seq: number }[] };
}

/** How an attempt turned out, and when its files first said so. */
export interface Hindsight {
  readonly outcome: Outcome | undefined;
  readonly seen: Observation | undefined;
}

type HindsightOf = (startSeq: number) => Hindsight | undefined;
type ReplayEnv = Pick<AdmissionEnv, 'policy' | 'stallAfterMs'>;

const LISTED = 100;

/** Replays a ledger under a policy. An attempt that the policy refuses is taken not to have run, so trips nothing. */
export class Replay {
  readonly totals: ReplayTotals = {
    attempts: 0,
    ...noRefusals(),
    rules: {
      agent_infra: noRefusals(),
      agent_evidence: noRefusals(),
      series_failing: noRefusals(),
      series_zero_source: noRefusals(),
      max_running: noRefusals(),
      max_cost: noRefusals(),
    },
    blocked_successes: [],
    recorded: { admissions: 0, agreed: 0, disagreed: [] },
  };
  readonly #histories: OutcomeHistories;
  readonly #costs: RecentCosts;
  readonly #refused = new Set<number>();
  readonly #openInFact: PastAttempts;
  /** Without those that the policy refuses. */
  readonly #openIfTried: PastAttempts;
  readonly #hindsight: HindsightOf;
  readonly #env: ReplayEnv;

  constructor(storage: KeyValueStore, hindsight: HindsightOf, env: ReplayEnv) {
    this.#histories = new OutcomeHistories(storage);
    this.#costs = new RecentCosts(storage);
    this.#openInFact = new PastAttempts(env.stallAfterMs);
    this.#openIfTried = new PastAttempts(env.stallAfterMs);
    this.#hindsight = hindsight;
    this.#env = env;
  }

  onEvent(event: LedgerEvent, state: LedgerState): void {
    if (event.type === 'reset') this.#histories.reset(event);
    if (!('task_id' in event)) return;
    const { task, ended } = advance(state, event);
    if (isHandOut(event) && event.admission) this.#compare(event, task, state);
    // A `run` that has not asked the breakers is about to be queued, and counts once it is admitted.
    const mayStart = event.type === 'reopen' || (isHandOut(event) && (event.admission || !event.supervisor));
    const isFirst = task.attempt.startSeq === event.seq || state.task(task.id)?.worker.waiting !== undefined;
    if (mayStart && isFirst && !task.worker.waiting) this.#ask(event, task, state);
    if (ended && !this.#refused.has(ended.task.attempt.startSeq)) this.#histories.add(ended);
    if (!this.#refused.has(task.attempt.startSeq)) this.#costs.note(event, task, undefined);
    this.#track(task);
  }

  /** Checks a recorded answer. It uses the real history, because that is what the answer was based on. */
  #compare(event: HandOut, task: Task, state: LedgerState): void {
    const { admitted, probe } = this.#admit(event, task, state, this.#openInFact);
    const { recorded } = this.totals;
    recorded.admissions += 1;
    if (admitted === (event.admission?.override === undefined) && probe === event.admission?.probe)
      recorded.agreed += 1;
    else if (recorded.disagreed.length < LISTED)
      recorded.disagreed.push({ task_id: task.id, seq: event.seq });
  }

  #ask(event: Start, task: Task, state: LedgerState): void {
    this.totals.attempts += 1;
    // The owner would have overridden this policy too.
    if (isHandOut(event) && event.admission?.override !== undefined) return;
    const history: History = {
      task: (id) => state.task(id),
      outcomesOf: (subject) => this.#histories.of(subject),
      costsOfDayBefore: (nowMs) => this.#costs.ofDayBefore(nowMs, []),
    };
    const { blocks } = this.#admit(event, task, history, this.#openIfTried);
    if (blocks.length === 0) return;

    this.#refused.add(task.attempt.startSeq);
    const outcome = this.#hindsight(task.attempt.startSeq)?.outcome;
    const rules = blocks.map(({ rule }) => rule);
    for (const tally of [this.totals, ...rules.map((rule) => this.totals.rules[rule])]) {
      tally.blocked += 1;
      tally.failures_saved += Number(isStrike(outcome));
      tally.successes_blocked += Number(outcome === 'success');
      tally.empty_runs_saved += Number(outcome === 'empty');
    }
    if (outcome === 'success' && this.totals.blocked_successes.length < LISTED)
      this.totals.blocked_successes.push({
        task_id: task.id,
        attempt: task.attempt.number,
        at: event.at,
        rules,
      });
  }

  #track(task: Task): void {
    this.#openInFact.remove(task.id);
    this.#openIfTried.remove(task.id);
    if (task.closure) return;
    const lastSeen = this.#hindsight(task.attempt.startSeq)?.seen;
    this.#openInFact.add(task, lastSeen);
    if (!this.#refused.has(task.attempt.startSeq)) this.#openIfTried.add(task, lastSeen);
  }

  #admit(event: Start, task: Task, history: History, open: PastAttempts): Admission {
    const arrivalAt = isHandOut(event) ? event.admission?.arrival_at : undefined;
    const arrivalMs = Date.parse(arrivalAt ?? '');
    return admit(workOf(task), new SubjectStates(history, open.at(event), Date.parse(event.at)), {
      ...this.#env,
      localTime: isoTime,
      arrivalIn: (_source, afterMs) => (arrivalMs >= Math.floor(afterMs) ? arrivalAt : undefined),
    });
  }
}

function noRefusals(): Refusals {
  return { blocked: 0, failures_saved: 0, successes_blocked: 0, empty_runs_saved: 0 };
}
