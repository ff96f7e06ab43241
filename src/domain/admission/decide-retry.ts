import { decideRun, type RecordCommand } from '../attempts/decide-attempt.js';
import type { DecisionEnv } from '../decision-env.js';
import { hasCode, WatcherError } from '../errors.js';
import type { Draft } from '../ledger/events.js';
import { isHandOut } from '../ledger/events.js';
import { type LedgerState, taskAfter } from '../state/state.js';
import type { Task } from '../tasks/task.js';
import { decideAdmission } from './decide-admission.js';

/** Throws if the breakers would refuse the retry once the verdict among the drafts is stored. */
export function assertAdmittedAfter(
  state: LedgerState,
  drafts: readonly Draft[],
  retry: RecordCommand,
  env: DecisionEnv,
): void {
  // The close can be left out: to the breakers, an open attempt with an adverse verdict has failed already.
  const verdict = drafts.find((draft) => draft.type === 'verdict');
  const judged = verdict ? withOpenTask(state, taskAfter(state, verdict)) : state;
  try {
    const dispatch = decideRun(judged, retry, env).find(isHandOut);
    if (dispatch) decideAdmission(judged, dispatch, env);
  } catch (error) {
    if (!verdict || !(error instanceof WatcherError) || !hasCode(error, 'not_admitted')) throw error;
    const counted = 'This counts its last delivery, which fails the gate; `adjudicate` stores that verdict';
    throw new WatcherError(error.code, `${error.message}. ${counted}`, error.admission);
  }
}

/** The state as it would be if one of its open tasks had changed. */
function withOpenTask(state: LedgerState, task: Task): LedgerState {
  const changed: Partial<LedgerState> = {
    task: (id) => (id === task.id ? task : state.task(id)),
    openTask: (id) => (id === task.id ? task : state.openTask(id)),
    openTasks: () => Array.from(state.openTasks(), (each) => (each.id === task.id ? task : each)),
  };
  return new Proxy(state, {
    get(_, name: keyof LedgerState) {
      const member = changed[name] ?? state[name];
      return typeof member === 'function' ? member.bind(state) : member;
    },
  });
}
