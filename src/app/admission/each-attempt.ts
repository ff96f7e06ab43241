import { attemptEndedBy } from '../../domain/admission/outcome-histories.js';
import type { CloseStatus, EventOf, Observation } from '../../domain/ledger/events.js';
import { taskAfter } from '../../domain/ledger/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { assertWorkspaceExists } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';

export interface AttemptListener {
  /** Once for each attempt, and again if its close is amended. */
  onAttempt(task: Task, status: CloseStatus | 'open' | 'superseded', seen: Observation | undefined): void;
  onVerdict?(task: Task, verdict: EventOf<'verdict'>): void;
  onRestart(): void;
}

/** Goes through the whole history, and then through the open tasks as their files stand. Returns the warnings. */
export async function eachAttempt(context: Context, listener: AttemptListener): Promise<string[]> {
  assertWorkspaceExists(context.workspace);
  const { state, warnings } = await context.readWhole({
    onEvent(event, state) {
      if (!('task_id' in event) || event.type === 'observe') return;
      const task = taskAfter(state, event);
      const ended = attemptEndedBy(event, state.task(task.id), task);
      if (ended) listener.onAttempt(ended, ended.closure?.status ?? 'superseded', ended.seen);
      if (event.type === 'verdict') listener.onVerdict?.(task, event);
    },
    onRestart: () => listener.onRestart(),
  });
  for (const task of state.openTasks()) {
    if (!task.unstarted) listener.onAttempt(task, 'open', context.classify(task).seen);
  }
  return warnings;
}
