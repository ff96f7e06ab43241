import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import * as field from '../domain/fields.js';
import { parseImportLine } from '../domain/import/entry.js';
import { ForeignHistory, taskIdOf } from '../domain/import/history.js';
import { ImportPlan, type ImportTarget } from '../domain/import/plan.js';
import type { LedgerState } from '../domain/state.js';
import { numberedLines } from '../probe/text-lines.js';
import type { Context } from './context.js';
import { digest } from './digest.js';

/** A file's path, or a stream of its content. */
export type ImportSource = string | AsyncIterable<string | Uint8Array>;

export interface ImportReport {
  /** Lines that were new. */
  imported: number;
  /** Lines that the ledger had already. */
  skipped: number;
  warnings: string[];
}

/** Few enough that other writers never wait long for their turn. */
const LINES_PER_APPEND = 2000;

export async function importLedger(context: Context, source: ImportSource): Promise<ImportReport> {
  const name = typeof source === 'string' ? field.validate(field.path, source) : 'the input';
  const chunks = typeof source === 'string' ? createReadStream(resolve(context.cwd, source)) : source;
  const history = new ForeignHistory(digest, context.stallAfterMs);
  for await (const { text, number } of numberedLines(chunks, name)) {
    history.add(parseImportLine(text, `${name} line ${number}`), number);
  }

  const attemptsByEventId = new Map<string, number>();
  const ledger = context.wholeLedger({
    onEvent: (event) => attemptsByEventId.set(event.event_id, 'attempt' in event ? event.attempt : 0),
    onRestart: () => attemptsByEventId.clear(),
  });
  const storedPath = (path: string): string => context.stored(resolve(context.workspace.root, path));
  const target = (state: LedgerState): ImportTarget => ({
    state,
    attemptsByEventId,
    world: context,
    storedPath,
  });

  const before = await ledger.view((state) => state);
  const strangers = openUnderSameId(history, before, attemptsByEventId);

  // Whatever can refuse the file does so before the first write.
  const stayOpen = history.entries.filter((entry) => history.leavesOpen(taskIdOf(entry) ?? ''));
  new ImportPlan(history, stayOpen, target(before)).assertOwnMarkers(name);

  let imported = 0;
  for (let start = 0; start < history.entries.length; start += LINES_PER_APPEND) {
    const entries = history.entries.slice(start, start + LINES_PER_APPEND);
    const { events } = await ledger.update(
      (state) => new ImportPlan(history, entries, target(state)).drafts,
      {
        mode: 'each',
      },
    );
    const ids = new Set(entries.map(({ id }) => id));
    imported += events.filter(({ event_id }) => ids.has(event_id)).length;
  }
  const after = await ledger.view((state) => state);
  const ended = strangers.filter((id) => after.task(id)?.closure);
  const warnings = ended.map(
    (id) =>
      `"${id}" was open here and the import closed it; if that was other work under the same id, \`watcher reopen\` brings it back`,
  );
  return {
    imported,
    skipped: history.entries.length - imported,
    warnings: [...context.warnings(ledger), ...warnings],
  };
}

/** The open tasks that the file names, but that no earlier import of it brought here. */
function openUnderSameId(
  history: ForeignHistory,
  state: LedgerState,
  known: ReadonlyMap<string, number>,
): string[] {
  const ids = new Set<string>();
  for (const entry of history.entries) {
    const task = state.task(taskIdOf(entry) ?? '');
    if (task && !task.closure && entry.follows === undefined && !known.has(entry.id)) ids.add(task.id);
  }
  return [...ids];
}
