import { existsSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import * as z from 'zod/mini';
import { messageOf } from '../domain/errors.js';
import { validate } from '../domain/fields.js';
import { openWatcher } from '../index.js';
import { findWorkspaceRoot, isWorkspace } from '../probe/workspace.js';
import { oneLine, shorten, withoutTags } from '../views/text.js';
import { clientName } from './clients.js';
import { programFor } from './launcher.js';

/** Clients write the payload at once. One that does not must not hold up the session. */
const STDIN_TIMEOUT_MS = 3000;
const MAX_ERROR_CHARS = 600;

const payloadSchema = z.object({
  hook_event_name: z.string(),
  cwd: z.nullish(z.string()),
  agent_id: z.nullish(z.string()),
});

/**
 * `watcher hook run`. It never fails and never exits with anything but 0, because a client takes exit 2 as an
 * order to discard the user's prompt. It runs at the start of every session, so it does without commander.
 */
export async function runHook(args: readonly string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    const options = { client: { type: 'string' }, C: { type: 'string', short: 'C' } } as const;
    const { values } = parseArgs({ args: [...args], options, allowPositionals: true });
    validate(clientName, values.client, '--client: ');
    const input = await text(addAbortSignal(AbortSignal.timeout(STDIN_TIMEOUT_MS), process.stdin));
    const payload = validate(payloadSchema, JSON.parse(input), 'the payload: ');
    // A subagent has a task of its own; the open tasks are its parent's business.
    if (payload.hook_event_name !== 'SessionStart' || payload.agent_id) return;

    const additionalContext = await contextFor(values.C, payload.cwd ?? undefined);
    if (additionalContext === '') return;
    const hookSpecificOutput = { hookEventName: payload.hook_event_name, additionalContext };
    process.stdout.write(`${JSON.stringify({ hookSpecificOutput })}\n`);
  } catch (error) {
    process.stderr.write(`watcher: the hook did nothing: ${oneLine(messageOf(error))}\n`);
  }
}

async function contextFor(workspace: string | undefined, sessionDir: string | undefined): Promise<string> {
  const cwd = sessionDir && existsSync(sessionDir) ? sessionDir : process.cwd();
  const projectDir = process.env.CLAUDE_PROJECT_DIR;
  try {
    // By the time a session is compacted, the agent may have changed to a folder outside its project.
    const outside =
      !workspace && projectDir && !process.env.WATCHER_WORKSPACE && !isWorkspace(findWorkspaceRoot(cwd));
    const watcher = await openWatcher({
      workspace: outside ? findWorkspaceRoot(projectDir) : workspace,
      cwd,
    });
    const briefing = await watcher.briefing({ program: programFor(cwd) });
    await watcher.dispose();
    return briefing.text.trimEnd();
  } catch (error) {
    const cause = shorten(withoutTags(oneLine(messageOf(error))), MAX_ERROR_CHARS);
    return `watcher: the ledger could not be read, so there may be open tasks that are not shown: ${cause}`;
  }
}
