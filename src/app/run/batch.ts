import type { Budget } from '../../domain/admission/caps.js';
import { budgetsOf } from '../../domain/admission/caps.js';
import type { Entrant } from '../../domain/admission/decide-waiting.js';
import { decideQueue } from '../../domain/admission/decide-waiting.js';
import { isPaced, LISTED_AT_ONCE } from '../../domain/admission/line.js';
import { statesOnDisk } from '../../domain/admission/subject-states.js';
import { policyOf } from '../../domain/config/config.js';
import { evidenceOf } from '../../domain/detection/result-claims.js';
import { messageOf } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { nameKey } from '../../domain/input/names.js';
import type { LedgerEvent, Waiting } from '../../domain/ledger/events.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { INTERRUPTED } from '../../system/processes/interrupter.js';
import { commandFor } from '../../views/next-command.js';
import { oneLine, shorten } from '../../views/text.js';
import { waitInWords } from '../../views/wording.js';
import type { Context } from '../context.js';
import { draftsOf } from '../gate/adjudicate.js';
import { investigate } from '../gate/investigate.js';
import { Alarm, eachOnce, SWEEP_MS } from '../loop.js';
import type { WriteReport } from '../tasks/write-report.js';
import { writeReport } from '../tasks/write-report.js';
import type { Job, RunReport } from './job.js';
import { beginRun, runAttempt } from './job.js';
import type { RunOptions } from './options.js';
import { STOPPED_WAITING } from './waiting.js';

// What `run --from` and `resume` share: many jobs get in line in one step, and this process sees them all to their end.

export interface BatchOptions extends Pick<RunOptions, 'detached' | 'on_notice'> {
  /** Ends the workers and the waits. Those tasks are then interrupted, and `resume` takes them up. */
  signal?: AbortSignal;
  /** Called once, when all the tasks are in line. */
  on_wait?: (report: BatchReport) => void;
}

export const batchOptionFields = {
  detached: field.flag,
  signal: field.abortSignal,
  on_notice: field.listener<string>(),
  on_wait: field.listener<BatchReport>(),
} satisfies Record<keyof BatchOptions, unknown>;

export interface BatchReport extends WriteReport {
  /** The tasks that got in line, in their order. */
  queued: string[];
  /** Those that had delivered before they were interrupted, and get a verdict instead. */
  judged: string[];
  skipped: { task_id: string; message: string }[];
  /** How many run at once, if no `max_running` says. */
  at_once: number | null;
  budgets: Budget[];
  /** 0 unless a worker has failed, or has not been started. */
  exit_code: number;
}

export interface Batch extends Pick<BatchReport, 'skipped' | 'warnings'> {
  readonly jobs: readonly (Omit<Job, 'options'> & Pick<Entrant, 'takesUp'>)[];
  readonly delivered?: readonly Task[];
}

export async function runBatch(context: Context, batch: Batch, options: BatchOptions): Promise<BatchReport> {
  // Bad settings of the breakers are refused before anything is recorded.
  policyOf(context.workspace);
  const { stop, end } = context.lifetimes.begin(options.signal);
  const interruption = new AbortController();
  if (stop.aborted) interruption.abort(INTERRUPTED);
  stop.addEventListener('abort', () => interruption.abort(INTERRUPTED));
  const progress = new BatchProgress(options.on_notice);
  const runs = batch.jobs.map((job) => {
    const { task_id } = job.dispatch;
    const { detached, on_notice } = options;
    const on_start = (): void => progress.started(task_id);
    const whileWaiting = (waiting: Waiting): void => progress.waits(task_id, waiting);
    const own = { detached, on_notice, on_start, signal: interruption.signal, when_admitted: true };
    return { ...beginRun(context, { ...job, whileWaiting, options: own }, 'waiting'), takesUp: job.takesUp };
  });
  try {
    const { events, state } = await context.ledger.update((state) =>
      runs.flatMap(({ job, record, takesUp }, behind) =>
        decideQueue(state, { run: { ...job.dispatch, ...record.inLedger }, takesUp, behind }, context.env),
      ),
    );
    const inLine = runs.flatMap((run) => {
      const task = state.task(run.job.dispatch.task_id);
      return task?.assignment.runId === run.record.current.id ? { run, task } : [];
    });
    const outrun = runs.filter((run) => !inLine.some((each) => each.run === run));
    for (const run of outrun) run.end();
    const skipped = outrun.map(({ job }) => ({
      task_id: job.dispatch.task_id,
      message: 'another call has it, or its key',
    }));
    const plan = planOf(
      context,
      state,
      inLine.map(({ task }) => task),
      { ...batch, skipped: [...batch.skipped, ...skipped] },
    );
    if (options.on_wait && plan.queued.length + plan.judged.length > 0)
      options.on_wait(await reportOn(context, plan, events));

    progress.unfinished = inLine.length;
    void progress.tellOfQuestions(context, stop);
    const endings = await Promise.all([
      ...inLine.map(({ run, task }) =>
        runAttempt(run, { task, events: [] }, 0)
          .catch((error: unknown) => failed(task, error))
          .then((report) => progress.ended(task.id, report))
          .finally(run.end),
      ),
      ...(batch.delivered ?? []).map((task) => judge(context, task, interruption.signal)),
    ]);
    const warnings = [...plan.warnings, ...endings.flatMap(({ warnings }) => warnings)];
    const exit_code = Number(endings.some(({ exit_code }) => exit_code !== 0));
    const written = [...events, ...endings.flatMap((ending) => ending.events)].sort((a, b) => a.seq - b.seq);
    return await reportOn(context, { ...plan, warnings, exit_code }, written);
  } finally {
    for (const run of runs) run.end();
    end();
  }
}

