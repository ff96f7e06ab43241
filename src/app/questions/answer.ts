import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/ledger/state.js';
import { answerRouteOf, decideAnswer } from '../../domain/questions/decide-question.js';
import type { Context } from '../context.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';
import { Alarm } from '../watch/loop.js';

export interface AnswerOptions {
  /** Rejects with `needs_retry` if the worker has ended, and so starts no command. */
  no_retry?: boolean;
  signal?: AbortSignal;
}

const optionsSchema = z.strictObject({ no_retry: field.flag, signal: field.abortSignal });

/** A worker that has asked without waiting is as a rule about to end, or to ask again. */
const WINDING_UP_MS = 10_000;
const POLL_MS = 100;

export async function answer(
  context: Context,
  id: string,
  text: string,
  options: AnswerOptions = {},
): Promise<WriteReport> {
  const taskId = field.validate(field.taskId, id);
  const words = field.validate(field.message, text, 'the answer: ');
  const { signal } = field.validate(optionsSchema, options);
  const given = await giveToAsk(context, taskId, words, signal);
  if (given) return given;
  throw new WatcherError(
    'bad_input',
    `no \`ask\` of "${taskId}" is waiting: dispatch it again with the answer, and record it`,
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
