import type { CallToolResult } from '@modelcontextprotocol/server';
import { messageOf, WatcherError } from '../domain/errors.js';
import type { ErrorCode } from '../index.js';
import { bounded } from './bounded.js';
import { briefAdmission } from './brief.js';

const TELL_THE_USER =
  'No argument can mend this. Tell the user, and do not take it to mean that nothing is pending.';

/** The library's messages give their remedies as commands. These give them as tool calls. */
const FIXES: Partial<Record<ErrorCode, string>> = {
  bad_input: 'Mend the argument that the message names, and call again.',
  unknown_task: 'Call status to see the ids of the open tasks, or record to add this one.',
  marker_conflict: 'Choose another task_id or other expect paths, or close the other task first.',
  already_closed: 'Call status with the task_id to see how it ended, or reopen for a new attempt.',
  gate_refused:
    'Do as the message says, until the evidence bears the work out. If the work has failed, call close with status failure.',
  task_changed: 'Call status with the task_id, then call again if it still applies.',
  other_host: 'Only that host can judge it. Leave it to an agent there, or tell the user.',
  not_admitted: 'Do not launch the worker. Call again at retry_at, or with fallback_agent if there is one.',
};

export function answerOf(report: object): CallToolResult {
  return { content: [{ type: 'text', text: bounded(report) }] };
}

export function failureOf(error: unknown): CallToolResult {
  const { code, admission } = error instanceof WatcherError ? error : {};
  const fix = (code && FIXES[code]) ?? TELL_THE_USER;
  return {
    isError: true,
    ...answerOf({
      error: {
        code: code ?? 'internal',
        message: messageOf(error) + (code ? '' : '; set WATCHER_DEBUG=1 for the server to log its stack'),
        fix,
      },
      ...(admission && briefAdmission(admission)),
    }),
  };
}
