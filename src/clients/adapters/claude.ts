import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod/mini';
import type { HeadlessOutcome } from '../../domain/run/run-ending.js';
import type { SubagentEvent } from '../../domain/tasks/subagents.js';
import { type Client, HOOK_SECONDS, TURN_WAIT_SECONDS } from '../client.js';
import { blocked, failed, type JsonOutput, lastOf, maybeText } from '../output.js';
import { agentName, lifeCycleEvents, type Payload, titleFrom } from '../payload.js';

const TITLE = 'Claude Code';
const SUBAGENT_TOOLS = ['Agent', 'Task'];

export const claude: Client = {
  title: TITLE,
  settings: {
    projectFiles: ['.claude/settings.json', '.claude/settings.local.json'],
    userFile: () => join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json'),
    registrations: [
      { event: 'SessionStart', timeout: HOOK_SECONDS },
      { event: 'UserPromptSubmit', timeout: HOOK_SECONDS },
      { event: 'Stop', timeout: HOOK_SECONDS },
      { event: 'FileChanged', timeout: TURN_WAIT_SECONDS + HOOK_SECONDS, wakes: true },
      { event: 'SubagentStart', timeout: HOOK_SECONDS },
      { event: 'SubagentStop', timeout: HOOK_SECONDS },
      { event: 'PostToolUse', matcher: SUBAGENT_TOOLS.join('|'), timeout: HOOK_SECONDS },
      { event: 'PostToolUseFailure', matcher: SUBAGENT_TOOLS.join('|'), timeout: HOOK_SECONDS },
      { event: 'StopFailure', timeout: HOOK_SECONDS },
      { event: 'SessionEnd', timeout: HOOK_SECONDS },
    ],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell expands it
    project: { inShell: '"${CLAUDE_PROJECT_DIR:-.}"', folder: (projectDir) => projectDir },
    approvals: {
      project: ["Start `claude` in the project's top folder, and approve trusting that folder if it asks."],
      user: ['An interactive session runs hooks only in a folder that you have approved as trusted.'],
    },
    reapproval: undefined,
    obstacles: (text) =>
      parse(text)?.disableAllHooks === true ? ['has disableAllHooks, so no hook runs'] : [],
  },
  hooks: {
    occasions: {
      SessionStart: 'start',
      UserPromptSubmit: 'prompt',
      Stop: 'stop',
      FileChanged: 'wake',
      StopFailure: 'rest',
      SessionEnd: 'rest',
    },
    subagentEvents,
    projectDir: () => process.env.CLAUDE_PROJECT_DIR,
    // Added context keeps the agent from stopping too. A block would reach the model twice and look like an error.
    wiredReplies: { briefsAt: 'start', holdsStopBy: 'context', watchesFiles: true },
  },
  readOutput,
};

function subagentEvents(payload: Payload): SubagentEvent[] {
  const { hook_event_name: event, tool_name = '', tool_input } = payload;
  if (event === 'UserPromptSubmit') return taskNotification(payload.prompt ?? '');
  if (!SUBAGENT_TOOLS.includes(tool_name)) return lifeCycleEvents('claude', payload);

  const title = titleFrom(tool_input.description);
  if (event === 'PostToolUseFailure')
    return [{ kind: 'unnamed_failed', title, reason: payload.error ?? 'it failed' }];
  const { agentId, status } = Object(payload.tool_response);
  if (event !== 'PostToolUse' || typeof agentId !== 'string') return [];

  const [id, agent] = [`claude-${agentId}`, agentName('claude', tool_input.subagent_type)];
  const described = { kind: 'described', id, agent, title } as const;
  return status === 'completed' ? [described, { kind: 'settled', id, status: 'done' }] : [described];
}

/** A background subagent's result comes as a prompt. The `<result>` is the worker's text, so it is not parsed. */
function taskNotification(prompt: string): SubagentEvent[] {
  if (!prompt.startsWith('<task-notification>')) return [];
  const [head = ''] = prompt.split('<result>', 1);
  const tag = (name: string): string | undefined => head.match(new RegExp(`<${name}>([^<]*)</${name}>`))?.[1];
  const id = `claude-${tag('task-id')}`;
  switch (tag('status')) {
    case 'completed':
      return [{ kind: 'settled', id, status: 'done' }];
    case 'killed':
    case 'stopped':
      return [{ kind: 'settled', id, status: 'cancelled' }];
    case 'failed':
      return [{ kind: 'failed', id, reason: tag('summary') ?? 'it failed' }];
    default:
      return [];
  }
}

function readOutput({ stdout }: JsonOutput): HeadlessOutcome | undefined {
  const result = z.object({
    type: z.literal('result'),
    is_error: z.boolean(),
    result: maybeText,
    subtype: maybeText,
    num_turns: z.nullish(z.number()),
    errors: z.nullish(z.array(z.unknown())),
    api_error_status: z.optional(z.unknown()),
    api_error_type: maybeText,
    prompt_ending: z.nullish(z.object({ kind: maybeText })),
  });
  const output = lastOf(result, stdout);
  if (!output) return undefined;
  const text = output.result || output.errors?.join('; ') || output.subtype;
  // `subtype` says "success" even for an API error.
  if (output.is_error) return failed(TITLE, text, [output.api_error_status, output.api_error_type]);
  const wasBlocked = output.prompt_ending
    ? output.prompt_ending.kind === 'blocked_by_hook'
    : output.num_turns === 0 && !output.result;
  return wasBlocked ? blocked(TITLE, output.result) : { message: output.result ?? undefined };
}
