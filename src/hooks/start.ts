import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { noteCall } from '../clients/last-call.js';
import { orUndefined } from '../system/debug.js';
import { stampOf } from '../system/files/stamps.js';
import { setInTurn } from '../system/session/call-files.js';
import { type CallIdentity, standingNote } from '../system/session/quiet-note.js';
import { findWorkspaceRoot } from '../system/workspace/find-workspace.js';

// The hook runs at every prompt and stop, and nearly always has no news. This bundle finds that out before the
// product is loaded, so it imports nothing that is slow to load: no schema, and no adapter.

/** Clients write the payload at once. One that does not must not hold up the session. */
const INPUT_TIMEOUT_MS = 3000;

export interface HookInput {
  readonly args: readonly string[];
  /** Undefined if none came. */
  readonly payload: string | undefined;
  readonly identity: CallIdentity;
  /** Before any file was read. */
  readonly startedMs: number;
}

/** `watcher hook run`. Any doubt goes to `answerInFull`. */
export async function startHook(
  args: readonly string[],
  answerInFull: (input: HookInput) => Promise<void>,
): Promise<void> {
  const payload = await readInput();
  const startedMs = Date.now();
  const fields = Object(orUndefined(() => JSON.parse(payload ?? '')));
  const identity = identify(args, fields);
  if (orUndefined(() => answerFromNote(workspaceOf(args, fields.cwd), identity))) return;
  await answerInFull({ args, payload, identity, startedMs });
}

function answerFromNote(root: string, identity: CallIdentity): boolean {
  const note = standingNote(root, identity);
  if (!note) return false;
  setInTurn(root, note.session, note.inTurn);
  const [client, id] = note.session.split('/');
  if (client && id) noteCall(root, client);
  return true;
}

function identify(args: readonly string[], fields: Record<string, unknown>): CallIdentity {
  const { session_id, hook_event_name, cwd, agent_id, stop_hook_active } = fields;
  const ofPayload = [session_id, hook_event_name, cwd, agent_id, stop_hook_active];
  const variables = Object.keys(process.env).filter((name) => name.startsWith('WATCHER_'));
  const settings = variables.sort().map((name) => [name, process.env[name]]);
  // Another release may see news where this one saw none.
  const release = stampOf(__filename);
  return {
    name: JSON.stringify([session_id, hook_event_name, args.includes('--plugin')]),
    whole: JSON.stringify([args, ofPayload, settings, release]),
  };
}

/** A quick guess at the workspace. A wrong one does no harm: it has no note for this call, so the full answer runs. */
function workspaceOf(args: readonly string[], cwd: string | undefined): string {
  const named = args.includes('-C') ? args[args.indexOf('-C') + 1] : process.env.WATCHER_WORKSPACE;
  return named ? resolve(named) : findWorkspaceRoot(cwd && existsSync(cwd) ? cwd : process.cwd());
}

function readInput(): Promise<string | undefined> {
  return new Promise((resolve) => {
    const { stdin } = process;
    let text = '';
    const timer = setTimeout(() => stdin.destroy(new Error('no payload came')), INPUT_TIMEOUT_MS).unref();
    stdin.setEncoding('utf8').on('data', (chunk) => (text += chunk));
    stdin.once('end', () => resolve(text)).once('error', () => resolve(undefined));
    stdin.once('close', () => clearTimeout(timer));
  });
}
