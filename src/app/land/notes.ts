import { rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { decideLanded } from '../../domain/landing/decide-landing.js';
import * as value from '../../domain/ledger/event-values.js';
import { debug, orUndefined } from '../../system/debug.js';
import { listFolder, readJson } from '../../system/files/read.js';
import { writeJsonFile } from '../../system/files/write.js';
import { Git } from '../../system/git/git.js';
import { prepareLocalFolder } from '../../system/workspace/prepare-workspace.js';
import type { Context } from '../context.js';

// The base and the ledger cannot change in one step. So a note is written first, and whichever command then finds the
// base at that commit tells the ledger.

const noteSchema = z.object({
  repo: z.string(),
  base: z.string(),
  commit: value.commit,
  arrivals: z.array(
    z.object({ task_id: value.taskId, attempt: value.ordinal, commit: value.commit, work: value.work }),
  ),
});
export type LandingNote = z.infer<typeof noteSchema>;

export function writeNote({ workspace }: Context, note: LandingNote): void {
  prepareLocalFolder(workspace);
  writeJsonFile(join(workspace.landingsDir, `${note.commit}.json`), note);
}

export function readNotes({ workspace: { landingsDir } }: Context): LandingNote[] {
  return listFolder(landingsDir).flatMap((name) => readJson(join(landingsDir, name), noteSchema) ?? []);
}

export function removeNote({ workspace: { landingsDir } }: Context, { commit }: LandingNote): void {
  rmSync(join(landingsDir, `${commit}.json`), { force: true });
  orUndefined(() => rmdirSync(landingsDir));
}

/** Whether the base has the note's commit. If so, the ledger now says so, and the note is gone. */
export async function recordLanding(context: Context, note: LandingNote): Promise<boolean> {
  const { repo, base, commit, arrivals } = note;
  if (!new Git(repo).isAncestor(commit, `refs/heads/${base}`)) return false;
  await context.ledger.update((state) => decideLanded(state, base, arrivals, context.env.now()));
  removeNote(context, note);
  return true;
}

/** A note whose commit has not arrived stays, since the git that a killed `land` started may still be at work. */
export async function tryToRecordLandings(context: Context): Promise<void> {
  for (const note of readNotes(context))
    await recordLanding(context, note).catch((error: unknown) => debug('recording a landing', error));
}
