import type { Change } from '../../domain/detection/change-feed.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';

export type ChangeNotice = { type: 'changed' } & TaskStatus;

/** The status is the one in the ledger; the files may have moved on, and give only paths and warnings. */
export function noticeOf(context: Context, { task }: Change): ChangeNotice {
  const classification = context.classify(task);
  const seen = task.seen ?? classification.seen;
  return { type: 'changed', ...context.statusOfOne(task, { ...classification, seen }) };
}
