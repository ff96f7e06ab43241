import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { briefing } from './app/briefing.js';
import { close } from './app/close.js';
import { Context } from './app/context.js';
import { doctor } from './app/doctor.js';
import { log } from './app/log.js';
import { record } from './app/record.js';
import { reopen } from './app/reopen.js';
import { status } from './app/status.js';
import { wait } from './app/wait.js';
import * as field from './domain/fields.js';
import { watchFiles } from './probe/file-wakeups.js';
import { findWorkspaceRoot, loadWorkspace } from './probe/workspace.js';
import { jsonlStore } from './store/jsonl/jsonl-store.js';
import type { OpenOptions, Watcher } from './watcher.js';

const optionsSchema = z.strictObject(
  { workspace: z.optional(field.path), cwd: z.optional(field.path) },
  field.expecting('an object such as { workspace }'),
);

/** Finds the workspace and reads its config. Nothing is created until the first write. */
export async function openWatcher(options: OpenOptions = {}): Promise<Watcher> {
  const given = field.validate(optionsSchema, options);
  const cwd = resolve(given.cwd ?? given.workspace ?? '.');
  const root = resolve(given.workspace ?? (process.env.WATCHER_WORKSPACE || findWorkspaceRoot(cwd)));
  const workspace = loadWorkspace(root);
  const store = jsonlStore(workspace.ledgerPath, watchFiles);
  const disposal = new AbortController();
  const context = new Context(workspace, store, cwd, disposal.signal);

  // `import` and `watch` load late: the calls that must be quick have no use for what they need.
  return {
    workspace: root,
    record: (request) => record(context, request),
    close: (ids, options) => close(context, ids, options),
    reopen: (id, options) => reopen(context, id, options),
    status: (options) => status(context, options),
    briefing: (options) => briefing(context, options),
    wait: (ids, options) => wait(context, ids, options),
    log: (options) => log(context, options),
    doctor: (options) => doctor(context, options),
    import: async (source) => (await import('./app/import.js')).importLedger(context, source),
    async *watch(options) {
      yield* (await import('./app/watch/watch.js')).watch(context, options);
    },
    dispose: async () => disposal.abort(),
  };
}
