import { allHolds } from '../../domain/admission/admit.js';
import type { Hold } from '../../domain/admission/answer.js';
import { horizonOf } from '../../domain/admission/hold-horizon.js';
import { factOf, SubjectStates } from '../../domain/admission/subject-states.js';
import type { Classification } from '../../domain/detection/classify.js';
import type { LedgerState } from '../../domain/ledger/state.js';
import type { Task } from '../../domain/tasks/task.js';
import type { Context } from '../context.js';

/** The agents and series that the breakers hold now. `classified` saves a second look at tasks' files. */
export function holdsNow(
  context: Context,
  state: LedgerState,
  classified: ReadonlyMap<Task, Classification> = new Map(),
): Hold[] {
  const nowMs = Date.now();
  const horizon = horizonOf(context.env.policy, nowMs);
  const subjectStates = new SubjectStates(
    state,
    (task) => factOf(task, (classified.get(task) ?? context.env.classify(task)).seen, nowMs),
    nowMs,
  );
  return allHolds(state.mayBeHeld(horizon), subjectStates, context.env);
}
