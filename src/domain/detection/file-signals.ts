import type { Signal } from '../ledger/vocabulary.js';
import type { Task } from '../tasks/task.js';
import type { Role } from '../tasks/task-files.js';
import { earlierWorkerWarnings, isInDoubt } from './earlier-worker.js';
import { type Facts, isPresent, type PresentFile } from './facts.js';
import { isLeftover } from './leftovers.js';
import { readMarker } from './read-marker.js';

/** What the files of the current attempt add up to. */
export interface FileSignals {
  /** Each signal with its file, or with none if only the ledger remembers it. */
  readonly signals: Map<Signal, PresentFile | undefined>;
  /** Also while it is too new to count as broken. */
  readonly result: PresentFile | undefined;
  readonly heartbeatMs: number | undefined;
  /** For a message: each path, with what kept it from being looked at. */
  readonly missingArtifacts: readonly string[];
  readonly stalePaths: string[];
  readonly warnings: string[];
}

const ROLE_OF: Record<Signal, Role> = {
  done: 'done',
  failure: 'failure',
  result: 'result',
  broken_result: 'result',
  pr: 'pr',
  artifacts: 'artifact',
  crash: 'crash',
};

export function readSignals(task: Task, facts: Facts): FileSignals {
  const present = facts.files.filter(isPresent);
  const written = present.filter((file) => !isLeftover(task, file, facts));
  const fresh = isInDoubt(task, facts, written)
    ? written.filter(({ role }) => role === 'heartbeat')
    : written;
  const stale = present.filter((file) => !fresh.includes(file));
  const delivered = fresh.filter(({ role, size }) => role === 'artifact' && size > 0);
  const found: FileSignals = {
    signals: new Map(),
    result: newest(fresh.filter(({ role }) => role === 'result')),
    heartbeatMs: newest(fresh.filter(({ role }) => role === 'heartbeat'))?.mtimeMs,
    missingArtifacts: facts.files
      .filter((file) => file.role === 'artifact' && !delivered.some((found) => found === file))
      .map((file) => {
        const isOld = isPresent(file) && !fresh.includes(file);
        const why = ('problem' in file && file.problem) || (isOld && 'is as it was before this attempt');
        return why ? `${file.path} (it ${why})` : file.path;
      }),
    stalePaths: stale.map(({ path }) => path),
    warnings: [
      ...unknownFileWarnings(facts),
      ...present.flatMap(artifactWarning),
      ...earlierWorkerWarnings(task, stale),
    ],
  };

  for (const file of fresh) {
    const { signal, problem } = readMarker(file, facts.nowMs);
    if (signal) found.signals.set(signal, file);
    if (problem) found.warnings.push(`${file.path} ${problem}`);
  }

  if (delivered.length > 0 && found.missingArtifacts.length === 0) {
    found.signals.set('artifacts', newest(delivered));
  }

  for (const signal of task.worker.seen?.signals ?? []) recall(signal, found, facts);
  return found;
}

/** A signal that `watch` wrote to the ledger outlasts its file, unless that file now says something else. */
function recall(signal: Signal, { signals, warnings }: FileSignals, facts: Facts): void {
  const role = ROLE_OF[signal];
  if ([...signals.keys()].some((current) => ROLE_OF[current] === role)) return;
  signals.set(signal, undefined);
  const lost = facts.files.find(
    (file) => file.role === role && (file.state === 'absent' || (signal === 'artifacts' && isEmpty(file))),
  );
  if (lost)
    warnings.push(`${lost.path} is ${isPresent(lost) ? 'empty' : 'gone'} now, but was seen and still counts`);
}

function isEmpty(file: Facts['files'][number]): boolean {
  return isPresent(file) && file.size === 0;
}

/** Leftovers get the warning too, because the part that could not be read may be new work. */
function artifactWarning({ role, path, problem }: PresentFile): string | [] {
  return role === 'artifact' && problem ? `${path} ${problem}` : [];
}

/** One warning for each cause: an unreadable folder hides all of a task's markers at once. */
function unknownFileWarnings(facts: Facts): string[] {
  const byProblem = new Map<string, string>();
  for (const file of facts.files) {
    if (file.state === 'unknown' && !byProblem.has(file.problem)) byProblem.set(file.problem, file.path);
  }
  return [...byProblem].map(([problem, path]) => `${path} ${problem}`);
}

export function newest(files: readonly (PresentFile | undefined)[]): PresentFile | undefined {
  return files.reduce(
    (best, file) => (file && (!best || file.mtimeMs > best.mtimeMs) ? file : best),
    undefined,
  );
}
