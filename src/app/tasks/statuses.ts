import type { Change } from '../../domain/attempts/change-feed.js';
import { type Classification, classifyClosed } from '../../domain/detection/classify.js';
import type { Task } from '../../domain/tasks/task.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import { type SilentHost, silenceWarning, silentHosts } from '../../views/silent-hosts.js';
import { type TaskStatus, taskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { resumeFlags } from './resume-offer.js';
import { retryFlags } from './retry-offer.js';

/** The task as reports show it. */
export function statusOf(
  context: Context,
  task: Task,
  classification = context.env.classify(task),
): TaskStatus {
  const { paths, env, workspace, options } = context;
  return taskStatus(task, classification, {
    paths,
    env,
    gate: context.branches.settingsOf(task).gate,
    checkLogOf: (id) => logPathsOf(workspace, id).check,
    retryFlags: (cause) => retryFlags(context, task, cause),
    resumeFlags: () => resumeFlags(context, task),
    program: options.program,
  });
}

export function statusesOf(
  context: Context,
  tasks: readonly Task[],
  classified?: ReadonlyMap<Task, Classification>,
): TaskStatus[] {
  return tasks.map((task) => statusOf(context, task, classified?.get(task)));
}

/** Unlike `env.classify`, it looks at a closed task's files too: for its result, and for one that came late. */
export function withItsFiles({ env }: Context, task: Task): Classification {
  return task.closure ? classifyClosed(task, env.factsOf(task)) : env.classify(task);
}

/** `judged` is for a verdict. */
export type ChangeNotice = { type: 'changed' | 'judged' } & TaskStatus;

/** The status is the one in the ledger; the files may have moved on, and give only paths, a summary and warnings. */
export function noticeOf(context: Context, { task, isVerdict }: Change): ChangeNotice {
  const classification = withItsFiles(context, task);
  const seen = task.worker.seen ?? classification.seen;
  return { type: isVerdict ? 'judged' : 'changed', ...statusOf(context, task, { ...classification, seen }) };
}

/** Which hosts of these tasks have gone silent, and a warning for each. */
export async function silencesOf(
  { store, workspace }: Context,
  tasks: readonly TaskStatus[],
): Promise<{ hosts: SilentHost[]; warnings: string[] }> {
  if (!store.shared || !tasks.some(({ remote, open }) => remote && open)) return { hosts: [], warnings: [] };
  const silences = await store.shared.silences();
  const nowMs = Date.now();
  const hosts = silentHosts(tasks, silences, workspace.config.host_silent_after, nowMs);
  return { hosts, warnings: hosts.map((host) => silenceWarning(host, nowMs)) };
}