type Plan = Omit<BatchReport, 'events' | 'tasks'>;

export function planOf(
  context: Context,
  state: LedgerState,
  queued: readonly Task[],
  batch: Omit<Batch, 'jobs'>,
): Plan {
  const { env } = context;
  const agents = queued.map(({ assignment }) => nameKey(assignment.agent ?? ''));
  const budgets = budgetsOf(undefined, statesOnDisk(state, env, Date.now()), env);
  return {
    queued: queued.map(({ id }) => id),
    judged: (batch.delivered ?? []).map(({ id }) => id),
    skipped: batch.skipped,
    at_once: queued.some((task) => isPaced(task, env.policy)) ? LISTED_AT_ONCE : null,
    budgets: budgets.filter(({ agent }) => agent === null || agents.includes(nameKey(agent))),
    exit_code: 0,
    warnings: batch.warnings,
  };
}

export async function reportOn(context: Context, plan: Plan, events: LedgerEvent[]): Promise<BatchReport> {
  const ids = [...plan.queued, ...plan.judged];
  const tasks = await context.ledger.view((state) => ids.flatMap((id) => state.task(id) ?? []));
  const report = await writeReport(context, events, tasks);
  return { ...report, ...plan, warnings: [...new Set([...report.warnings, ...plan.warnings])] };
}

async function judge(context: Context, task: Task, signal: AbortSignal): Promise<RunReport> {
  const nothing = { events: [], tasks: [], warnings: [], exit_code: 0, cause: null };
  try {
    // With no evidence to judge, it is for its owner to read.
    if (!task.worker.verifies && evidenceOf(task, context.env.classify(task).resultClaims) === 'none')
      return nothing;
    const judgement = await investigate(context, task, { signal });
    const { events } = await context.ledger.update(await draftsOf(context, judgement, { closes: false }));
    return { ...nothing, events };
  } catch (error) {
    return failed(task, error);
  }
}

/** One task's trouble must not end the others. */
function failed({ id }: Task, error: unknown): RunReport {
  const cause = messageOf(error);
  return { events: [], tasks: [], warnings: [`${id}: ${cause}`], exit_code: 1, cause };
}

const QUESTION_CHARS = 200;

/** Says a line as each worker starts and ends, and one for each question, and each hold that keeps some waiting. */
class BatchProgress {
  unfinished = 0;
  readonly #running = new Set<string>();
  readonly #holds = new Set<string>();
  readonly #onNotice: RunOptions['on_notice'];

  constructor(onNotice: RunOptions['on_notice']) {
    this.#onNotice = onNotice;
  }

  started(id: string): void {
    this.#running.add(id);
    this.#say(`${id} started`);
  }

  waits(id: string, waiting: Waiting): void {
    const wasRunning = this.#running.delete(id);
    const words = waitInWords(waiting);
    const isNewHold = waiting.until !== undefined && !this.#holds.has(words);
    this.#holds.add(words);
    if (wasRunning || isNewHold) this.#say(`${id} is ${words}`);
  }

  /** A worker that waits in `ask` prints only to its log, and the list cannot end without it. */
  async tellOfQuestions({ ledger, options }: Context, stop: AbortSignal): Promise<void> {
    const tell = eachOnce(this.#onNotice);
    const questionsIn = (state: LedgerState): string[] =>
      [...this.#running].flatMap((id) => {
        const text = state.task(id)?.worker.question?.text;
        const command = commandFor('answer', id, options.program);
        return text ? `${id} asks "${shorten(oneLine(text), QUESTION_CHARS)}": ${command}` : [];
      });
    const alarm = new Alarm();
    while (this.#onNotice && !stop.aborted) {
      // The runs report a ledger that cannot be read.
      tell(await ledger.view(questionsIn).catch(() => []));
      await alarm.sleep(SWEEP_MS, stop);
    }
  }

  ended(id: string, report: RunReport): RunReport {
    this.#running.delete(id);
    this.unfinished--;
    if (report.cause !== STOPPED_WAITING) this.#say(`${id} ended: ${report.tasks[0]?.state ?? report.cause}`);
    return report;
  }

  #say(what: string): void {
    const running = this.#running.size;
    this.#onNotice?.(`${what} (${running} under way, ${this.unfinished - running} waiting)`);
  }
}
