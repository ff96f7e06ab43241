import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import type { Context } from '../context.js';

/** The task for which a worker calls: the one that it names, else the one that `run` gave it. */
export async function workersTask(context: Context, named: string | undefined): Promise<Task> {
  const { WATCHER_TASK_ID: given, WATCHER_ATTEMPT: attempt } = process.env;
  const id = named ?? given;
  if (!id)
    throw new WatcherError(
      'bad_input',
      'no task: give --task ID, or set WATCHER_TASK_ID as `watcher run` does',
    );
  const task = await context.view((state) => requireTask(state, field.validate(field.taskId, id)));
  if (id === given && attempt && Number(attempt) < task.attempt.number)
    throw new WatcherError(
      'task_changed',
      `"${id}" has moved on to attempt ${task.attempt.number}: stop working on it`,
    );
  return task;
}
