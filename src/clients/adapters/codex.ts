import { join } from 'node:path';
import type { SubagentEvent } from '../../domain/attempts/subagents.js';
import { readStart } from '../../system/files/read.js';
import { type Client, HOOK_SECONDS, registrationsFor } from '../client.js';
import type { CommandLine } from '../command-line.js';
import { readEarlyEvent } from '../output/codex-early-format.js';
import { type Fields, fields, integer, isOneOf, list, text, tokensIn } from '../output/fields.js';
import type { ToolCall, Transcript } from '../output/transcript.js';
import { agentName, lifeCycleEvents, type Payload, titleFrom } from '../payload.js';
import { findPlugin, inHome, missingApprovals, obstacles } from '../settings/codex-config.js';
import { TOP_OF_CHECKOUT } from '../settings/site.js';

const ITEM_TYPES = ['agent_message', 'assistant_message', 'reasoning', 'command_execution', 'file_change'];
const READ_ONLY = /\b(sandbox|workspace|file ?system) is (\w+ )?read-only|read-only (sandbox|file ?system)/i;
const TRANSCRIPT_HEAD_BYTES = 16_384;
const APPROVAL = 'Start `codex` and approve the hooks when it asks. Until then it skips them without a word.';

const COMMAND_LINE: CommandLine = {
  programs: 'codex',
  subcommands: 'exec e resume fork review',
  switches: `--json --oss --full-auto --yolo --search --skip-git-repo-check --trust --ephemeral --last --all
    --worktree --approve-for-me --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
    --strict-config --ignore-user-config --ignore-rules --cloud --no-alt-screen --no-daemon --uncommitted`,
  valued: `-c --config --enable --disable --env --remote --remote-auth-token-env -m --model --local-provider -p
    --profile -s --sandbox -C --cd --add-dir --thread-source --cyber-access-program --output-schema --color -o
    --output-last-message -a --ask-for-approval --base --commit --title`,
  lists: '-i --image',
  headless: 'exec e review',
  takesSentence: true,
  promptSource: /^-$/,
  continues: 'resume fork --last',
  // It goes back into a session's worktree by itself.
  ofFirstRun: '--all -i --image --worktree --env',
  unresumable: '--ephemeral review',
  // The options stay with `exec`, since `resume` does not take those for the sandbox and the folder.
  resume: (kept, { id }, prompt) => [...kept, 'resume', id, prompt],
};

export const codex: Client = {
  title: 'Codex',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: ['.codex/hooks.json'],
    filesInWorktree: (_own, main) => [join(main, '.codex/hooks.json')],
    neededInWorktree: '.codex',
    userFile: () => inHome('hooks.json'),
    registrations: [
      ...registrationsFor(['SessionStart', 'UserPromptSubmit', 'Stop', 'SubagentStart', 'SubagentStop']),
      { event: 'PostToolUse', matcher: 'spawn_agent', timeout: HOOK_SECONDS },
      { event: 'PermissionRequest', timeout: HOOK_SECONDS },
      // Codex allows 3 s at most here, and warns at every start if asked for more.
      { event: 'SessionEnd', timeout: 3 },
    ],
    project: TOP_OF_CHECKOUT,
    approvals: { project: ['Trust this project in Codex.', APPROVAL], user: [APPROVAL] },
    reapproval: 'Hooks that came after ours have moved up, so approve them again in `codex`.',
    cannotRead: ['a comment', 'a byte order mark'],
    obstacles,
    missingApprovals,
    findPlugin,
  },
  hooks: {
    occasions: { SessionStart: 'start', UserPromptSubmit: 'prompt', Stop: 'stop' },
    subagentEvents,
  },
  output: {
    recognises,
    reader: (run) => (event) => read(run, event),
    plainError:
      /^(\[[^\]]+\] )?ERROR: (You.ve hit your usage limit|Selected model is at capacity|stream disconnected before|exceeded retry limit, last status|.*model is not supported)/,
  },
};

function subagentEvents(payload: Payload): SubagentEvent[] {
  const { hook_event_name: event, agent_id, tool_name, tool_input, tool_response } = payload;
  // Codex hands a finished subagent's result to the parent by itself: within the turn, or with the next prompt.
  if (!agent_id && (event === 'Stop' || event === 'UserPromptSubmit')) return [{ kind: 'results_received' }];
  if (event !== 'PostToolUse' || tool_name !== 'spawn_agent')
    return [...lifeCycleEvents('codex', payload), ...titleInTranscript(payload)];

  const child = String(tool_response).match(/"agent_id"\s*:\s*"([^"]+)"/)?.[1];
  const title = titleFrom(tool_input.message);
  return child ? [{ kind: 'described', id: `codex-${child}`, agent: agentName('codex'), title }] : [];
}

