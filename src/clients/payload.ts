import * as z from 'zod/mini';
import type { TurnEvent } from '../domain/attempts/interactive.js';
import type { SubagentEvent } from '../domain/attempts/subagents.js';
import type { Occasion } from '../views/news.js';
import { oneLine, shorten } from '../views/text.js';

// What the clients' hook payloads have in common, and what they say of a session's turns and subagents.

export const NAME_CHARS = 200;
/** No client's event: `doctor` sends it to try a hook's command, which answers with the workspace that it finds. */
export const TRIAL_EVENT = 'WatcherTrial';

// Clients change their payloads, so a field of the wrong type is a missing one, not an error.
const text = z.catch(z.optional(z.string()), undefined);

export const payloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: text,
  cwd: text,
  agent_id: text,
  agent_type: text,
  timestamp: z.optional(z.unknown()),
  stop_hook_active: z.optional(z.unknown()),
  prompt: text,
  last_assistant_message: text,
  error: text,
  reason: text,
  source: text,
  transcript_path: text,
  prompt_response: text,
  notification_type: text,
  message: text,
  tool_name: text,
  tool_input: z.catch(
    z.object({
      description: text,
      subagent_type: text,
      message: text,
      command: text,
      file_path: text,
      url: text,
      questions: z.catch(z.optional(z.array(z.object({ question: z.string() }))), undefined),
    }),
    {},
  ),
  tool_response: z.optional(z.unknown()),
});

export type Payload = z.infer<typeof payloadSchema>;

/** What a hook's payload says of the session's own turns. */
export function turnEvent(payload: Payload, occasion: Occasion | 'rest' | undefined): TurnEvent | undefined {
  const { hook_event_name: event, agent_id, source, error, transcript_path } = payload;
  const message = payload.last_assistant_message ?? payload.prompt_response ?? '';
  // A subagent's prompt stops its session too.
  const text = whatUserIsAsked(payload);
  if (text) return { kind: 'asks', text, transcript: transcript_path || undefined };
  if (agent_id) return undefined;
  if (event === 'SessionEnd') return { kind: 'ended' };
  if (event === 'StopFailure')
    return { kind: 'failed', reason: message || error || 'an API error', code: error };
  if (occasion === 'start') return { kind: 'started', isCleared: source === 'clear' };
  if (occasion === 'prompt') return { kind: 'prompted' };
  return occasion === 'stop' ? { kind: 'answered', message } : undefined;
}

function whatUserIsAsked(payload: Payload): string | undefined {
  const { hook_event_name: event, notification_type, message, tool_name = 'a tool', tool_input } = payload;
  if (event === 'Notification' && notification_type === 'ToolPermission')
    return message || 'May it use a tool?';
  if (event !== 'PermissionRequest') return undefined;
  const { questions, command, file_path, url, description } = tool_input;
  if (questions?.length) return questions.map(({ question }) => question).join('\n');
  const subject = command ?? file_path ?? url ?? description;
  return subject ? `May it use ${tool_name}? ${subject}` : `May it use ${tool_name}?`;
}

/** Reads the start or end of a subagent, or the end of its session. `client` prefixes ids and agent names. */
export function lifeCycleEvents(client: string, payload: Payload): SubagentEvent[] {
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
  const reason = [message, error].filter(Boolean).join('; ') || 'an API error';
  return [{ kind: 'failed', id, reason, code: error }];
}

export function agentName(client: string, type?: string): string {
  return `${client}/${shorten(type || 'subagent', NAME_CHARS)}`;
}

export function titleFrom(text = ''): string | undefined {
  return shorten(oneLine(text.slice(0, 4 * NAME_CHARS)), NAME_CHARS) || undefined;
}
