import { HOOK_SECONDS } from '../client.js';

// Some clients have no hooks, but load scripts. Ours calls `hook run` with the payloads that Claude Code would send.

const HEADER =
  '// `watcher hook install` wrote this file, and replaces it. To make it your own, delete this line.';

/** `body` is the client's own part. It has `call(event, session, folder, fields)`, which returns the news, if any. */
export function scriptFor(command: string, body: string): string {
  return `${HEADER}
import { spawnSync } from 'node:child_process';

const COMMAND = ${JSON.stringify(command)};

/** It never fails. It blocks, because a client may end its turn without waiting for us. */
function call(hook_event_name, session_id, cwd, fields) {
  try {
    const input = JSON.stringify({ hook_event_name, session_id, cwd, ...fields });
    const options = { cwd, input, encoding: 'utf8', timeout: ${HOOK_SECONDS * 1000} };
    const { reason, hookSpecificOutput } = JSON.parse(spawnSync('sh', ['-c', COMMAND], options).stdout);
    return reason ?? hookSpecificOutput.additionalContext;
  } catch {
    return undefined;
  }
}
${body}`;
}

export function isOurScript(text: string): boolean {
  return text.startsWith(HEADER);
}
