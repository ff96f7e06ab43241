import type { TurnEvent } from '../domain/tasks/interactive.js';
import type { Occasion } from '../views/news.js';
import type { Payload } from './payload.js';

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
