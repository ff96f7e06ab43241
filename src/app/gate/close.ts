import * as z from 'zod/mini';
import { mergeDoubts } from '../../domain/attempts/decide-merges.js';
import { assertCloseAllowed, isGuarded, misgivingsAbout } from '../../domain/gate/close-guard.js';
import { type CloseCommand, closesFor, decideClose } from '../../domain/gate/decide-close.js';
import { isJudgedElsewhere } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import {
  CLOSE_STATUSES,
  type CloseStatus,
  FAILURE_KINDS,
  type FailureKind,
} from '../../domain/ledger/vocabulary.js';
import { requireTask } from '../../domain/state/state.js';
import { CAUSES, type Cause } from '../../domain/tasks/causes.js';
import type { Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import type { Context } from '../context.js';
import { stillRunningWarnings } from '../tasks/living-workers.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';

export interface CloseOptions {
  status: CloseStatus;
  /** What kind of failure it was. */
  kind?: FailureKind;
  /** Why it failed. The breakers go by it, unless a `kind` is given. */
  cause?: Cause;
  note?: string;
  at?: string | Date;
  /** Why the gate is not to be asked. It is stored with the close. */
  override?: string;
  /** Ends the dispatcher's check, and rejects the call. */
  signal?: AbortSignal;
}

const optionsSchema = z.strictObject(
  {
    status: field.wordOf(CLOSE_STATUSES),
    kind: z.optional(field.wordOf(FAILURE_KINDS)),
    cause: z.optional(field.wordOf(CAUSES)),
    note: field.note,
    at: field.moment,
    override: field.note,
    signal: field.abortSignal,
  },
  field.expecting('an object with a status'),
);

export async function close(
  context: Context,
  ids: string | readonly string[],
  options: CloseOptions,
): Promise<WriteReport> {
  const { signal, ...fields } = field.validate(optionsSchema, options);
  const asked = { task_ids: field.validate(field.taskIds, ids), ...fields };
  const misgivings: string[] = [];
  const command = {
    ...asked,
    judged: asked.override === undefined ? await askGate(context, asked, signal, misgivings) : [],
  };
  const doubts: string[] = [];
  const { events, state } = await context.ledger.update((state) => {
    const drafts = decideClose(state, command, context.env);
    const isStrict = (task: Task): boolean =>
      context.branches.settingsOf(task).gate.required && command.override === undefined;
    doubts.splice(0, doubts.length, ...mergeDoubts(state, drafts, isStrict, context.env));
    return drafts;
  });
  const tasks = command.task_ids.map((id) => requireTask(state, id));
  const report = await writeReport(context, events, tasks);
  const running = tasks.flatMap((task) => stillRunningWarnings(context, task));
  return { ...report, warnings: [...report.warnings, ...misgivings, ...doubts, ...running] };
}

async function askGate(
  context: Context,
  command: CloseCommand,
  signal: AbortSignal | undefined,
  misgivings: string[],
): Promise<CloseCommand['judged']> {
  // A close that is refused anyway, or adds nothing, runs no check.
  const tasks = await context.ledger.view((state) =>
    closesFor(state, command, context.env).map(({ task_id }) => requireTask(state, task_id)),
  );
  const judged = [];
  for (const task of tasks) {
    const { required } = context.branches.settingsOf(task).gate;
    const mayRefuse = isGuarded(task, command.status, required);
    if (!mayRefuse && !isUnjudgedMerge(context, task, command)) continue;
    const facts = context.env.factsOf(task);
    if (isJudgedElsewhere(task, facts)) {
      const { mustBeJudged } = await import('../../domain/gate/judge.js');
      if (!mustBeJudged(task, command.status, required)) continue;
    }
    const { emptyScopeOf, investigate } = await import('./investigate.js');
    const judgement = await investigate(context, task, { facts, signal });
    // A worker has a task's id, and MCP runs no checks.
    const isOwner = context.options.runsChecks && !process.env.WATCHER_TASK_ID;
    if (mayRefuse || judgement.verdict === 'needs_review')
      assertCloseAllowed(task.id, command.status, judgement, { required, isOwner });
    misgivings.push(...misgivingsAbout(judgement));
    judged.push({ judgement, source: emptyScopeOf(context, judgement) });
  }
  return judged;
}

/** Git shows the merge, but only the gate can call the work verified. */
function isUnjudgedMerge({ env }: Context, task: Task, { status }: CloseCommand): boolean {
  return (
    status === 'merged' && !task.closure && isBranchTask(task) && env.branchOf(task)?.work?.merged === true
  );
}
