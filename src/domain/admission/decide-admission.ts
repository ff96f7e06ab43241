import { capsOf } from '../config/policy.js';
import type { AdmissionEnv, DecisionEnv } from '../decision-env.js';
import { WatcherError } from '../errors.js';
import type { Draft, HandOut, StoredAdmission } from '../ledger/events.js';
import { subjectsOfTask } from '../state/outcome-history.js';
import { type LedgerState, taskAfter } from '../state/state.js';
import type { Task } from '../tasks/task.js';
import { admit, type WorkToAdmit } from './admit.js';
import type { Admission } from './answer.js';
import { placesTaken, statesOnDisk } from './subject-states.js';

type Dispatch = Draft<HandOut>;

export function workOf(task: Task): WorkToAdmit {
  const { agent, title } = task.assignment;
  return { agent, series: task.series, title, task };
}

/** Admits a dispatch, or throws. */
export function decideAdmission(
  state: LedgerState,
  dispatch: Dispatch,
  env: DecisionEnv,
  override?: string,
): { event: Dispatch; admission: Admission } {
  const { admission, stored } = askBreakers(state, dispatch, env, override);
  if (!admission.admitted && override === undefined) throw refusal(dispatch.task_id, admission);
  return { event: { ...dispatch, admission: stored }, admission };
}

/** The answer, and what was read from files for it, so that `replay` can reach the same when the files are gone. */
export function askBreakers(
  state: LedgerState,
  dispatch: Dispatch,
  env: DecisionEnv,
  override?: string,
): { admission: Admission; stored: StoredAdmission } {
  const nowMs = Date.parse(dispatch.at);
  const task = taskAfter(state, dispatch);
  const states = statesOnDisk(state, env, nowMs);
  // A task that was recorded and is now being run may be the probe, and must not wait for itself.
  const recorded = state.openTask(task.id);
  if (dispatch.supervisor !== undefined && recorded?.attempt.number === dispatch.attempt)
    states.open.takeAsWaiting(recorded);

  let arrival_at: string | undefined;
  const notingArrival: AdmissionEnv = {
    policy: env.policy,
    stallAfterMs: env.stallAfterMs,
    localTime: (epochMs) => env.localTime(epochMs),
    arrivalIn: (...question) => (arrival_at ??= env.arrivalIn(...question)),
  };
  const admission = admit(workOf(task), states, notingArrival);

  const used = subjectsOfTask(task).flatMap((subject) => states.of(subject).known.map(({ fact }) => fact));
  const { agent } = task.assignment;
  const atWork = (scope?: string): string[] | undefined =>
    capsOf(env.policy, scope).max_running === undefined
      ? undefined
      : placesTaken(scope, states, task).map(({ id }) => id);
  const stored = {
    probe: admission.probe,
    open: [...new Set(used)],
    at_work: agent === undefined ? undefined : atWork(agent),
    all_at_work: atWork(),
    arrival_at,
    override: admission.admitted ? undefined : override,
  };
  return { admission, stored };
}

/** It does not mention the override or the reset, because agents that read about a bypass use it. */
function refusal(id: string, admission: Admission): WatcherError {
  const reasons = admission.blocks.map(({ rule, message }) => `${rule}: ${message}`);
  const instead = admission.fallback_agent && `; the agent "${admission.fallback_agent}" may take it instead`;
  const message = `"${id}" was not admitted. ${reasons.join('. ')}${instead ?? ''}`;
  return new WatcherError('not_admitted', message, admission);
}
