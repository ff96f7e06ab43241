import { existsSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { CLIENT_NAMES } from '../clients/clients.js';
import { programFor } from '../clients/launcher.js';
import { type HookCall, readHookCall } from '../clients/payload.js';
import { messageOf } from '../domain/errors.js';
import { validate, wordOf } from '../domain/fields.js';
import { openSessions } from '../open.js';
import { findWorkspaceRoot, isWorkspace } from '../probe/workspace.js';
import { oneLine, shorten, withoutTags } from '../views/text.js';

/** Clients write the payload at once. One that does not must not hold up the session. */
const STDIN_TIMEOUT_MS = 3000;
/** A worker's last files come in quick succession, and one wake-up should cover them. */
const WAKE_SETTLE_MS = 250;
const MAX_ERROR_CHARS = 600;
const EXIT_WAKE = 2;

const FLAGS = {
  client: { type: 'string' },
  C: { type: 'string', short: 'C' },
  'watch-paths': { type: 'boolean' },
  'at-next-prompt': { type: 'boolean' },
} as const;

interface Flags {
  C?: string;
  'watch-paths'?: boolean;
  'at-next-prompt'?: boolean;
}

/**
 * `watcher hook run`. It never fails, because a client takes exit 2 as an order to discard the user's prompt;
 * only a wake-up uses that code. It runs at every prompt, so it does without commander.
 */
export async function runHook(args: readonly string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    const { values: flags } = parseArgs({ args: [...args], options: FLAGS, allowPositionals: true });
    const client = validate(wordOf(CLIENT_NAMES), flags.client, '--client: ');
    const input = await text(addAbortSignal(AbortSignal.timeout(STDIN_TIMEOUT_MS), process.stdin));
    // A delegate that was started in the same project runs the same hooks, but has only its own task to mind.
    if (!process.env.WATCHER_TASK_ID) await answer(readHookCall(client, JSON.parse(input)), flags);
  } catch (error) {
    complain(error);
  }
}

async function answer(call: HookCall, flags: Flags): Promise<void> {
  const { session, occasion } = call;
  const cwd = call.cwd && existsSync(call.cwd) ? call.cwd : process.cwd();
  const workspace = findWorkspace(flags.C, cwd);
  if (workspace === undefined || (!occasion && call.subagents.length === 0)) return;
  try {
    const sessions = openSessions({ workspace, cwd });
    await sessions.track(session, call.subagents).catch(complain);
    if (!occasion) return;
    if (flags['at-next-prompt']) return sessions.forget(session);
    if (occasion === 'wake') await sleep(WAKE_SETTLE_MS);
    const watchPaths = flags['watch-paths']
      ? await sessions.pathsToWatch().catch(() => undefined)
      : undefined;
    speak(call, await sessions.tell({ session, occasion, program: programFor(cwd) }), watchPaths);
  } catch (error) {
    if (flags['at-next-prompt'] || (occasion !== 'start' && occasion !== 'prompt')) throw error;
    const cause = shorten(withoutTags(oneLine(messageOf(error))), MAX_ERROR_CHARS);
    speak(
      call,
      `watcher: the ledger could not be read, so there may be open tasks that are not shown: ${cause}`,
    );
  }
}

/** Undefined where there is none, so that a hook in the user's settings leaves other projects alone. */
function findWorkspace(flag: string | undefined, cwd: string): string | undefined {
  const named = flag ?? process.env.WATCHER_WORKSPACE;
  if (named) return existsSync(named) ? named : undefined;
  // The agent may have changed to a folder outside its project. Gemini sets this variable too.
  return [cwd, process.env.CLAUDE_PROJECT_DIR || cwd].map(findWorkspaceRoot).find(isWorkspace);
}

/** Codex loses the whole output over one key that it does not know. */
function speak({ event, occasion }: HookCall, news: string, watchPaths?: string[]): void {
  if (news === '' && !watchPaths) return;
  if (occasion === 'wake') {
    process.stderr.write(`${news}\n`);
    process.exitCode = EXIT_WAKE;
    return;
  }
  const context = { hookEventName: event, additionalContext: news || undefined, watchPaths };
  const output = occasion === 'stop' ? { decision: 'block', reason: news } : { hookSpecificOutput: context };
  process.stdout.write(`${JSON.stringify(output)}\n`);
}

function complain(error: unknown): void {
  process.stderr.write(`watcher: hook: ${oneLine(messageOf(error))}\n`);
}
