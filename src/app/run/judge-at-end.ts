import { existsSync, renameSync, rmSync } from 'node:fs';
import { classify } from '../../domain/detection/classify.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import { inPhase, reportsFailure } from '../../domain/tasks/phase.js';
import type { Task } from '../../domain/tasks/task.js';
import { inspectFile } from '../../system/files/task-file.js';
import type { Context } from '../context.js';
import { draftsOf } from '../gate/adjudicate.js';
import { investigate } from '../gate/investigate.js';
import { markerPath, writeMarker } from '../tasks/markers.js';
import { CANCELLED } from './own-record.js';

/**
 * `run --verify`: stores the verdict, and only then leaves the done marker, since that is what wakes whoever waits. The
 * marker is written first under another name, because a verdict is outdated by any marker that is newer.
 */
export async function judgeAtEnd(
  context: Context,
  task: Task,
  done: object | undefined,
  signal: AbortSignal,
): Promise<LedgerEvent[]> {
  const path = markerPath(context, task, 'done');
  const heldBack = `${path}.judging`;
  if (done) writeMarker(context, task, 'done', done, heldBack);
  try {
    const now = context.env.factsOf(task);
    const files = now.files.map((file) =>
      done && file.role === 'done' ? inspectFile(file, heldBack) : file,
    );
    const facts = { ...now, files, process: 'gone' } as const;
    const { seen } = classify(task, facts, context.env.stallAfterMs);
    if (task.closure || inPhase(task, seen).judge === 'no' || reportsFailure(seen)) return [];
    const decide = await draftsOf(context, await investigate(context, task, { facts, signal }));
    return (await context.ledger.update((state) => decide(state).filter(({ type }) => type === 'verdict')))
      .events;
  } finally {
    if (signal.reason === CANCELLED) rmSync(heldBack, { force: true });
    // The check may have cleaned it away.
    else if (done && existsSync(heldBack)) renameSync(heldBack, path);
    else if (done) writeMarker(context, task, 'done', done);
  }
}
