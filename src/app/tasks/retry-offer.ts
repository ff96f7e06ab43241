import { existsSync } from 'node:fs';
import type { Hold } from '../../domain/admission/answer.js';
import { resetAwaitedBy } from '../../domain/admission/decide-waiting.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import type { Cause } from '../../domain/tasks/causes.js';
import type { Task } from '../../domain/tasks/task.js';
import { parseDurationMs } from '../../domain/time.js';
import { despiteFailure } from '../../system/debug.js';
import { forAMoment } from '../../system/for-a-moment.js';
import type { RunRecord } from '../../system/workspace/run-records.js';
import { concerns } from '../../views/holds.js';
import { timeLeft } from '../../views/text.js';
import { holdsNow } from '../admission/breakers.js';
import { madeWorktreeAround } from '../branch/made-worktree.js';
import type { Context } from '../context.js';
import { livingWorkers, recordsOf } from './living-workers.js';

const WAITING = ['--when-admitted', '--detach'];

const holdsOf = new WeakMap<Context, () => Hold[] | undefined>();

/** The flags with which `retry` would not be refused, nor end as it did for `cause`. Undefined if there are none. */
export function retryFlags(context: Context, task: Task, cause?: Cause): string[] | undefined {
  const { runId, agent } = task.assignment;
  if (runId === undefined || otherHostOf(task, context.env.host)) return undefined;
  const record = recordsOf(context, task.id).find(runId);
  if (!record || !hasFolder(context, task, record) || livingWorkers(context, task).length > 0)
    return undefined;
  // Whoever reads the offer may have no terminal.
  if (record.limits.tty) return undefined;

  const holds = currentHolds(context)?.filter((hold) => concerns(hold, agent, task.series));
  // Waiting mends a limit or a cap. After any other hold, the same command would most likely fail again.
  if (
    !holds?.every(
      ({ cause, rule }) => cause === 'usage_limit' || rule === 'max_running' || rule === 'max_cost',
    )
  )
    return undefined;
  const limit = moreTime(record.limits, cause);
  if (holds.length > 0 || resetAwaitedBy(task, context.env)) return [...limit, ...WAITING];
  return record.isDetached ? [...limit, '--detach'] : limit;
}

/** Whether the run's folder is there, or is a worktree that a further run would make. */
export function hasFolder(context: Context, task: Task, { cwd, unmade }: RunRecord): boolean {
  return (
    existsSync(cwd) ||
    (unmade ?? despiteFailure('asking git', () => madeWorktreeAround(context, task, cwd))) !== undefined
  );
}

/** Twice the limit that ended the worker. */
function moreTime({ timeout, idle_timeout }: RunRecord['limits'], cause?: Cause): string[] {
  const [flag, limit] = cause === 'idle' ? ['--idle-timeout', idle_timeout] : ['--timeout', timeout];
  const ms = (cause === 'idle' || cause === 'timeout') && parseDurationMs(String(limit));
  return ms ? [flag, timeLeft(2 * ms).replaceAll(' ', '')] : [];
}

/** By the ledger as it was last read, and worked out once for a list of tasks. */
function currentHolds(context: Context): Hold[] | undefined {
  const ask = (): Hold[] | undefined =>
    despiteFailure('asking the breakers', () => context.lastRead && holdsNow(context, context.lastRead));
  if (!holdsOf.has(context)) holdsOf.set(context, forAMoment(ask));
  return holdsOf.get(context)?.();
}
