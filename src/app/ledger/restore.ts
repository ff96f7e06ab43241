import { copyFileSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { LaterEvents } from '../../domain/attempts/decide-restore.js';
import { causeOf, errnoOf, WatcherError } from '../../domain/errors.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { type Copy, copiesOf } from '../../store/jsonl/copies.js';
import { JsonlCursor, jsonlStore, syncNewFile, syncPath } from '../../store/jsonl/jsonl-store.js';
import { pagesOf } from '../../store/store.js';
import { realPathOf } from '../../system/gate/roots.js';
import { randomId } from '../../system/ids.js';
import { restoreLocalFile, setAside } from '../../system/workspace/copy-folder.js';
import { prepareWorkspace } from '../../system/workspace/prepare-workspace.js';
import type { Workspace } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { Ledger } from './ledger.js';
import { lossesOf } from './losses.js';

export interface Restored {
  /** How many events the ledger lacked. */
  events: number;
  /** Their names in `ledger/.local`. */
  files: string[];
}

/** A writer that had the replaced file open leaves its event in a copy, which the next round takes in. */
const MAX_ROUNDS = 5;
const LOCK_TIMEOUT_MS = 30_000;

/** Brings back what the workspace has lost. Stopped at any point, it has lost nothing, and can be run again. */
export async function restore({ workspace, store }: Context): Promise<Restored> {
  const { copyDir } = workspace;
  const restored: Restored = { events: 0, files: [] };
  if (copyDir === undefined) return restored;
  try {
    for (const { name } of lossesOf(workspace).localFiles) {
      restoreLocalFile(workspace, name);
      restored.files.push(name);
    }
    for (let round = 0; round < MAX_ROUNDS && lossesOf(workspace).ledgers.length > 0; round++) {
      prepareWorkspace(workspace);
      restored.events += await store.withLock(() => replaceLedger(workspace, copyDir), LOCK_TIMEOUT_MS);
    }
    return restored;
  } catch (error) {
    throw asStoreError(`cannot restore from ${copyDir}`, error);
  }
}

/** For someone who meant to start afresh. Returns where the files now are. */
export function setLossesAside(workspace: Workspace): string[] {
  const { ledgers, localFiles } = lossesOf(workspace);
  try {
    return [...ledgers, ...localFiles].map(({ path }) => setAside(path));
  } catch (error) {
    throw asStoreError(`cannot set the copy in ${workspace.copyDir} aside`, error);
  }
}

/** Merges the copies and the ledger into a new file, as lost events belong first. Returns how many were lost. */
async function replaceLedger({ ledgerPath }: Workspace, copyDir: string): Promise<number> {
  const copies = copiesOf(ledgerPath, copyDir).filter(({ state }) => state !== 'outdated');
  // In the order of their history. The ledger stands for its own copy, which may lag.
  const paths = copies.map(({ path, state }) => (state === 'current' ? ledgerPath : path));
  const [oldest = ledgerPath, ...later] = new Set([...paths, ledgerPath]);
  const target = realPathOf(ledgerPath);
  const draft = `${target}.restoring-${randomId()}`;
  try {
    const eventsBefore = await countEvents(ledgerPath);
    copyFileSync(oldest, draft);
    await appendWhatIsNew(draft, later);
    syncPath(draft);
    renameSync(draft, target);
    syncNewFile(target);
    setMergedAside(copies.slice(1));
    return Math.max((await countEvents(ledgerPath)) - eventsBefore, 0);
  } finally {
    for (const path of [draft, `${draft}.lock`]) rmSync(path, { force: true, recursive: true });
  }
}

async function appendWhatIsNew(draft: string, sources: readonly string[]): Promise<void> {
  const known = new Set<string>();
  const ledger = new Ledger(jsonlStore(draft), () => {}, {
    listener: { onEvent: ({ event_id }) => known.add(event_id), onRestart: () => known.clear() },
  });
  const isNew = ({ event_id }: StoredEvent): boolean => !known.has(event_id);
  for (const source of sources.filter(existsSync)) {
    const later = new LaterEvents();
    for await (const { events } of pagesOf(new JsonlCursor(source)))
      await ledger.update<StoredEvent>((state) => later.draftsFor(state, events.filter(isNew)), {
        mode: 'each',
      });
  }
}

/** A copy that has grown since it was measured stays, for the next round. */
function setMergedAside(copies: readonly Copy[]): void {
  for (const { path, bytes } of copies) {
    if (statSync(path, { throwIfNoEntry: false })?.size === bytes) setAside(path);
  }
}

async function countEvents(path: string): Promise<number> {
  let count = 0;
  for await (const { events } of pagesOf(new JsonlCursor(path))) count += events.length;
  return count;
}

function asStoreError(failure: string, error: unknown): unknown {
  if (!errnoOf(error)) return error;
  return new WatcherError(
    'store_unavailable',
    `${failure}: ${causeOf(error)}; check the permissions and the free space`,
  );
}
