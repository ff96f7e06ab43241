import { hasNewCommits } from '../../domain/branch/work.js';
import type { PresentFile } from '../../domain/detection/facts.js';
import { readSignals } from '../../domain/detection/file-signals.js';
import type { HeadlessOutcome, LeftBehind } from '../../domain/run/run-ending.js';
import type { Task } from '../../domain/tasks/task.js';
import type { Context } from '../context.js';
import { questionAtClose } from '../questions/closing.js';

/** What a worker that has ended has left, and its own failure envelope if it wrote one. */
export async function leftBehind(
  context: Context,
  task: Task,
  outcome: HeadlessOutcome | undefined,
): Promise<LeftBehind & { envelope: PresentFile | undefined }> {
  // The worker is gone, so a result that does not parse is not being written any more.
  const facts = { ...context.env.factsOf(task), nowMs: Number.POSITIVE_INFINITY };
  const { signals, missingArtifacts } = readSignals(task, facts);
  return {
    signals: new Set(signals.keys()),
    envelope: signals.get('failure'),
    missingArtifacts,
    hasCommits: hasNewCommits(task, facts.branch?.work),
    question: outcome?.stream?.hasWritten
      ? undefined
      : await questionAtClose(context, task, outcome?.message),
  };
}
