import { type Cause, knownCause } from '../domain/run/causes.js';
import type { TaskStatus } from './task-status.js';

const REMEDIES: Record<Cause, string> = {
  usage_limit: 'retry it once the limit has reset, or give it to another agent',
  auth: "mend the agent's login, key or credit, or give it to another agent",
  overload: 'the fault was with the provider, so retry it in a while',
  not_started: 'mend what blocked it and retry it, or give another command with `retry ID -- COMMAND`',
  setup_failed: 'mend worktree.setup, or what it needs, and retry it',
  killed: 'find out what ended it before you retry it',
  idle: 'see with `tail` what it was waiting for before you retry it',
  no_answer: 'see with `tail` how far it came before you retry it',
  denied: 'allow the worker the tools that it needs, as with `retry ID -- COMMAND`',
  timeout: 'let it go on, give it more time with `retry --timeout`, or give it a smaller task',
  turn_limit: 'let it go on, allow it more turns, or give it a smaller task',
  context_limit: 'give it less to read, or a smaller task',
  check_failed: "give the worker the check's output, as `retry` does",
};

/** What to do about a failure of this cause. Work that was delivered is to be read first, whatever ended it. */
export function remedyFor({ cause, group }: Pick<TaskStatus, 'cause' | 'group'>): string | undefined {
  const known = knownCause(cause);
  return known && group === 'failed_or_crashed' ? REMEDIES[known] : undefined;
}
