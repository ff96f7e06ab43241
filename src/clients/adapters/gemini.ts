import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { HeadlessOutcome } from '../../domain/run/run-ending.js';
import { type Client, HOOK_SECONDS, PLAIN_REPLIES } from '../client.js';
import { apiError, blocked, failed, type JsonOutput, lastOf, maybeText } from '../output.js';

const TITLE = 'Gemini CLI';
const timeout = HOOK_SECONDS * 1000;

export const gemini: Client = {
  title: TITLE,
  settings: {
    projectFiles: ['.gemini/settings.json'],
    userFile: () => join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'settings.json'),
    registrations: ['SessionStart', 'BeforeAgent', 'AfterAgent'].map((event) => ({ event, timeout })),
    project: { inShell: '.', folder: (projectDir) => projectDir },
    approvals: {
      project: [
        "Start `gemini` in the project's top folder, and approve trusting that folder; --skip-trust skips the hooks.",
      ],
      user: [],
    },
    reapproval: undefined,
    obstacles: () => [],
  },
  hooks: {
    occasions: { SessionStart: 'start', BeforeAgent: 'prompt', AfterAgent: 'stop' },
    subagentEvents: () => [],
    // Gemini CLI sets Claude Code's variable too.
    projectDir: () => process.env.CLAUDE_PROJECT_DIR,
    // Context at the start makes a headless session lose its first message when it is resumed.
    wiredReplies: { ...PLAIN_REPLIES, briefsAt: 'prompt' },
  },
  readOutput,
};

function readOutput({ stdout, stderr }: JsonOutput): HeadlessOutcome | undefined {
  const result = z
    .object({
      session_id: maybeText,
      stats: z.optional(z.unknown()),
      response: maybeText,
      error: z.nullish(apiError),
      warnings: z.nullish(z.array(z.unknown())),
    })
    .check(
      // Its result has no `type`, so it takes these fields to tell it from any other JSON.
      z.refine(
        ({ session_id, stats, response, error, warnings }) =>
          session_id || (stats && (response || error || warnings)),
      ),
      z.refine(({ response, error }) => typeof response === 'string' || error),
    );
  // It prints an error at the end of the error output.
  const output = lastOf(result, stdout) ?? lastOf(result, stderr);
  if (!output) return undefined;
  if (output.error) return failed(TITLE, output.error.message, [output.error.code, output.error.type]);
  if (output.response?.trim()) return { message: output.response };
  return output.warnings?.length
    ? blocked(TITLE, output.warnings.join('; '))
    : failed(TITLE, 'it gave no answer');
}
