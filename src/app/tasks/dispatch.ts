import type { Admission } from '../../domain/admission/admit.js';
import { decideAdmission } from '../../domain/admission/decide-admission.js';
import type { DecisionEnv } from '../../domain/decision-env.js';
import type { Draft, EventOf, LedgerEvent } from '../../domain/ledger/events.js';
import { type LedgerState, requireTask } from '../../domain/ledger/state.js';
import { ownerOfKey, type RecordCommand } from '../../domain/tasks/decide-attempt.js';
import type { Task } from '../../domain/tasks/task.js';
import type { Context } from '../context.js';
import type { UpdateOptions } from '../ledger/ledger.js';

export interface DispatchOptions extends UpdateOptions {
  readonly decide: (
    state: LedgerState,
    command: RecordCommand,
    env: DecisionEnv,
  ) => Draft<EventOf<'dispatch'>>[];
  /** The breakers are asked in the same step that records it, so two dispatches cannot both be the probe. */
  readonly askBreakers: boolean;
  readonly override?: string;
}

/** What `record` and `run` share. `task` is another than the command's if that one has its key. */
export async function dispatch(
  context: Context,
  command: RecordCommand,
  { decide, askBreakers, override, ...options }: DispatchOptions,
): Promise<{ events: LedgerEvent[]; task: Task; admission?: Admission }> {
  let admission: Admission | undefined;
  const { events, state } = await context.ledger.update((state) => {
    const [draft] = decide(state, command, context);
    const asked = draft && askBreakers ? decideAdmission(state, draft, context, override) : undefined;
    admission = asked?.admission;
    return draft ? [asked?.event ?? draft] : [];
  }, options);
  return { events, task: ownerOfKey(state, command) ?? requireTask(state, command.task_id), admission };
}
