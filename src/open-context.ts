import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { Context, type Progress } from './app/context.js';
import { startCopy } from './app/ledger/losses.js';
import * as field from './domain/input/fields.js';
import { updateCopy } from './store/jsonl/copies.js';
import { jsonlStore } from './store/jsonl/jsonl-store.js';
import type { Store } from './store/store.js';
import { findWorkspaceRoot } from './system/workspace/find-workspace.js';
import { loadWorkspace, type Workspace } from './system/workspace/workspace.js';
import type { OpenOptions } from './watcher.js';

const optionsSchema = z.strictObject(
  {
    workspace: z.optional(field.path),
    cwd: z.optional(field.path),
    on_progress: field.listener<Progress>(),
    run_checks: field.flag,
    program: z.optional(field.shellCommand),
  },
  field.expecting('an object such as { workspace }'),
);

/** Loads the workspace and opens its store. This is the only place that chooses between JSONL and PostgreSQL. */
export async function openContext(options: OpenOptions, untilMs?: number): Promise<Context> {
  const given = field.validate(optionsSchema, options);
  const cwd = resolve(given.cwd ?? given.workspace ?? '.');
  const workspace = loadWorkspace(
    resolve(given.workspace ?? (process.env.WATCHER_WORKSPACE || findWorkspaceRoot(cwd))),
  );
  startCopy(workspace);
  return new Context(workspace, await openStore(workspace), {
    cwd,
    onProgress: given.on_progress,
    runsChecks: given.run_checks ?? true,
    program: given.program ?? 'watcher',
    untilMs,
  });
}

async function openStore({ databaseUrl, ledgerPath, copyDir }: Workspace): Promise<Store> {
  if (databaseUrl !== undefined)
    return (await import('./store/postgres/postgres-store.js')).postgresStore(databaseUrl, process.env);
  const onSynced = copyDir === undefined ? undefined : (fd: number) => updateCopy(fd, copyDir);
  return jsonlStore(ledgerPath, onSynced);
}
