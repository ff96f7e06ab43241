import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { assert } from '../../domain/errors.js';
import { parseImportLine } from '../../domain/import/entry.js';
import { ENTRIES_IN_A_BATCH, type Entry, ForeignHistory, taskIdOf } from '../../domain/import/history.js';
import { ImportPlan, type ImportTarget } from '../../domain/import/plan.js';
import * as field from '../../domain/input/fields.js';
import { isHandOut } from '../../domain/ledger/events.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import type { Secrets } from '../../domain/secrets/secrets.js';
import { Table } from '../../domain/state/key-value-store.js';
import type { LedgerState } from '../../domain/state/state.js';
import { type Scratch, withScratch } from '../../store/cache/scratch.js';
import { numberedLines } from '../../system/files/text-lines.js';
import { digest } from '../../system/ids.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';
import type { Ledger } from './ledger.js';
import type { LedgerListener } from './replica.js';

/** A file's path, or a stream of its content. */
export type ImportSource = string | AsyncIterable<string | Uint8Array>;

export interface ImportReport {
  /** Lines that were new. */
  imported: number;
  /** Lines that the ledger had already. */
  skipped: number;
  warnings: string[];
}

interface CheckedInput {
  readonly name: string;
  readonly history: ForeignHistory;
  readonly batches: readonly (() => Entry[])[];
}

/** The whole input is checked and copied to a scratch file first, so that a bad line imports nothing. */
export function importLedger(context: Context, source: ImportSource): Promise<ImportReport> {
  return withScratch(async (scratch) => {
    const input = await check(context, source, scratch);
    const newIndex = (): Table<number> => new Table(scratch.newStore(), 'event');
    let attempts = newIndex();
    const listener: LedgerListener = {
      onEvent: (event) => attempts.set(event.event_id, 'attempt' in event ? event.attempt : 0),
      onRestart: () => (attempts = newIndex()),
    };
    const ledger = context.newLedger({ listener, fromStart: true });
    return append(context, input, ledger, () => attempts).finally(() => ledger.close());
  });
}

async function check(context: Context, source: ImportSource, scratch: Scratch): Promise<CheckedInput> {
  const name = typeof source === 'string' ? field.validate(field.path, source) : 'the input';
  const file =
    typeof source === 'string' ? createReadStream(resolve(context.options.cwd, source)) : undefined;
  const report = (share: number): void => context.options.onProgress?.({ step: 'checking the input', share });
  const history = new ForeignHistory(scratch.newStore(), digest, context.env.stallAfterMs);
  const secrets = context.secrets.of();
  const batches: (() => Entry[])[] = [];
  let last: Entry[] = [];
  for await (const lines of numberedLines(file ?? (source as Exclude<ImportSource, string>), name)) {
    for (const { text, number } of lines) {
      const where = `${name} line ${number}`;
      last.push(screened(history.add(parseImportLine(text, where), number), secrets, where));
      if (last.length < ENTRIES_IN_A_BATCH) continue;
      batches.push(scratch.stow(last));
      last = [];
      const bytes = (file && statSync(file.path, { throwIfNoEntry: false })?.size) ?? 0;
      report(file && file.bytesRead < bytes ? file.bytesRead / bytes : 0);
    }
  }
  report(1);
  return { name, history, batches: [...batches, () => last] };
}

/** As with `record`, a title is masked before a series is named after it, and a name with a secret is refused. */
function screened(entry: Entry, secrets: Secrets, where: string): Entry {
  if ('plain' in entry) {
    const { title, note: _, ...names } = entry.plain;
    secrets.assertNoneIn(names, `${where}: `);
    return { ...entry, plain: { ...entry.plain, title: title && secrets.mask(title) } };
  }
  const { event } = entry;
  secrets.assertNoneIn({ task_id: taskIdOf(entry), event_id: event.event_id }, `${where}: `);
  if (event.type !== 'dispatch' && (event.v === 1 || !isHandOut(event))) return entry;
  const { parent, branch, base, dir, expect, protect, only, title = '' } = event;
  secrets.assertNoneIn({ parent, branch, base, dir, expect, protect, only }, `${where}: `);
  // The key has the title's words in another spelling. Without it, the masked title names the series.
  return secrets.mask(title) === title ? entry : { ...entry, event: { ...event, title_key: undefined } };
}

async function append(
  context: Context,
  { name, history, batches }: CheckedInput,
  ledger: Ledger,
  attemptsByEventId: () => Table<number>,
): Promise<ImportReport> {
  const storedPath = (path: string): string => context.paths.stored(resolve(context.workspace.root, path));
  const target = (state: LedgerState): ImportTarget => ({
    state,
    attemptsByEventId: attemptsByEventId(),
    env: context.env,
    storedPath,
  });

  const stayOpen = history.batchesOfOpenTasks().flatMap((place) => {
    const fetch = batches[place];
    assert(fetch, 'every entry is in a batch');
    return fetch().filter((entry) => history.leavesOpen(taskIdOf(entry) ?? ''));
  });
  const openBefore = await ledger.view((state) => {
    new ImportPlan(history, stayOpen, target(state)).assertOwnMarkers(name);
    return new Set(Array.from(state.openTasks(), ({ id }) => id));
  });

  /** The open tasks that the file names, but that no earlier import of it brought here. */
  const strangers = new Set<string>();
  let imported = 0;
  for (const [place, fetch] of batches.entries()) {
    const entries = fetch();
    for (const entry of entries.filter(({ follows }) => follows === undefined)) {
      const id = taskIdOf(entry) ?? '';
      if (openBefore.has(id) && attemptsByEventId().get(entry.id) === undefined) strangers.add(id);
    }
    let added = 0;
    const plan = (state: LedgerState): ImportPlan['drafts'] => {
      const { drafts, newEntries } = new ImportPlan(history, entries, target(state));
      added = newEntries;
      return drafts;
    };
    await ledger.update<StoredEvent>(plan, { mode: 'each' });
    imported += added;
    context.options.onProgress?.({ step: 'importing', share: (place + 1) / batches.length });
  }

  const ended = await ledger.view((state) => [...strangers].filter((id) => state.task(id)?.closure));
  const warnings = ended.map(
    (id) =>
      `"${id}" was open here and the import closed it; if that was other work under the same id, \`watcher reopen\` brings it back`,
  );
  return {
    imported,
    skipped: history.length - imported,
    warnings: [...warningsOf(context, ledger), ...warnings],
  };
}
