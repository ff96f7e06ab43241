import * as z from 'zod/mini';
import { decideAsk } from '../../domain/attempts/decide-question.js';
import { asQuestion } from '../../domain/detection/open-question.js';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import type { Answer, Task } from '../../domain/tasks/task.js';
import { identifyProcess, stateOfProcesses } from '../../system/processes/process.js';
import type { Context } from '../context.js';
import { Alarm, Outage, SWEEP_MS } from '../loop.js';
import { workersTask } from '../tasks/workers-task.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';

export interface AskOptions {
  /** The default is `WATCHER_TASK_ID`. */
  task_id?: string;
  /** Returns once the question is recorded. The worker should then end, and is run again with the answer. */
  no_wait?: boolean;
  /** A duration such as `10m`, after which the call rejects with `timed_out`. The question stands. */
  timeout?: string;
  signal?: AbortSignal;
  /** Told when the database goes away. The wait goes on. */
  on_warning?: (message: string) => void;
}

export interface AskReport extends WriteReport {
  /** Null with `no_wait`. */
  answer: string | null;
}

const UNTIL_ENDED_MS = 3000;

const optionsSchema = z.strictObject({
  task_id: z.optional(field.taskId),
  no_wait: field.flag,
  timeout: z.optional(field.duration),
  signal: field.abortSignal,
  on_warning: field.listener<string>(),
});

export async function ask(context: Context, question: string, options: AskOptions = {}): Promise<AskReport> {
  const given = field.validate(field.message, question, 'the question: ');
  const { task_id, no_wait, timeout = Infinity, signal, on_warning } = field.validate(optionsSchema, options);
  const start = await workersTask(context, task_id);
  // As the ledger will have it, since its answer is found by it.
  const text = asQuestion(context.secrets.of(start).mask(given));
  const endMs = performance.now() + timeout;
  const [alarm, outage] = [new Alarm(), new Outage(context.store, on_warning)];
  const { stop, end } = context.lifetimes.begin(signal);
  const until = async (isReady: (task: Task) => boolean): Promise<Task> => {
    for (;;) {
      stop.throwIfAborted();
      const task = await outage.tolerate(context.view((state) => requireTask(state, start.id)));
      if (task && isReady(task)) return task;
      // `cancel` closes first. A script that got its turn back would go on with no answer until it was ended.
      if (task?.worker.supervisor && task.closure?.status === 'cancelled')
        await new Alarm().sleep(UNTIL_ENDED_MS, stop);
      if (task) assertStillOurs(start, task);
      if (performance.now() >= endMs)
        throw new WatcherError(
          'timed_out',
          `no answer came in ${options.timeout}: ask again, or end and be run again with it`,
        );
      await alarm.sleep(Math.min(SWEEP_MS, endMs - performance.now()), stop);
    }
  };
  try {
    const asked = { text, asker: no_wait ? undefined : identifyProcess(process.pid) };
    let events: WriteReport['events'] = [];
    let task = start;
    if (!no_wait) await context.store.subscribe(alarm.ring, stop);
    while (events.length === 0) {
      await until((now) => !isAnothersTurn(now, text));
      const update = await context.ledger.update((state) => {
        const now = requireTask(state, start.id);
        return isAnothersTurn(now, text) ? [] : decideAsk(now, asked, context.env);
      });
      [events, task] = [update.events, requireTask(update.state, start.id)];
    }
    if (no_wait) return { ...(await writeReport(context, events, [task])), answer: null };

    const lastAnswer = ({ worker: { answers } }: Task): Answer | undefined =>
      answers?.findLast(({ question }) => question === text);
    const earlierAt = lastAnswer(task)?.at;
    task = await until((now) => (lastAnswer(now)?.at ?? earlierAt) !== earlierAt);
    return { ...(await writeReport(context, events, [task])), answer: lastAnswer(task)?.text ?? null };
  } finally {
    end();
  }
}

/** A task has one question at a time, so that an answer cannot reach the wrong one of a worker's processes. */
function isAnothersTurn({ worker: { question }, closure }: Task, text: string): boolean {
  return !closure && !!question && question.text !== text && stateOfProcesses(question.asker) === 'alive';
}

function assertStillOurs(start: Task, { id, closure, worker }: Task): void {
  if (closure)
    throw new WatcherError(
      'already_closed',
      `"${id}" was closed as ${closure.status} with no answer: stop working on it`,
    );
  if (worker.since !== start.worker.since)
    throw new WatcherError('task_changed', `"${id}" was handed out again with no answer: stop working on it`);
}
