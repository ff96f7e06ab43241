import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { asQuestion, isAwaitingAnswer } from '../detection/open-question.js';
import { WatcherError } from '../errors.js';
import { otherHostOf } from '../hosts/hosts.js';
import { type Draft, type EventOf, NOTHING_SEEN } from '../ledger/events.js';
import { noteOn } from '../run/decide-worker-end.js';
import { evolve } from '../tasks/evolve.js';
import { phaseOf } from '../tasks/phase.js';
import type { Question, Task } from '../tasks/task.js';

type Observe = Draft<EventOf<'observe'>>;

/** By which way an answer can reach a worker. `later` is one that has asked, and neither waits nor has ended. */
export type AnswerRoute = 'ask' | 'terminal' | 'later' | 'retry';

export function decideAsk(task: Task, asked: Omit<Question, 'at'>, env: DecisionEnv): Observe[] {
  assertOpen(task);
  const host = otherHostOf(task, env.host);
  if (host) throw new WatcherError('other_host', `"${task.id}" is being worked on at ${host}: ask there`);
  return [observedAfter(task, { asked: { ...asked, text: asQuestion(asked.text) } }, env)];
}

/** Nothing unless an `ask` waits for it. */
export function decideAnswer(task: Task, answer: string, env: DecisionEnv): Observe[] {
  return answerRouteOf(task, env) === 'ask' ? [observedAfter(task, { answer }, env)] : [];
}

/** For a prompt in the worker's terminal that has been dealt with there. */
export function decideWithdraw(task: Task, env: DecisionEnv): Observe[] {
  return task.question?.in_terminal ? [observedAfter(task, { answer: '' }, env)] : [];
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
    return task.workerSession && !task.supervisor ? 'terminal' : 'retry';
  if (task.question?.asker && isAwaitingAnswer(task, facts)) return 'ask';
  return task.workerSession ? 'terminal' : 'later';
}

/** The event has the state that follows from it, so that watchers and other hosts hear of it at once. */
function observedAfter(task: Task, fields: Pick<Observe, 'asked' | 'answer'>, env: DecisionEnv): Observe {
  const seen = { ...NOTHING_SEEN, signals: task.seen?.signals ?? [] };
  const event = { ...noteOn(task, env), ...fields, seen };
  const after = evolve(task, event);
  return { ...event, seen: classify(after, env.factsOf(after), env.stallAfterMs).seen };
}

function assertOpen({ id, closure }: Task): void {
  if (!closure) return;
  throw new WatcherError(
    'already_closed',
    `"${id}" is already closed as ${closure.status}, so it has no questions: \`watcher reopen\` starts a new attempt`,
  );
}
