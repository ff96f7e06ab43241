import type { Task } from '../../domain/tasks/task.js';
import type { Context } from '../context.js';

/** A warning for each worker of these tasks that still runs. Most tasks never had a process, and load nothing. */
export async function leftRunning(context: Context, tasks: readonly Task[]): Promise<string[]> {
  const hadWorker = tasks.filter(
    (task) => task.worker.process ?? task.attempt.earlierWorker ?? task.assignment.runId,
  );
  if (hadWorker.length === 0) return [];
  const { stillRunningWarnings } = await import('./living-workers.js');
  return hadWorker.flatMap((task) => stillRunningWarnings(context, task));
}
