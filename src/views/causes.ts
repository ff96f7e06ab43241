import { type Cause, knownCause } from '../domain/run/causes.js';
import type { TaskStatus } from './task-status.js';

const REMEDIES: Record<Cause, string> = {
  usage_limit: 'run it again once the limit has reset, or give it to another agent',
  auth: "mend the agent's login, key or credit, or give it to another agent",
  overload: 'the fault was with the provider, so run it again in a while',
  not_started: 'mend the command, or what blocked it, and run it again',
  killed: 'find out what ended it before you run it again',
  idle: 'see in its log what it was waiting for before you run it again',
  no_answer: 'see in its log how far it came before you run it again',
  denied: 'allow the worker the tools that it needs, and run it again',
  timeout: 'give it more time, or a smaller task',
  turn_limit: 'allow it more turns, or give it a smaller task',
  context_limit: 'give it less to read, or a smaller task',
  check_failed: "give the worker the check's output, and run it again",
};

/** What to do about a failure of this cause. Work that was delivered is to be read first, whatever ended it. */
export function remedyFor({ cause, group }: Pick<TaskStatus, 'cause' | 'group'>): string | undefined {
  const known = knownCause(cause);
  return known && group === 'failed_or_crashed' ? REMEDIES[known] : undefined;
}
