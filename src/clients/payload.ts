import * as z from 'zod/mini';
import { validate } from '../domain/input/fields.js';
import { parseTaskId } from '../domain/input/task-id.js';
import type { SubagentEvent } from '../domain/tasks/subagents.js';
import type { Occasion } from '../views/news.js';
import { oneLine, shorten } from '../views/text.js';
import type { ClientName } from './clients.js';

/** A hook's payload, in terms that do not depend on the client. */
export interface HookCall {
  readonly client: ClientName;
  readonly event: string;
  readonly session: string;
  readonly cwd: string | undefined;
  /** Undefined if there is nothing to tell the caller; `rest` if its turn is over and cannot be held. */
  readonly occasion: Occasion | 'rest' | undefined;
  readonly subagents: readonly SubagentEvent[];
}

const TITLE_CHARS = 200;

// Clients change their payloads, so a field of the wrong type is a missing one, not an error.
const text = z.catch(z.optional(z.string()), undefined);

const payloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: text,
  cwd: text,
  agent_id: text,
  agent_type: text,
  stop_hook_active: z.optional(z.unknown()),
  prompt: text,
  last_assistant_message: text,
  error: text,
  reason: text,
  tool_name: text,
  tool_input: z.catch(z.object({ description: text, subagent_type: text, message: text }), {}),
  tool_response: z.optional(z.unknown()),
});

type Payload = z.infer<typeof payloadSchema>;

const OCCASIONS: Record<ClientName, Record<string, HookCall['occasion']>> = {
  claude: {
    SessionStart: 'start',
    UserPromptSubmit: 'prompt',
    Stop: 'stop',
    FileChanged: 'wake',
    StopFailure: 'rest',
    SessionEnd: 'rest',
  },
  codex: { SessionStart: 'start', UserPromptSubmit: 'prompt', Stop: 'stop' },
  gemini: { SessionStart: 'start', BeforeAgent: 'prompt', AfterAgent: 'stop' },
};

export function readHookCall(client: ClientName, input: unknown): HookCall {
  const payload = validate(payloadSchema, input, 'the payload: ');
  const subagents = { claude: claudeSubagents, codex: codexSubagents, gemini: () => [] }[client](payload);
  return {
    client,
    event: payload.hook_event_name,
    session: `${client}/${shorten(payload.session_id ?? '', TITLE_CHARS)}`,
    cwd: payload.cwd,
    occasion: occasionOf(client, payload),
    subagents: subagents.filter((event) => !('id' in event) || parseTaskId(event.id) === event.id),
  };
}

function occasionOf(
  client: ClientName,
  { hook_event_name: event, agent_id, stop_hook_active }: Payload,
): HookCall['occasion'] {
  // A subagent has a task of its own; the open tasks are its parent's business.
  if (agent_id || !Object.hasOwn(OCCASIONS[client], event)) return undefined;
  const occasion = OCCASIONS[client][event];
  // The stop has been held once already. Codex would let us hold it for ever.
  return occasion === 'stop' && stop_hook_active ? 'rest' : occasion;
}

/** The events that Claude Code and Codex have in common. */
function lifeCycle(client: ClientName, payload: Payload): SubagentEvent[] {
  const { hook_event_name: event, agent_id, agent_type, last_assistant_message: message = '' } = payload;
  // With /clear and /resume the client goes on, and its subagents with it.
  if (event === 'SessionEnd')
    return agent_id || ['clear', 'resume'].includes(payload.reason ?? '') ? [] : [{ kind: 'session_ended' }];
  if (!agent_id) return [];
  const id = `${client}-${agent_id}`;
  if (event === 'SubagentStart') return [{ kind: 'started', id, agent: agentName(client, agent_type) }];
  if (event === 'SubagentStop') return [{ kind: 'finished', id, message }];
  if (event !== 'StopFailure') return [];
  const error = payload.error === 'unknown' ? undefined : payload.error;
  return [{ kind: 'failed', id, reason: [message, error].filter(Boolean).join('; ') || 'an API error' }];
}

function claudeSubagents(payload: Payload): SubagentEvent[] {
  const { hook_event_name: event, tool_name, tool_input } = payload;
  if (event === 'UserPromptSubmit') return taskNotification(payload.prompt ?? '');
  if (tool_name !== 'Agent' && tool_name !== 'Task') return lifeCycle('claude', payload);

  const title = titleFrom(tool_input.description);
  if (event === 'PostToolUseFailure')
    return [{ kind: 'unnamed_failed', title, reason: payload.error ?? 'it failed' }];
  const { agentId, status } = Object(payload.tool_response);
  if (event !== 'PostToolUse' || typeof agentId !== 'string') return [];
  const id = `claude-${agentId}`;
  const described = {
    kind: 'described',
    id,
    agent: agentName('claude', tool_input.subagent_type),
    title,
  } as const;
  return status === 'completed' ? [described, { kind: 'settled', id, status: 'done' }] : [described];
}

/** Claude Code hands a background result to the parent as a prompt. Only its head is read: the rest is the worker's. */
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

function codexSubagents(payload: Payload): SubagentEvent[] {
  const { hook_event_name: event, agent_id, tool_name, tool_input, tool_response } = payload;
  // Codex puts a finished child's result in front of the parent by itself: within the turn, or with the next prompt.
  if (!agent_id && (event === 'Stop' || event === 'UserPromptSubmit')) return [{ kind: 'results_received' }];
  if (event !== 'PostToolUse' || tool_name !== 'spawn_agent') return lifeCycle('codex', payload);
  const child = String(tool_response).match(/"agent_id"\s*:\s*"([^"]+)"/)?.[1];
  if (!child) return [];
  return [
    {
      kind: 'described',
      id: `codex-${child}`,
      agent: agentName('codex'),
      title: titleFrom(tool_input.message),
    },
  ];
}

function agentName(client: ClientName, type = 'subagent'): string {
  return `${client}/${shorten(type || 'subagent', TITLE_CHARS)}`;
}

function titleFrom(text: string | undefined): string | undefined {
  return shorten(oneLine(text?.slice(0, 4 * TITLE_CHARS) ?? ''), TITLE_CHARS) || undefined;
}
