import { classifyClosed } from '../../domain/detection/classify.js';
import { isStrike } from '../../domain/state/endings.js';
import type { AttemptResult } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import type { Digest, EarlierAttempt } from '../../views/digest.js';
import { commandFor } from '../../views/next-command.js';
import { Tally } from '../../views/stats/tally.js';
import { isInScope, type Scope } from '../../views/status-report.js';
import type { TaskStatus } from '../../views/task-status.js';
import { refusedSince } from '../admission/refusals.js';
import type { Context } from '../context.js';
import { attemptsSince } from '../ledger/period.js';
import { statusOf } from './statuses.js';

/** What has happened since then, and the tasks that were closed. It reads only that part of the ledger. */
export async function digestOf(
  context: Context,
  since: string,
  scope: Scope,
): Promise<{ digest: Digest; closed: Task[]; warnings: string[] }> {
  const byStart = new Map<number, AttemptResult>();
  for await (const attempt of attemptsSince(context, since))
    byStart.set(attempt.task.attempt.startSeq, attempt);
  const attempts = [...byStart.values()].filter(({ task }) => isInScope(asStored(context, task), scope));
  const tally = new Tally(since);
  for (const attempt of attempts) tally.count(attempt);
  const { total, agents } = tally.statistics(0);

  const ended = attempts.filter((attempt) => attempt.status !== 'open' && endOf(attempt) >= since);
  const { refused: refusals, warnings } = await refusedSince(context, since);
  const refused = refusals.filter((refusal) => isInScope(refusal, scope));
  return context.view((state) => {
    const isLatest = ({ task }: AttemptResult): boolean =>
      state.task(task.id)?.attempt.number === task.attempt.number;
    const earlier_attempts = ended
      .filter((attempt) => !isLatest(attempt))
      .sort((a, b) => Date.parse(endOf(b)) - Date.parse(endOf(a)))
      .map((attempt) => earlierAttempt(context, attempt));
    const closed = ended.filter(isLatest).map(({ task }) => task);
    return { digest: { since, total, agents, earlier_attempts, refused }, closed, warnings };
  });
}

function endOf({ task, ending }: AttemptResult): string {
  return task.closure?.at ?? ending?.at ?? task.worker.since;
}

/** With no look at the files, which may be a later attempt's. */
function asStored(context: Context, task: Task): TaskStatus {
  return statusOf(context, task, classifyClosed(task));
}

function earlierAttempt(context: Context, { task, ending }: AttemptResult): EarlierAttempt {
  return {
    ...asStored(context, task),
    open: false,
    needs_adjudication: false,
    group: 'closed',
    topic: 'closed',
    next_action: 'read_log',
    next_command: commandFor('read_log', task.id, context.options.program),
    failed: isStrike(ending?.outcome),
  };
}