/**
 * The newer tool for subagents encrypts their prompt, and tells hooks no id. But a subagent's transcript begins with
 * the name that its parent gave it.
 */
function titleInTranscript({ hook_event_name, agent_id, transcript_path }: Payload): SubagentEvent[] {
  if (hook_event_name !== 'SubagentStart' || !agent_id || !transcript_path) return [];
  const name = readStart(transcript_path, TRANSCRIPT_HEAD_BYTES)?.match(/"agent_path":"[\w/]*\/(\w+)"/)?.[1];
  const title = titleFrom(name?.replaceAll('_', ' '));
  return title ? [{ kind: 'described', id: `codex-${agent_id}`, agent: agentName('codex'), title }] : [];
}

function recognises({ type, thread_id, item, id, msg }: Fields): boolean {
  if (type === undefined)
    return (
      id !== undefined && isOneOf(fields(msg).type, 'session_configured', 'task_started', 'agent_message')
    );
  if (type === 'thread.started') return text(thread_id) !== undefined;
  if (type === 'item.completed') return isOneOf(typeOf(fields(item)), ...ITEM_TYPES);
  return isOneOf(type, 'turn.completed', 'turn.failed');
}

/** Older versions call the field `item_type`. */
function typeOf(item: Fields): unknown {
  return item.type ?? item.item_type;
}

function read(run: Transcript, event: Fields): void {
  switch (event.type) {
    case undefined:
      readEarlyEvent(run, fields(event.msg));
      break;
    case 'thread.started':
      run.session = text(event.thread_id);
      break;
    case 'turn.started':
      run.goOn();
      break;
    case 'item.started': {
      const call = callOf(fields(event.item));
      if (call) run.onlooker?.began(call);
      break;
    }
    case 'item.completed':
      readItem(run, fields(event.item));
      break;
    // Not yet a failure: each attempt to reconnect is reported as an error too.
    case 'error':
      run.trouble = { text: text(event.message) };
      break;
    case 'turn.failed': {
      const { message, code } = fields(event.error);
      run.end({ text: text(message) ?? run.trouble?.text, status: integer(code), codes: [code] });
      break;
    }
    case 'turn.completed':
      endTurn(run, fields(event.usage));
      break;
  }
}

/** Items of the type `error` are often only warnings. */
function readItem(run: Transcript, item: Fields): void {
  if (isOneOf(typeOf(item), 'agent_message', 'assistant_message')) {
    run.said(text(item.text));
    run.answer = text(item.text)?.trim() || run.answer;
  }
  // A subagent's tokens are counted in a thread of its own, which is not printed.
  if (item.tool === 'spawn_agent') run.spending.lacksSome();
  const call = callOf(item);
  if (!call) return;
  const hasFailed = isOneOf(item.status, 'failed', 'declined');
  const exitCode = integer(item.exit_code);
  const wasRefused = item.status === 'declined' || (hasFailed && exitCode === undefined);
  const ending = call.kind === 'other' ? { isError: hasFailed } : { exitCode, wasRefused };
  run.used(call, { output: text(item.aggregated_output), ...ending });
}

function callOf(item: Fields): ToolCall | undefined {
  switch (typeOf(item)) {
    case 'command_execution':
      return { name: 'shell', kind: 'shell', command: text(item.command) };
    case 'file_change': {
      const kept = list(item.changes)
        .map(fields)
        .filter(({ kind }) => kind !== 'delete');
      return { name: 'apply_patch', kind: 'write', paths: kept.flatMap(({ path }) => text(path) ?? []) };
    }
    case 'mcp_tool_call':
      return { name: text(item.tool) ?? 'a tool', kind: 'other', subject: text(item.server) };
    case 'web_search':
      return { name: 'web_search', kind: 'other', subject: text(item.query) };
    default:
      return undefined;
  }
}

function endTurn(run: Transcript, usage: Fields): void {
  run.spentInSession({ totals: tokensIn(usage), hasWorked: run.answer !== undefined });
  // A command that its sandbox stopped is left out of the stream, so only the answer can tell of it.
  if (!run.hasRunCommands && !run.hasWritten && READ_ONLY.test(run.answer ?? ''))
    run.refused({ name: 'shell', kind: 'shell' });
  const didNothing =
    run.answer === undefined && !usage.input_tokens && !run.hasRunCommands && !run.hasWritten;
  run.trouble = undefined;
  run.end(didNothing ? { wasBlocked: true } : undefined);
}
