import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { MarkerOwners } from '../../domain/attempts/marker-owners.js';
import type { DecisionEnv } from '../../domain/decision-env.js';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import type { LedgerState } from '../../domain/state/state.js';
import { evolve } from '../../domain/tasks/evolve.js';
import { OF_PROMPT } from '../../domain/tasks/series.js';
import type { Task } from '../../domain/tasks/task.js';
import { repositoryAround } from '../../system/git/checkout.js';
import { digest } from '../../system/ids.js';
import { oneLine, shorten } from '../../views/text.js';
import type { Context } from '../context.js';
import type { ImportSource } from '../ledger/import.js';
import { statusOf } from '../tasks/statuses.js';
import type { Batch, BatchOptions, BatchReport } from './batch.js';
import { batchOptionFields, runBatch } from './batch.js';
import type { Job } from './job.js';
import type { ListLine } from './list-file.js';
import { readList } from './list-file.js';
import { PROMPT, withPrompt } from './options.js';
import type { RunRequest } from './run.js';
import { jobOf, runRequestSchema } from './run.js';

/** The other options of `run` hold for each task, unless its line says otherwise. */
export interface ListRequest
  extends Omit<RunRequest, 'task_id' | 'command' | keyof BatchOptions | keyof typeof NOT_FOR_A_LIST>,
    BatchOptions {
  /** Lines of `ID PROMPT`, or of JSON with `task_id`, `prompt` and options of that task's own. */
  from: ImportSource;
  /** An argument that is exactly `{prompt}` becomes the line's prompt. */
  command?: readonly string[];
}

const NOT_FOR_A_LIST = {
  task_id: 'each line has its own',
  tty: 'its workers share no terminal',
  attach: 'its workers print to their logs',
  override: 'its tasks wait for the breakers',
  best_effort: 'its tasks wait in the ledger',
  on_start: 'on_notice tells of each start',
};
const TITLE_CHARS = 80;

const requestSchema = z.looseObject({
  from: z.union([field.path, z.custom<ImportSource>((given) => Symbol.asyncIterator in Object(given))]),
  ...batchOptionFields,
});

/** Checks the whole list, puts in line those of its tasks that have not been started, and sees them to their end. */
export async function runList(context: Context, request: ListRequest): Promise<BatchReport> {
  const { from, signal, detached, on_notice, on_wait, ...shared } = field.validate(requestSchema, request);
  assertFitsAList(shared);
  const lines = await readList(from, context.options.cwd);
  const jobs: Batch['jobs'][number][] = [];
  const skipped: Batch['skipped'] = [];
  const clashes = await context.ledger.view((state) => new Clashes(state, context.env));
  for (const line of lines) {
    try {
      const asked = requestOf(context, line, shared);
      const known = await context.ledger.view((state) => state.task(line.task_id));
      if (known && !isYetToStart(context, known)) {
        skipped.push({ task_id: known.id, message: whySkipped(context, known, asked) });
        continue;
      }
      const job = await jobOf(context, asked);
      clashes.refuse(job);
      jobs.push({ ...job, prompt: line.prompt, takesUp: known });
    } catch (error) {
      if (!(error instanceof WatcherError)) throw error;
      throw new WatcherError(error.code, line.where + error.message);
    }
  }
  const warnings = jobs.some(({ command, prompt }) =>
    command.some((word) => word !== prompt && word.includes(PROMPT)),
  )
    ? [`${PROMPT} is replaced only as a whole argument; in a shell line, write "$WATCHER_PROMPT"`]
    : [];
  warnings.push(...jobs.flatMap(({ worktree }) => worktree?.warnings ?? []));
  return runBatch(context, { jobs, skipped, warnings }, { signal, detached, on_notice, on_wait });
}

function requestOf(context: Context, { task_id, prompt, options }: ListLine, shared: object): RunRequest {
  assertFitsAList(options);
  const asked = { ...shared, ...options, task_id, when_admitted: true } as RunRequest;
  const { command, dir = '.', title, series, parent } = field.validate(runRequestSchema, asked);
  if (command[0] === PROMPT)
    throw new WatcherError('bad_input', `${PROMPT} cannot be the program; name one before it`);
  // Masked before it is cut, or half a secret would stay.
  const start = shorten(oneLine(context.secrets.screen({ title: prompt, dir }, command).title), TITLE_CHARS);
  const repo = repositoryAround(resolve(context.options.cwd, dir));
  return {
    ...asked,
    command: withPrompt(command, prompt),
    title: title ?? start,
    series: series ?? (parent ? undefined : OF_PROMPT + digest(JSON.stringify([prompt, repo]))),
  };
}

function assertFitsAList(options: Record<string, unknown>): void {
  for (const [name, why] of Object.entries(NOT_FOR_A_LIST))
    if (options[name]) throw new WatcherError('bad_input', `a list takes no ${name}, as ${why}`);
}

/** It has never had a worker: it was left waiting with no process, or its set-up or its command failed to start. */
function isYetToStart(context: Context, task: Task): boolean {
  const { attempt, worker, review, closure, work } = task;
  if (review || closure || worker.process || work?.files) return false;
  const { next_action, cause } = statusOf(context, task);
  if (worker.waiting) return attempt.number === 1 && next_action === 'resume';
  return worker.supervisor !== undefined && (cause === 'setup_failed' || cause === 'not_started');
}

function whySkipped(context: Context, task: Task, asked: RunRequest): string {
  if (asked.series !== undefined && task.series !== asked.series)
    return 'the id is that of a task with another prompt';
  const { next_action, waiting } = statusOf(context, task);
  if (waiting) return 'already waiting';
  return next_action === 'resume'
    ? `interrupted, and \`${context.options.program} resume\` goes on`
    : 'already started';
}

/** What no two tasks may share. They are recorded in one step, so the ledger cannot tell. */
class Clashes {
  readonly #markers: MarkerOwners;
  readonly #owners = new Map<string, string>();
  readonly #at: string;

  constructor(state: LedgerState, env: DecisionEnv) {
    this.#markers = new MarkerOwners(env.eventsDir, state.openTasks());
    this.#at = env.now();
  }

  refuse({ dispatch, worktree }: Job): void {
    this.#markers.claim(evolve(undefined, { ...dispatch, type: 'dispatch', at: this.#at, attempt: 1 }));
    for (const [what, name] of [
      ['key', dispatch.key],
      ['branch', worktree && `${worktree.branch} of ${worktree.repo}`],
    ]) {
      const owner = name && this.#owners.get(`${what} ${name}`);
      if (owner)
        throw new WatcherError('bad_input', `"${owner}" has the ${what} ${name} too; give each task its own`);
      this.#owners.set(`${what} ${name}`, dispatch.task_id);
    }
  }
}
