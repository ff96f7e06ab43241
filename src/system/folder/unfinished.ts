import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { recordedProcess } from '../../domain/ledger/event-values.js';
import { orUndefined } from '../debug.js';
import { writeJsonFile } from '../files/write.js';
import type { Git } from '../git/git.js';
import { notesFolderOf } from '../git/worktrees.js';
import { digest } from '../ids.js';
import { stateOfProcess } from '../processes/process.js';

const unfinishedSchema = z.object({
  folder: z.string(),
  task_id: z.string(),
  /** What is under way. Only a check folder gets to `check`: a worktree that is ready has no note. */
  stage: z.enum(['checkout', 'setup', 'check']),
  is_for_check: z.boolean(),
  /** The process that works on it. */
  holder: z.optional(recordedProcess),
  /** The program that the holder last started, which outlives a holder that is killed. */
  child: z.optional(recordedProcess),
  /** In the environment of the holder's programs, as it may be killed before it has noted `child`. */
  mark: z.optional(z.string()),
});

export type UnfinishedFolder = z.infer<typeof unfinishedSchema>;

/** A repository's notes of the folders that we have begun and are not done with. Each is written before its folder. */
export class UnfinishedFolders {
  readonly #notes: string;

  constructor(git: Git) {
    this.#notes = join(notesFolderOf(git), 'unfinished');
  }

  abandonedByChecks(): UnfinishedFolder[] {
    const names = orUndefined(() => readdirSync(this.#notes)) ?? [];
    return names
      .flatMap((name) => (name.endsWith('.json') && read(join(this.#notes, name))) || [])
      .filter((note) => note.is_for_check && !isHeld(note));
  }

  of(folder: string): UnfinishedFolder | undefined {
    return read(this.#fileOf(folder));
  }

  save(note: UnfinishedFolder): void {
    writeJsonFile(this.#fileOf(note.folder), note);
  }

  forget(folder: string): void {
    rmSync(this.#fileOf(folder), { force: true });
  }

  #fileOf(folder: string): string {
    return join(this.#notes, `${digest(folder)}.json`);
  }
}

/** A holder that cannot be seen from here, as from a container, may well be at work. */
export function isHeld({ holder }: UnfinishedFolder): boolean {
  return holder !== undefined && stateOfProcess(holder) !== 'gone';
}

function read(file: string): UnfinishedFolder | undefined {
  return orUndefined(() => unfinishedSchema.parse(JSON.parse(readFileSync(file, 'utf8'))));
}
