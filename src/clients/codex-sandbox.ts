import { readFileSync } from 'node:fs';
import { WatcherError } from '../domain/errors.js';
import { orUndefined } from '../system/debug.js';

// Codex runs an agent's commands in a sandbox, and its hooks and MCP servers outside.

const REMEDY =
  'run it with escalated permissions, or ask the user to let watcher and its workers out for good, with the line `prefix_rule(pattern=["watcher"], decision="allow")` in ~/.codex/rules/default.rules';

/** On Linux each command has a PID namespace of its own, whose first process is the sandbox. */
function endsWithCommand(): boolean {
  return orUndefined(() => readFileSync('/proc/1/cmdline'))?.includes('codex-linux-sandbox') === true;
}

export function assertCanDetach(): void {
  if (!endsWithCommand()) return;
  throw new WatcherError(
    'bad_input',
    `nothing was started, because Codex's sandbox would end a detached worker with this command; ${REMEDY}`,
  );
}

/** The same error, and if the sandbox may have caused it, with the way out. */
export function blamingSandbox(error: WatcherError): WatcherError {
  const wasKeptOut =
    ['store_unavailable', 'git_unavailable'].includes(error.code) || /\bE(ROFS|PERM)\b/.test(error.message);
  if (!wasKeptOut || !(process.env.CODEX_SANDBOX || endsWithCommand())) return error;
  return new WatcherError(
    error.code,
    `${error.message}. This ran in Codex's sandbox, which keeps it from .git, other checkouts and the network; ${REMEDY}`,
  );
}
