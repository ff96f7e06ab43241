import { classify } from '../../domain/detection/classify.js';
import { isJudgedElsewhere } from '../../domain/hosts/hosts.js';
import { isAccepted } from '../../domain/ledger/vocabulary.js';
import { inPhase, mayStillBeAtWork } from '../../domain/tasks/phase.js';
import { isVerdictOutdated } from '../../domain/tasks/review.js';
import type { Task } from '../../domain/tasks/task.js';
import { storedVerdictReport, type VerdictReport, verdictReport } from '../../views/verdict-report.js';
import type { Context } from '../context.js';
import { hasMovedOn, investigate } from './investigate.js';

/** How long a pull request's running checks are left alone. */
const ASK_AGAIN_MS = 30_000;

/** With no verdict, the task has failed, asks a question, or was closed as a failure. */
export interface Acceptance {
  readonly accepted: boolean;
  readonly verdict?: VerdictReport;
}

/** For `wait --accepted`. It stores nothing, and runs a check only once for one delivery. */
export class Acceptances {
  readonly #context: Context;
  readonly #signal: AbortSignal;
  readonly #judged = new Map<string, { answer?: Acceptance; untilMs: number }>();

  constructor(context: Context, signal: AbortSignal) {
    this.#context = context;
    this.#signal = signal;
  }

  /** Of a task that would end a plain wait. Undefined if it is too early to say. */
  async of(task: Task): Promise<Acceptance | undefined> {
    const { env } = this.#context;
    const facts = env.factsOf(task);
    const { seen } = classify(task, facts, env.stallAfterMs);
    if (inPhase(task, seen).wait === 'failed') return { accepted: false };
    const { review, closure } = task;
    const isBorneOut = closure?.verified && review && isAccepted(review.verdict);
    const stands = !closure || isBorneOut || review?.isApproved || review?.isAfterClose;
    if (review && stands && !isVerdictOutdated(task, { seen, branch: facts.branch }))
      return by(storedVerdictReport(task));
    if (isJudgedElsewhere(task, facts)) return task.closure && { accepted: task.closure.verified };
    if (mayStillBeAtWork(task, seen, facts.process)) return undefined;

    const delivery = JSON.stringify([
      task.id,
      task.attempt.number,
      task.worker.since,
      seen.marker_at,
      facts.branch?.work?.tip,
    ]);
    const known = this.#judged.get(delivery);
    if (known && performance.now() < known.untilMs) return known.answer;
    const judgement = await investigate(this.#context, task, { facts, signal: this.#signal });
    // The next look judges what was committed during the check.
    if (hasMovedOn(this.#context, judgement)) return undefined;
    const answer = judgement.isUndecided ? undefined : by(verdictReport(judgement));
    this.#judged.set(delivery, { answer, untilMs: answer ? Infinity : performance.now() + ASK_AGAIN_MS });
    return answer;
  }
}

function by(verdict: VerdictReport): Acceptance {
  return { accepted: verdict.accepted, verdict };
}
