import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { briefing } from './app/briefing.js';
import { close } from './app/close.js';
import { Context } from './app/context.js';
import { log } from './app/log.js';
import { record } from './app/record.js';
import { reopen } from './app/reopen.js';
import { type Sessions, sessionsOf } from './app/session/sessions.js';
import { status } from './app/status.js';
import { wait } from './app/wait.js';
import * as field from './domain/fields.js';
import { watchFiles } from './probe/file-wakeups.js';
import { findWorkspaceRoot, loadWorkspace } from './probe/workspace.js';
import { jsonlStore } from './store/jsonl/jsonl-store.js';
import type { OpenOptions, Watcher } from './watcher.js';

export type { Sessions };

const optionsSchema = z.strictObject(
  { workspace: z.optional(field.path), cwd: z.optional(field.path) },
  field.expecting('an object such as { workspace }'),
);

function openContext(options: OpenOptions, disposed: AbortSignal): Context {
  const given = field.validate(optionsSchema, options);
  const cwd = resolve(given.cwd ?? given.workspace ?? '.');
  const workspace = loadWorkspace(
    resolve(given.workspace ?? (process.env.WATCHER_WORKSPACE || findWorkspaceRoot(cwd))),
  );
  return new Context(workspace, jsonlStore(workspace.ledgerPath, watchFiles), cwd, disposed);
}

export function openSessions(options: OpenOptions): Sessions {
  return sessionsOf(openContext(options, new AbortController().signal));
}

/** Finds the workspace and reads its config. Nothing is created until the first write. */
export async function openWatcher(options: OpenOptions = {}): Promise<Watcher> {
  const disposal = new AbortController();
  const context = openContext(options, disposal.signal);

  // Some load late: the calls that must be quick have no use for what they need.
  return {
    workspace: context.workspace.root,
    record: (request) => record(context, request),
    close: (ids, options) => close(context, ids, options),
    step: async (request) => (await import('./app/step.js')).step(context, request),
    verify: async (id, options) => (await import('./app/gate/verify.js')).verify(context, id, options),
    adjudicate: async (ids, options) =>
      (await import('./app/gate/adjudicate.js')).adjudicate(context, ids, options),
    reopen: (id, options) => reopen(context, id, options),
    status: (options) => status(context, options),
    briefing: (options) => briefing(context, options),
    wait: (ids, options) => wait(context, ids, options),
    log: (options) => log(context, options),
    doctor: async (options) => (await import('./app/doctor.js')).doctor(context, options),
    run: async (request) => (await import('./app/run/run.js')).run(context, request),
    import: async (source) => (await import('./app/import.js')).importLedger(context, source),
    async *watch(options) {
      yield* (await import('./app/watch/watch.js')).watch(context, options);
    },
    dispose: async () => disposal.abort(),
  };
}
