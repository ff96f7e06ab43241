import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { asQuestion, isAwaitingAnswer } from '../detection/open-question.js';
import { WatcherError } from '../errors.js';
import { otherHostOf } from '../hosts/hosts.js';
import type { TaskEvent } from '../ledger/events.js';
import { type Draft, NOTHING_SEEN } from '../ledger/events.js';
import { evolve, seenAs } from '../tasks/evolve.js';
import { phaseOf } from '../tasks/phase.js';
import type { Question, Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';

/** By which way an answer can reach a worker. `later` is one that has asked, and neither waits nor has ended. */
export type AnswerRoute = 'ask' | 'terminal' | 'later' | 'retry';

export function decideAsk(task: Task, asked: Omit<Question, 'at'>, env: DecisionEnv): Draft[] {
  assertOpen(task);
  const host = otherHostOf(task, env.host);
  if (host) throw new WatcherError('other_host', `"${task.id}" is being worked on at ${host}: ask there`);
  return observed(
    task,
    { type: 'ask', ...ofAttempt(task, env.now()), ...asked, text: asQuestion(asked.text) },
    env,
  );
}

/** Nothing unless an `ask` waits for it. */
export function decideAnswer(task: Task, text: string, env: DecisionEnv): Draft[] {
  return answerRouteOf(task, env) === 'ask'
    ? observed(task, { type: 'answer', ...ofAttempt(task, env.now()), text }, env)
    : [];
}

/** For a prompt in the worker's terminal that has been dealt with there. */
export function decideWithdraw(task: Task, env: DecisionEnv): Draft[] {
  return task.worker.question?.in_terminal
    ? observed(task, { type: 'withdraw', ...ofAttempt(task, env.now()) }, env)
    : [];
}

export function answerRouteOf(task: Task, env: DecisionEnv): AnswerRoute {
  assertOpen(task);
  const facts = env.factsOf(task);
  const { seen } = classify(task, facts, env.stallAfterMs);
  if (seen.question === undefined) {
    throw new WatcherError(
      'bad_input',
      `"${task.id}" has asked nothing: \`watcher retry ${task.id} --note TEXT\` sends its work back with a note`,
    );
  }
  if (phaseOf(task, seen) === 'ended_asking')
    return task.worker.session && !task.worker.supervisor ? 'terminal' : 'retry';
  if (task.worker.question?.asker && isAwaitingAnswer(task, facts)) return 'ask';
  return task.worker.session ? 'terminal' : 'later';
}

/** The event and the state that follows from it, so that watchers and other hosts hear of that at once. */
function observed(task: Task, event: Draft<TaskEvent>, env: DecisionEnv): Draft[] {
  const { bulletin, seen: { signals } = NOTHING_SEEN } = task.worker;
  const after = seenAs(evolve(task, event), { ...NOTHING_SEEN, signals });
  const { seen } = classify(after, env.factsOf(after), env.stallAfterMs);
  return [event, { type: 'observe', ...ofAttempt(task, event.at), seen, bulletin }];
}

function assertOpen({ id, closure }: Task): void {
  if (!closure) return;
  throw new WatcherError(
    'already_closed',
    `"${id}" is already closed as ${closure.status}, so it has no questions: \`watcher reopen\` starts a new attempt`,
  );
}
