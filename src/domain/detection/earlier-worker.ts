import type { EarlierWorker, Leftover, Observation } from '../ledger/events.js';
import { inPhase } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import { type Facts, isPresent, type PresentFile } from './facts.js';
import { type AttemptStart, findLeftovers, isLeftover } from './leftovers.js';

// All attempts of a task share its paths, so a worker that has outlived its own could seem to finish a later one.

/** The worker that the next attempt has to reckon with, if one lives and has not said that it has ended. */
export function outlivingWorker(task: Task, facts: Facts, seen: Observation): EarlierWorker | undefined {
  const { attempt, worker } = task;
  const { process, supervisor } = worker;
  if (process && facts.isWorkerAlive && inPhase({ worker }, seen).judge !== 'yes')
    return { attempt: attempt.number, process, supervisor };
  return facts.isEarlierWorkerAlive ? task.attempt.earlierWorker : undefined;
}

/** Whether the attempt's new files may all be the earlier worker's, and so do not count. */
export function isInDoubt(task: Task, facts: Facts, fresh: readonly PresentFile[]): boolean {
  if (!task.attempt.earlierWorker) return false;
  if (task.worker.vacancy === 'reopened') return true;
  // While both work, files are held in doubt only if the earlier one has a `run`, which ends the doubt when it exits.
  if (!task.attempt.earlierWorker.supervisor || !facts.isEarlierWorkerAlive) return false;
  if (task.worker.supervisor) return facts.isWorkerAlive === true;
  return !fresh.some(({ role }) => role === 'done' || role === 'failure');
}

/** The files in doubt, as leftovers. For the moment when the earlier worker ends, or the attempt gets its own. */
export function leftByEarlierWorker(task: Task, facts: Facts, start: AttemptStart): Leftover[] {
  const fresh = facts.files.filter(isPresent).filter((file) => !isLeftover(task, file, facts));
  const leftovers = isInDoubt(task, facts, fresh) ? findLeftovers(fresh, start) : undefined;
  return (leftovers ?? []).map((leftover) => ({
    ...leftover,
    of_attempt: task.attempt.earlierWorker?.attempt,
  }));
}

/** Names the files that do not count because of an earlier worker. */
export function earlierWorkerWarnings(task: Task, stale: readonly PresentFile[]): string[] {
  if (!task.attempt.earlierWorker && !task.attempt.leftovers.some(({ of_attempt }) => of_attempt)) return [];
  return stale.flatMap((file) => {
    const leftover = task.attempt.leftovers.findLast((each) =>
      isLeftover({ ...task, attempt: { ...task.attempt, leftovers: [each] } }, file),
    );
    const attempt = leftover ? leftover.of_attempt : task.attempt.earlierWorker?.attempt;
    return attempt === undefined || file.role === 'heartbeat'
      ? []
      : `${file.path} does not count: the worker of attempt ${attempt} outlived that attempt, and may have written it`;
  });
}
