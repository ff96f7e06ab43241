import * as z from 'zod/mini';
import type { SubagentEvent } from '../domain/tasks/subagents.js';
import { oneLine, shorten } from '../views/text.js';

// What the clients' hook payloads have in common.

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
  return [
    {
      kind: 'failed',
      id,
      reason: [message, error].filter(Boolean).join('; ') || 'an API error',
      code: error,
    },
  ];
}

export function agentName(client: string, type?: string): string {
  return `${client}/${shorten(type || 'subagent', NAME_CHARS)}`;
}

export function titleFrom(text = ''): string | undefined {
  return shorten(oneLine(text.slice(0, 4 * NAME_CHARS)), NAME_CHARS) || undefined;
}
