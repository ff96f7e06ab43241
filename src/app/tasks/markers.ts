import { writeFileSync } from 'node:fs';
import { type FileSignals, readSignals } from '../../domain/detection/file-signals.js';
import { assert } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import type { Task } from '../../domain/tasks/task.js';
import { filesOf, type Marker } from '../../domain/tasks/task-files.js';
import { despiteFailure } from '../../system/debug.js';
import { readText } from '../../system/files/read.js';
import { writeJsonFile } from '../../system/files/write.js';
import type { Context } from '../context.js';

// Markers that we write on a worker's behalf: for a command under `run`, and for a client's subagent.

export function markerPath(context: Context, task: Task, marker: Marker): string {
  const file = filesOf(task, context.env.eventsDir).find(({ role }) => role === marker);
  assert(file, 'every marker has a path');
  return context.paths.absolute(file.path);
}

/** Where `run --verify` keeps the done marker until there is a verdict. */
export function heldBackPath(context: Context, task: Task): string {
  return `${markerPath(context, task, 'done')}.judging`;
}

export function writeMarker(
  context: Context,
  task: Task,
  marker: Marker,
  content: object,
  path = markerPath(context, task, marker),
): void {
  // The time makes it differ from a leftover with the same content, for which it would be mistaken.
  const stamp = task.attempt.leftovers.length > 0 ? { written_at: context.env.now() } : {};
  writeJsonFile(path, context.secrets.of(task).maskAll({ ...content, ...stamp }));
}

/** For a marker that the worker wrote itself, where we would have written a masked one. */
export function maskMarker(context: Context, task: Task, storedPath: string): void {
  const path = context.paths.absolute(storedPath);
  const { text = '' } = readText(path, LIMITS.workerFileBytes) ?? {};
  const masked = context.secrets.of(task).maskFile(text);
  if (masked !== text) despiteFailure(`masking ${path}`, () => writeFileSync(path, masked));
}

export function signalsOf(context: Context, task: Task): FileSignals['signals'] {
  return readSignals(task, context.env.factsOf(task)).signals;
}
