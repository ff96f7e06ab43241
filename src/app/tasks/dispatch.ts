import type { Admission } from '../../domain/admission/answer.js';
import { decideAdmission } from '../../domain/admission/decide-admission.js';
import { decideRecord, ownerOfKey, type RecordCommand } from '../../domain/attempts/decide-attempt.js';
import type { DecisionEnv } from '../../domain/decision-env.js';
import type { Draft, LedgerEvent } from '../../domain/ledger/events.js';
import { isHandOut } from '../../domain/ledger/events.js';
import { type LedgerState, requireTask } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import type { Context } from '../context.js';
import type { UpdateOptions } from '../ledger/ledger.js';
import { type WriteReport, writeReport } from './write-report.js';

export interface DispatchOptions extends UpdateOptions {
  readonly decide: (state: LedgerState, command: RecordCommand, env: DecisionEnv) => Draft[];
  /** The breakers are asked in the same step that records it, so two dispatches cannot both be the probe. */
  readonly askBreakers: boolean;
  readonly override?: string;
}

/** Records a dispatch, for `record` and `run`. If another task already has the command's key, `task` is that one. */
export async function dispatch(
  context: Context,
  command: RecordCommand,
  { decide, askBreakers, override, ...options }: DispatchOptions,
): Promise<{ events: LedgerEvent[]; task: Task; admission?: Admission }> {
  let admission: Admission | undefined;
  const { events, state } = await context.ledger.update((state) => {
    context.branches.answerBy(options.untilMs);
    admission = undefined;
    return decide(state, command, context.env).map((draft) => {
      if (!askBreakers || !isHandOut(draft)) return draft;
      const asked = decideAdmission(state, draft, context.env, override);
      admission = asked.admission;
      return asked.event;
    });
  }, options);
  return { events, task: ownerOfKey(state, command) ?? requireTask(state, command.task_id), admission };
}

/** With `if_admitted`, it has the breakers' answer too. */
export interface RecordReport extends WriteReport, Partial<Admission> {
  /** With `best_effort`: the store was unavailable, so the record is on local disk for a later call to deliver. */
  kept?: true;
}

export async function recordWith(
  context: Context,
  command: RecordCommand,
  ifAdmitted: boolean | undefined,
  options: UpdateOptions,
): Promise<RecordReport> {
  const { events, task, admission } = await dispatch(context, command, {
    ...options,
    decide: decideRecord,
    askBreakers: ifAdmitted === true,
  });
  const report = { ...admission, ...(await writeReport(context, events, [task], options.untilMs)) };
  if (task.id !== command.task_id) {
    report.warnings.push(`"${command.task_id}" was not recorded: its key already belongs to "${task.id}"`);
  }
  return report;
}
