import { stallsAtMs } from '../../domain/detection/classify.js';
import type { OpenState } from '../../domain/state/state.js';
import { isLeftToOwner, OWNERS_TURN_MS } from '../../views/news.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { recall } from './memory.js';

/** A test of whether this session may be told a task's news, or it is still left to the session that owns the task. */
export function concerns(context: Context, state: OpenState, session: string): (task: TaskStatus) => boolean {
  const memories = new Map<string, ReturnType<typeof recall>>();
  return (status) => {
    const { owner } = status;
    if (owner === null || owner === session) return true;
    if (!memories.has(owner)) memories.set(owner, recall(context.workspace, owner));
    return !isLeftToOwner(status, memories.get(owner), Date.now() - sinceMs(context, state, status));
  };
}

/** When its news becomes any session's, unless the owner has taken it by then. */
export function ownersTurnEndsMs(context: Context, state: OpenState, status: TaskStatus): number {
  return sinceMs(context, state, status) + OWNERS_TURN_MS;
}

/** When the task came to be as it is. A process that vanishes leaves no time, so the last one known stands in. */
function sinceMs({ env }: Context, state: OpenState, status: TaskStatus): number {
  const task = state.openTask(status.task_id);
  if (task && status.stalled)
    return stallsAtMs(task, env.stallAfterMs, Date.parse(status.last_activity_at ?? task.worker.since));
  const times = [
    status.closed_at,
    status.marker_at,
    task?.worker.question?.at,
    task?.attempt.endedAt,
  ].flatMap((at) => at ?? []);
  return Date.parse(times.sort().at(-1) ?? task?.worker.since ?? status.dispatched_at);
}
