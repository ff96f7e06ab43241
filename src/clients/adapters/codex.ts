import { homedir } from 'node:os';
import { join } from 'node:path';
import { stripComments } from 'jsonc-parser';
import * as z from 'zod/mini';
import type { HeadlessOutcome } from '../../domain/run/run-ending.js';
import type { SubagentEvent } from '../../domain/tasks/subagents.js';
import { findCheckout } from '../../system/git/checkout.js';
import { type Client, HOOK_SECONDS, PLAIN_REPLIES } from '../client.js';
import { apiError, blocked, failed, type JsonOutput, lastOf } from '../output.js';
import { agentName, lifeCycleEvents, type Payload, titleFrom } from '../payload.js';

const TITLE = 'Codex';
const APPROVAL = 'Start `codex` and approve the hooks when it asks. Until then it skips them without a word.';

export const codex: Client = {
  title: TITLE,
  settings: {
    projectFiles: ['.codex/hooks.json'],
    userFile: () => join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'hooks.json'),
    registrations: [
      { event: 'SessionStart', timeout: HOOK_SECONDS },
      { event: 'UserPromptSubmit', timeout: HOOK_SECONDS },
      { event: 'Stop', timeout: HOOK_SECONDS },
      { event: 'SubagentStart', timeout: HOOK_SECONDS },
      { event: 'SubagentStop', timeout: HOOK_SECONDS },
      { event: 'PostToolUse', matcher: 'spawn_agent', timeout: HOOK_SECONDS },
      // Codex allows 3 s at most here, and warns at every start if asked for more.
      { event: 'SessionEnd', timeout: 3 },
    ],
    // Codex runs hooks in whichever subfolder it was started in.
    project: {
      inShell: '"$(git rev-parse --show-toplevel)"',
      folder: (projectDir) => findCheckout(projectDir)?.root,
    },
    approvals: { project: ['Trust this project in Codex.', APPROVAL], user: [APPROVAL] },
    reapproval: 'Hooks that came after ours have moved up, so approve them again in `codex`.',
    obstacles: (text) =>
      stripComments(text) === text
        ? []
        : ['has a comment, so Codex cannot read it and runs none of its hooks'],
  },
  hooks: {
    occasions: { SessionStart: 'start', UserPromptSubmit: 'prompt', Stop: 'stop' },
    subagentEvents,
    projectDir: () => undefined,
    wiredReplies: PLAIN_REPLIES,
  },
  readOutput,
};

function subagentEvents(payload: Payload): SubagentEvent[] {
  const { hook_event_name: event, agent_id, tool_name, tool_input, tool_response } = payload;
  // Codex hands a finished subagent's result to the parent by itself: within the turn, or with the next prompt.
  if (!agent_id && (event === 'Stop' || event === 'UserPromptSubmit')) return [{ kind: 'results_received' }];
  if (event !== 'PostToolUse' || tool_name !== 'spawn_agent') return lifeCycleEvents('codex', payload);

  const child = String(tool_response).match(/"agent_id"\s*:\s*"([^"]+)"/)?.[1];
  const title = titleFrom(tool_input.message);
  return child ? [{ kind: 'described', id: `codex-${child}`, agent: agentName('codex'), title }] : [];
}

/** Items of the type `error` are often only warnings, so just the end of the turn counts. */
function readOutput({ stdout }: JsonOutput): HeadlessOutcome | undefined {
  const turnEnd = z.object({
    type: z.enum(['turn.completed', 'turn.failed']),
    error: z.nullish(apiError),
    usage: z.nullish(z.object({ input_tokens: z.nullish(z.number()) })),
  });
  const answer = z.object({
    type: z.literal('item.completed'),
    item: z.object({ type: z.literal('agent_message'), text: z.string() }),
  });
  const end = lastOf(turnEnd, stdout);
  if (!end) return undefined;
  if (end.type === 'turn.failed') return failed(TITLE, end.error?.message, [end.error?.code]);
  const message = lastOf(answer, stdout)?.item.text;
  return message === undefined && !end.usage?.input_tokens ? blocked(TITLE) : { message };
}
