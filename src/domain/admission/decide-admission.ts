import type { World } from '../decision-env.js';
import { WatcherError } from '../errors.js';
import type { AttemptFact, Draft, EventOf } from '../ledger/events.js';
import { type LedgerState, taskAfter } from '../ledger/state.js';
import type { Task } from '../tasks/task.js';
import { type Admission, type Applicant, admit, type Judges } from './admit.js';
import { subjectsOfTask } from './outcome-history.js';
import { Dossiers, lookingAt } from './subject-states.js';

type Dispatch = Draft<EventOf<'dispatch'>>;

export function applicantOf({ assignment: { agent, title }, series }: Task): Applicant {
  return { agent, series, title };
}

/**
 * Lets a dispatch in, or throws. It gives the event the facts that are in no other event, so that `replay`
 * can come to the same answer when the files are long gone.
 */
export function decideAdmission(
  state: LedgerState,
  dispatch: Dispatch,
  world: World,
  override?: string,
): { event: Dispatch; admission: Admission } {
  const nowMs = Date.parse(dispatch.at);
  const task = taskAfter(state, dispatch);
  const look = lookingAt(world, nowMs);
  // A task that was recorded and is now being run may be the probe, and must not wait for itself.
  const isOwnLaunch = dispatch.supervisor !== undefined && state.task(task.id)?.attempt === dispatch.attempt;
  const lookBeside = (open: Task): AttemptFact | undefined =>
    isOwnLaunch && open.id === task.id ? { ...look(open), task_id: task.id, running: undefined } : look(open);
  const dossiers = new Dossiers(state, lookBeside, nowMs);

  let arrival_at: string | undefined;
  const judges: Judges = {
    policy: world.policy,
    stallAfterMs: world.stallAfterMs,
    arrivalIn: (...question) => (arrival_at ??= world.arrivalIn(...question)),
  };
  const admission = admit(applicantOf(task), dossiers, judges);
  if (!admission.admitted && override === undefined) throw refusal(task.id, admission);

  const used = subjectsOfTask(task).flatMap((subject) =>
    dossiers.of(subject).open.flatMap(({ fact }) => fact ?? []),
  );
  const stored = {
    probe: admission.probe,
    open: [...new Set(used)],
    arrival_at,
    override: admission.admitted ? undefined : override,
  };
  return { event: { ...dispatch, admission: stored }, admission };
}

/** It does not mention the override or the reset, because agents that read about a bypass use it. */
function refusal(id: string, admission: Admission): WatcherError {
  const reasons = admission.blocks.map(({ rule, message }) => `${rule}: ${message}`);
  const instead = admission.fallback_agent && `; the agent "${admission.fallback_agent}" may take it instead`;
  return new WatcherError(
    'not_admitted',
    `"${id}" was not admitted. ${reasons.join('. ')}${instead ?? ''}`,
    admission,
  );
}
