import type { DecisionEnv } from '../decision-env.js';
import type { Draft } from '../ledger/events.js';
import type { LedgerState } from '../state/state.js';
import { ofAttempt } from '../tasks/task.js';
import { decideRecord } from './decide-attempt.js';
import { seriesOfTitle } from './series-of-title.js';

/** What an agent client says of its own subagents, whichever client it is. */
export type SubagentEvent =
  | { readonly kind: 'started'; readonly id: string; readonly agent: string }
  /** It comes before or after `started`, and for a subagent in the foreground only at its end. */
  | { readonly kind: 'described'; readonly id: string; readonly agent: string; readonly title?: string }
  | { readonly kind: 'finished'; readonly id: string; readonly message: string }
  /** `code` is the client's name for the error. */
  | { readonly kind: 'failed'; readonly id: string; readonly reason: string; readonly code?: string }
  /** A subagent in the foreground failed, and the client does not say which. */
  | { readonly kind: 'unnamed_failed'; readonly title: string | undefined; readonly reason: string }
  /** Its parent has its result, or has stopped it. */
  | { readonly kind: 'settled'; readonly id: string; readonly status: 'done' | 'cancelled' }
  /** The parent has every result that is finished so far. */
  | { readonly kind: 'results_received' }
  | { readonly kind: 'session_ended' };

/** Records a subagent's title. That can arrive after the subagent has failed, and must not start a new attempt. */
export function decideDescribe(
  state: LedgerState,
  command: { task_id: string; agent?: string; title: string | undefined; session: string },
  env: DecisionEnv,
): Draft[] {
  const { task_id, title } = command;
  const task = state.task(task_id);
  if (!task) return decideRecord(state, command, env);
  if (title === undefined || title === task.assignment.title) return [];
  const at = env.now();
  const title_key = seriesOfTitle(state, { title, at, repo: task.assignment.repo }, env.host);
  return [{ type: 'amend', ...ofAttempt(task, at), title, title_key }];
}
