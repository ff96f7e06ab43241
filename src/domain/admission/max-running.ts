import { nameKey } from '../input/names.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import type { SubjectStates } from './subject-states.js';

/** The tasks that count towards an agent's `max_running`, the oldest first. `own` is the one that asks for a place. */
export function placesTaken(agent: string, states: SubjectStates, own?: Task): Task[] {
  return states.open
    .atWork({ kind: 'agent', name: agent })
    .filter((task) => nameKey(task.assignment.agent ?? '') === nameKey(agent))
    .filter((task) => hasHappened(task.worker.since, states.nowMs))
    .filter((task) => !own || (task.id !== own.id && !waitsBehind(task, own)))
    .sort((a, b) => a.attempt.startSeq - b.attempt.startSeq);
}

/** Tasks that were all recorded first and are run afterwards go in order, or each would wait for all the others. */
function waitsBehind({ attempt: { startSeq }, worker: { supervisor, process } }: Task, own: Task): boolean {
  return own.worker.supervisor !== undefined && startSeq > own.attempt.startSeq && !supervisor && !process;
}
