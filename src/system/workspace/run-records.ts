import { existsSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { recordedProcess } from '../../domain/ledger/event-values.js';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { DAY_MS } from '../../domain/time.js';
import { orUndefined } from '../debug.js';
import { listFolder, modifiedMs, readJson, readText } from '../files/read.js';
import { stateFolder, writePrivateFile } from '../files/write.js';
import { digest } from '../ids.js';
import { stateOfProcess } from '../processes/process.js';
import { ProcessTree } from '../processes/process-tree.js';

// Only these records say what may be run again and what may be signalled. They are in the user's state folder, where
// no commit, clone or shared ledger can put one, and `git clean` takes none.

/** One run of a task on this host. It has no environment, which would hold secrets. */
export type RunRecord = Readonly<z.infer<typeof recordSchema>>;

// Lazy, because most commands read no record and should not pay for building it.
const recordSchema = z.lazy(() =>
  z.object({
    id: z.string().check(z.regex(/^[\w-]+$/)),
    attempt: z.optional(z.int()),
    /** Names its task and workspace, also after that has been renamed. */
    place: z.optional(z.string()),
    /** As the user gave it, also when a session of it is resumed. */
    command: z.readonly(z.array(z.string())),
    cwd: z.string(),
    /** Its line's, if it came in a list. */
    prompt: z.optional(z.string()),
    /** The worktree that it is to get when its wait is over. */
    unmade: z.optional(
      z.object({ repo: z.string(), branch: z.string(), base: z.string(), folder: z.string() }),
    ),
    /** How many of the task's workers in a row were interrupted before this one. */
    interruptions: z.optional(z.int()),
    /** The options that a retry repeats, as they were typed. */
    limits: z.record(z.string(), z.unknown()),
    isDetached: z.optional(z.boolean()),
    supervisor: recordedProcess,
    worker: z.optional(recordedProcess),
    /** The worker has exited 0, which the markers say only a while later. */
    hasSucceeded: z.optional(z.boolean()),
    /** Its set-up, and what its workers left running when they exited. */
    left: z.optional(z.array(recordedProcess)),
    /** `over` once the supervisor has nothing left to do, or `interrupted` if it has left the rest to `resume`. */
    stage: z.enum(['starting', 'waiting', 'running', 'interrupted', 'over']),
    /** The agent client's session, if the worker was one. */
    session: z.optional(z.object({ client: z.string(), id: z.string() })),
  }),
);

const ENDINGS = { record: '.json', open: '.open', cancel: '.cancel', feedback: '.feedback.txt' };
const MAX_BYTES = 2 ** 24;
const KEPT_MS = 30 * DAY_MS;

/** The records of one task's runs. */
export class RunRecords {
  readonly #folder: string;
  readonly #place: string | undefined;

  constructor(folder: string, place?: string) {
    this.#folder = folder;
    this.#place = place;
  }

  static ofTask(workspaceRoot: string, taskId: string): RunRecords {
    const root = orUndefined(() => realpathSync(workspaceRoot)) ?? workspaceRoot;
    return new RunRecords(
      join(stateFolder('runs'), digest(JSON.stringify([root, taskId]))),
      placeOf(root, taskId),
    );
  }

  /** With those that were made while the workspace had another name. */
  static underAnyName(workspaceRoot: string, taskId: string): RunRecords[] {
    const own = RunRecords.ofTask(workspaceRoot, taskId);
    const others = taskFolders().flatMap((folder) => (folder === own.#folder ? [] : new RunRecords(folder)));
    const isSame = ({ place }: RunRecord): boolean => place !== undefined && place === own.#place;
    return [own, ...others.filter((records) => records.all().some(isSame))];
  }

  all(): RunRecord[] {
    return listFolder(this.#folder)
      .filter((name) => name.endsWith(ENDINGS.record))
      .flatMap((name) => readJson(join(this.#folder, name), recordSchema, MAX_BYTES) ?? [])
      .map((record) => (existsSync(this.#pathOf(record, 'open')) ? record : { ...record, stage: 'over' }));
  }

  /** The id may come from the ledger, so it never goes into a path. */
  find(id: string | undefined): RunRecord | undefined {
    return id === undefined ? undefined : this.all().find((record) => record.id === id);
  }

  save(record: RunRecord): void {
    if (!existsSync(this.#pathOf(record, 'open'))) this.#write(record, 'open', '');
    this.#write(record, 'record', JSON.stringify({ ...record, place: this.#place }));
  }

  /** It only deletes a file: whoever the markers have woken may be removing this folder, and a write would undo that. */
  markOver(record: RunRecord): void {
    rmSync(this.#pathOf(record, 'open'), { force: true });
  }

  /** Returns the file's path. */
  saveFeedback(record: RunRecord, text: string): string {
    return this.#write(record, 'feedback', text);
  }

  feedbackOf(record: RunRecord): string | undefined {
    return readText(this.#pathOf(record, 'feedback'), MAX_BYTES)?.text?.trim();
  }

  /** Through a file, because a signal would also hit a program that runs its workers through the library. */
  askToCancel(record: RunRecord): void {
    this.#write(record, 'cancel', '');
  }

  isCancelled(record: RunRecord): boolean {
    return existsSync(this.#pathOf(record, 'cancel'));
  }

  remove(record: RunRecord): void {
    for (const kind of ['feedback', 'cancel', 'open', 'record'] as const)
      rmSync(this.#pathOf(record, kind), { force: true });
  }

  #write(record: RunRecord, kind: keyof typeof ENDINGS, text: string): string {
    const path = this.#pathOf(record, kind);
    writePrivateFile(path, text);
    return path;
  }

  #pathOf({ id }: RunRecord, kind: keyof typeof ENDINGS): string {
    return join(this.#folder, id + ENDINGS[kind]);
  }
}

/** Its worker lives, or is waiting to be admitted. */
export function isAtWork(record: RunRecord): boolean {
  return workerOf(record) !== undefined || (record.stage === 'waiting' && isSupervised(record));
}

/** The id of its living worker. If the supervisor died before it could note that, any process of the run stands for it. */
export function workerOf(record: RunRecord): number | undefined {
  if (record.stage === 'starting' && !isSupervised(record))
    return processesOf({ ...record, left: [] }).pids()[0];
  return isAlive(record.worker) ? record.worker?.pid : undefined;
}

export function processesOf(record: RunRecord): ProcessTree {
  return new ProcessTree(record, unfinishedRuns());
}

/** Whether `cancel` would find anything to end. Until then the record has to stay. */
export function hasProcesses(record: RunRecord): boolean {
  if (record.stage === 'waiting' && !record.left) return isSupervised(record);
  return isSupervised(record) || isAlive(record.worker) || processesOf(record).pids().length > 0;
}

export function isSupervised({ stage, supervisor }: RunRecord): boolean {
  return stage !== 'over' && stage !== 'interrupted' && isAlive(supervisor);
}

/** The runs of every task and workspace that are not over. Asked again, it reads only the folders that have changed. */
export function unfinishedRuns(): () => RunRecord[] {
  const known = new Map<string, { changedMs?: number; records: RunRecord[] }>();
  return () =>
    taskFolders().flatMap((folder) => {
      const changedMs = modifiedMs(folder);
      if (known.get(folder)?.changedMs !== changedMs) {
        const records = new RunRecords(folder).all().filter(({ stage }) => stage !== 'over');
        known.set(folder, { changedMs, records });
      }
      return known.get(folder)?.records ?? [];
    });
}

/** Forgets the runs that ended a month ago. It looks once a day. */
export function tidyRunRecords(): void {
  const stamp = stateFolder('runs.tidied');
  if (!isOlder(stamp, DAY_MS)) return;
  writePrivateFile(stamp, '');
  for (const folder of taskFolders().filter((each) => isOlder(each, KEPT_MS))) {
    const records = new RunRecords(folder);
    for (const record of records.all()) if (!hasProcesses(record)) records.remove(record);
    // It stays unless it is empty.
    orUndefined(() => rmdirSync(folder));
  }
}

/** A renamed folder keeps all three numbers, and a copy does not. Without a date, a reused inode could not be told. */
function placeOf(root: string, taskId: string): string | undefined {
  const stats = orUndefined(() => statSync(root));
  return stats?.birthtimeMs
    ? digest(JSON.stringify([stats.dev, stats.ino, stats.birthtimeMs, taskId]))
    : undefined;
}

function taskFolders(): string[] {
  const parent = stateFolder('runs');
  return listFolder(parent).map((name) => join(parent, name));
}

function isOlder(path: string, ageMs: number): boolean {
  return (modifiedMs(path) ?? 0) < Date.now() - ageMs;
}

function isAlive(recorded: RecordedProcess | undefined): boolean {
  return recorded !== undefined && stateOfProcess(recorded) === 'alive';
}
