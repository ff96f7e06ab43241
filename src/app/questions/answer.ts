import * as z from 'zod/mini';
import { answerRouteOf, decideAnswer } from '../../domain/attempts/decide-question.js';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import { ANSWER_PLACEHOLDER } from '../../views/next-command.js';
import type { Context } from '../context.js';
import { Alarm } from '../loop.js';
import type { RunReport } from '../run/job.js';
import { limitFields, type RunLimits, type RunOptions, runOptionFields } from '../run/options.js';
import { statusOf } from '../tasks/statuses.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';

/** Those of `retry` apply if the worker has ended. */
export interface AnswerOptions extends RunLimits, RunOptions {
  /** Rejects with `needs_retry` if the worker has ended, and so starts no command. */
  no_retry?: boolean;
}

/** It has the fields of a `retry` if it was one. */
export interface AnswerReport extends WriteReport, Partial<Pick<RunReport, 'exit_code' | 'cause'>> {}

const optionsSchema = z.strictObject({ no_retry: field.flag, ...limitFields, ...runOptionFields });

/** A worker that has asked without waiting is as a rule about to end, or to ask again. */
const WINDING_UP_MS = 10_000;
const POLL_MS = 100;

export async function answer(
  context: Context,
  id: string,
  text: string,
  options: AnswerOptions = {},
): Promise<AnswerReport> {
  const taskId = field.validate(field.taskId, id);
  const note = field.validate(field.message, text, 'the answer: ');
  if (note === ANSWER_PLACEHOLDER)
    throw new WatcherError(
      'bad_input',
      `${note} only stands for your answer: put your own words in its place`,
    );
  const { signal } = field.validate(optionsSchema, options);
  const given = await giveToAsk(context, taskId, note, signal);
  if (given) return given;
  const { no_retry, ...ofRetry } = options;
  if (!no_retry) return (await import('../run/retry.js')).retry(context, taskId, { ...ofRetry, note });
  const { next_command } = statusOf(context, await context.view((state) => requireTask(state, taskId)));
  throw new WatcherError(
    'needs_retry',
    `the worker of "${taskId}" has ended, so it has to be started again with the answer; next: \`${next_command}\``,
  );
}

/** Undefined if the worker has ended. */
async function giveToAsk(
  context: Context,
  id: string,
  text: string,
  signal: AbortSignal | undefined,
): Promise<WriteReport | undefined> {
  const { env } = context;
  const endMs = performance.now() + WINDING_UP_MS;
  const { stop, end } = context.lifetimes.begin(signal);
  try {
    while (performance.now() < endMs) {
      stop.throwIfAborted();
      const route = await context.view((state) => answerRouteOf(requireTask(state, id), env));
      if (route === 'retry') return undefined;
      if (route === 'terminal')
        throw new WatcherError('already_running', `"${id}" asks in its own terminal: answer it there`);
      const { events, state } = await context.ledger.update((now) =>
        decideAnswer(requireTask(now, id), text, env),
      );
      if (events.length > 0) return await writeReport(context, events, [requireTask(state, id)]);
      await new Alarm().sleep(POLL_MS, stop);
    }
  } finally {
    end();
  }
  throw new WatcherError(
    'already_running',
    `the worker of "${id}" is still running, but is not waiting in \`ask\`: answer again once it has ended`,
  );
}
