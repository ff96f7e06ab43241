import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod/mini';
import { EVENT_SCHEMAS } from '../../domain/ledger/event-schemas.js';
import { LIMITS } from '../../domain/limits.js';
import type { RecordCommand } from '../../domain/tasks/decide-attempt.js';
import { orUndefined } from '../../system/debug.js';
import { readText } from '../../system/files/read.js';
import { writeJsonFile } from '../../system/files/write.js';
import { randomId } from '../../system/ids.js';
import { copyLocalFile, removeLocalFile } from '../../system/workspace/copy-folder.js';
import { prepareLocalFolder } from '../../system/workspace/prepare-workspace.js';
import type { Workspace } from '../../system/workspace/workspace.js';

/** A record that waits for its ledger. Its key is what makes it count once, however often it is delivered. */
export interface KeptRecord {
  readonly ledger: string;
  readonly command: RecordCommand & { at: string; key: string };
}

const keptSchema = z.lazy(() => {
  const { v, seq, event_id, type, attempt, ...commandFields } = EVENT_SCHEMAS.dispatch.shape;
  const command = z.object({ ...commandFields, key: z.string(), made_on: z.optional(z.string()) });
  return z.object({ ledger: z.string(), command });
});

/** Returns the file's path. The names sort by time, because two records of one task must arrive in order. */
export function writeKept(workspace: Workspace, kept: KeptRecord): string {
  const { localDir, outboxDir } = workspace;
  const microseconds = Math.round((performance.timeOrigin + performance.now()) * 1000);
  const file = join(outboxDir, `${microseconds}-${randomId()}.json`);
  prepareLocalFolder(workspace);
  writeJsonFile(file, kept);
  copyLocalFile(workspace, relative(localDir, file));
  return file;
}

/** Oldest first. `kept` is undefined for a file that is not a record. */
export function* keptIn({ outboxDir }: Workspace): Generator<{ file: string; kept: KeptRecord | undefined }> {
  const names = readdirSync(outboxDir).filter((name) => name.endsWith('.json'));
  for (const file of names.sort().map((name) => join(outboxDir, name))) {
    const content = readText(file, LIMITS.settingsBytes);
    // If it is gone, another process has just delivered it.
    if (content) yield { file, kept: orUndefined(() => keptSchema.parse(JSON.parse(content.text ?? ''))) };
  }
}

export function discard(workspace: Workspace, file: string): void {
  removeLocalFile(workspace, relative(workspace.localDir, file));
}
