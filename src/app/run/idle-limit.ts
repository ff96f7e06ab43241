import { setTimeout as sleep } from 'node:timers/promises';
import { classify } from '../../domain/detection/classify.js';
import { isAwaitingAnswer } from '../../domain/detection/open-question.js';
import type { Task } from '../../domain/tasks/task.js';
import { debug } from '../../system/debug.js';
import type { Context } from '../context.js';

const LOOKS = 10;
const PAUSE_MS = { least: 50, most: 5000 };

/**
 * `run --idle-timeout`. It counts its own pauses in which nothing new was seen, and compares no dates, so that neither a
 * laptop's sleep nor a wrong clock ends a worker.
 */
export class IdleLimit {
  readonly #context: Context;
  readonly #taskId: string;
  readonly #limitMs: number;
  #task: Task | undefined;
  #hasPrinted = false;
  #lastSigns = '';

  constructor(context: Context, taskId: string, limitMs: number) {
    this.#context = context;
    this.#taskId = taskId;
    this.#limitMs = limitMs;
  }

  notePrinting(): void {
    this.#hasPrinted = true;
  }

  /** Resolves with the reason once the worker has been idle for too long, and rejects if it ends before. */
  async passed(ended: AbortSignal): Promise<string> {
    const pauseMs = Math.min(Math.max(this.#limitMs / LOOKS, PAUSE_MS.least), PAUSE_MS.most);
    for (let idleMs = 0; idleMs < this.#limitMs; ) {
      await sleep(pauseMs, undefined, { signal: ended });
      const isActive = this.#hasPrinted || (await this.#showsOtherSigns()) || this.#hasPrinted;
      this.#hasPrinted = false;
      idleMs = isActive ? 0 : idleMs + pauseMs;
    }
    return `showed no activity for ${this.#limitMs / 1000}s`;
  }

  async #showsOtherSigns(): Promise<boolean> {
    const { ledger, env } = this.#context;
    try {
      this.#task = await ledger.view((state) => state.task(this.#taskId));
    } catch (error) {
      debug('looking for signs of life', error);
    }
    if (!this.#task) return false;
    const facts = env.factsOf(this.#task);
    const { seen, activeMs } = classify(this.#task, facts, env.stallAfterMs);
    const before = this.#lastSigns;
    this.#lastSigns = `${activeMs} ${this.#task.worker.answers?.at(-1)?.at}`;
    return this.#lastSigns !== before || (seen.question !== undefined && isAwaitingAnswer(this.#task, facts));
  }
}
