import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SubagentEvent } from '../../domain/attempts/subagents.js';
import { type Client, HOOK_SECONDS, registrationsFor, TURN_WAIT_SECONDS } from '../client.js';
import type { CommandLine } from '../command-line.js';
import { claudeFormatReader, isInClaudeFormat } from '../output/claude-format.js';
import { fields, isObject, list, text } from '../output/fields.js';
import type { ToolNames } from '../output/transcript.js';
import { agentName, lifeCycleEvents, type Payload, titleFrom } from '../payload.js';
import {
  type InstalledPlugin,
  isOurPlugin,
  type SettingsView,
  type Site,
  valueAt,
} from '../settings/site.js';

const TOOLS: ToolNames = {
  shell: ['Bash', 'PowerShell'],
  write: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'],
};
/** Matches only after the last quote, since the subagent's quoted title could hold the same words. */
const CUT_OFF = /stopped at its \d+-turn limit[^"]*$/;
const SUBAGENT_TOOLS = ['Agent', 'Task'];

const COMMAND_LINE: CommandLine = {
  programs: 'claude claude-code',
  switches: `-p --print --verbose -c --continue --fork-session --dangerously-skip-permissions --bare --brief
    --allow-dangerously-skip-permissions --chrome --no-chrome --ide --disable-slash-commands --restricted --safe-mode
    --include-hook-events --include-partial-messages --forward-subagent-text --no-session-persistence
    --strict-mcp-config --allow-account-switch --ax-screen-reader --bg --background --desktop
    --exclude-dynamic-system-prompt-sections --replay-user-messages --tmux`,
  valued: `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --cloud -d --debug
    --debug-file --effort --environment --fallback-model --from-pr --input-format --json-schema --max-budget-usd
    --max-turns --model -n --name --output-format --permission-mode --permission-prompts --permission-prompt-tool
    --plugin-dir --plugin-url --prompt-suggestions --remote-control --remote-control-session-name-prefix -r --resume
    --session-id --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot --teleport
    -w --worktree`,
  lists: `--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --mcp-config --betas
    --file`,
  headless: '-p --print',
  takesSentence: true,
  withoutPrompt: '--input-format=stream-json',
  continues: '-c --continue -r --resume --from-pr --teleport',
  // It goes back into a session's worktree by itself.
  ofFirstRun: '--fork-session --session-id -w --worktree --tmux --input-format --replay-user-messages',
  unresumable: '--no-session-persistence --cloud --environment',
  // The prompt first, where no list of tools can swallow it.
  resume: (kept, { id }, prompt) => [prompt, ...kept, '--resume', id],
  // It would read the file that follows an `@` at the start of a word.
  literal: (text) => text.replace(/(?<!\w)@/g, '\\@'),
};

const SHARED_FILE = '.claude/settings.json';
const LOCAL_FILE = '.claude/settings.local.json';
const NOT_BARE = '`claude --bare` runs no hooks.';
/** Common settings for which a value of another type makes it drop the whole file. */
const TYPES_OF_SETTINGS = {
  'a string': '$schema model apiKeyHelper outputStyle language permissions.defaultMode',
  'a number': 'cleanupPeriodDays',
  'a boolean': 'disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers alwaysThinkingEnabled',
  'an object': 'env permissions statusLine enabledPlugins sandbox',
  'a list': 'permissions.allow permissions.ask permissions.deny permissions.additionalDirectories',
};

export const claude: Client = {
  title: 'Claude Code',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: [SHARED_FILE, LOCAL_FILE],
    filesInWorktree: (own, main) => [join(own, SHARED_FILE), join(main, LOCAL_FILE), join(own, LOCAL_FILE)],
    userFile: () => inHome('settings.json'),
    registrations: [
      ...registrationsFor(['SessionStart', 'UserPromptSubmit', 'Stop']),
      { event: 'FileChanged', timeout: TURN_WAIT_SECONDS + HOOK_SECONDS, wakes: true },
      ...registrationsFor(['SubagentStart', 'SubagentStop']),
      { event: 'PostToolUse', matcher: SUBAGENT_TOOLS.join('|'), timeout: HOOK_SECONDS },
      { event: 'PostToolUseFailure', matcher: SUBAGENT_TOOLS.join('|'), timeout: HOOK_SECONDS },
      ...registrationsFor(['StopFailure', 'PermissionRequest', 'SessionEnd']),
    ],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell expands it
    project: { inShell: '"${CLAUDE_PROJECT_DIR:-.}"', folder: (projectDir) => projectDir },
    approvals: {
      project: [
        "Start `claude` in the project's top folder, and approve trusting that folder if it asks.",
        NOT_BARE,
      ],
      user: [
        'An interactive session runs hooks only in a folder that you have approved as trusted.',
        NOT_BARE,
      ],
    },
    cannotRead: ['a comment'],
    obstacles,
    findPlugin,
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
    // Copilot CLI runs these hooks too. A Claude Code that it has started has its variable, but sends no timestamp.
    isBorrowed: ({ timestamp }) => timestamp !== undefined && 'COPILOT_CLI' in process.env,
    projectVariable: 'CLAUDE_PROJECT_DIR',
    // Added context keeps the agent from stopping too. A block would reach the model twice and look like an error.
    wiredReplies: { holdsStopBy: 'context', watchesFiles: true },
  },
  output: {
    recognises: isInClaudeFormat,
    reader: (run) => claudeFormatReader(run, TOOLS),
    plainError:
      /^(You.ve hit your .*limit|.* [·∙] (resets |Please run \/login)|Claude (AI )?usage limit reached|Credit balance is too low|Prompt is too long|Error: Reached max turns|(Failed to authenticate\. )?API Error: \d{3} )/,
  },
};

function inHome(name: string): string {
  return join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), name);
}

function findPlugin({ files, read }: SettingsView): InstalledPlugin | undefined {
  const installed = Object.entries(fields(read(inHome('plugins/installed_plugins.json')).plugins));
  for (const [id, copies] of installed.filter(([id]) => isOurPlugin(id))) {
    const choiceIn = (file: string): unknown => fields(read(file).enabledPlugins)[id];
    const enabledIn = files.find((file) => choiceIn(file) !== undefined);
    const folder = text(fields(list(copies)[0]).installPath);
    if (folder && enabledIn && choiceIn(enabledIn))
      return { id, hooksFile: join(folder, 'hooks/claude.json'), enabledIn };
  }
  return undefined;
}

function obstacles({ files, plugin, read, switchedOff, ...site }: Site): string[] {
  const path = plugin?.enabledIn ?? site.path;
  const settings = read(path);
  const mistyped = Object.entries(TYPES_OF_SETTINGS).flatMap(([type, keys]) =>
    keys.split(' ').flatMap((key) => {
      const value = valueAt(settings, key);
      return value === undefined || typeOf(value) === type
        ? []
        : `${key} in ${path} is not ${type}, so Claude Code drops the whole file; correct it`;
    }),
  );
  const bare = /^(1|true)$/.test(process.env.CLAUDE_CODE_SIMPLE ?? '')
    ? ['Claude Code runs no hooks with --bare or CLAUDE_CODE_SIMPLE; start it without']
    : [];
  return [...mistyped, ...switchedOff(files, 'disableAllHooks', true), ...bare];
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  return isObject(value) ? 'an object' : `a ${typeof value}`;
}

function subagentEvents(payload: Payload): SubagentEvent[] {
  const { hook_event_name: event, tool_name = '', tool_input } = payload;
  if (event === 'UserPromptSubmit') return taskNotification(payload.prompt ?? '');
  if (!SUBAGENT_TOOLS.includes(tool_name)) return lifeCycleEvents('claude', payload);

  const title = titleFrom(tool_input.description);
  if (event === 'PostToolUseFailure')
    return [{ kind: 'unnamed_failed', title, reason: payload.error ?? 'it failed' }];
  const { agentId, status, turnLimit } = Object(payload.tool_response);
  if (event !== 'PostToolUse' || typeof agentId !== 'string') return [];

  const [id, agent] = [`claude-${agentId}`, agentName('claude', tool_input.subagent_type)];
  const described = { kind: 'described', id, agent, title } as const;
  if (turnLimit) return [described, cutOff(id)];
  return status === 'completed' ? [described, { kind: 'settled', id, status: 'done' }] : [described];
}

/** A failure, although the client reports a subagent that ran out of turns as completed. */
function cutOff(id: string): SubagentEvent {
  const reason = 'it stopped at its turn limit before it had finished';
  return { kind: 'failed', id, reason, code: 'max_turns' };
}

/** A background subagent's result comes as a prompt. The `<result>` is the worker's text, so it is not parsed. */
function taskNotification(prompt: string): SubagentEvent[] {
  if (!prompt.startsWith('<task-notification>')) return [];
  const [head = ''] = prompt.split('<result>', 1);
  const tag = (name: string): string | undefined => head.match(new RegExp(`<${name}>([^<]*)</${name}>`))?.[1];
  const id = `claude-${tag('task-id')}`;
  switch (tag('status')) {
    case 'completed':
      return CUT_OFF.test(tag('summary') ?? '') ? [cutOff(id)] : [{ kind: 'settled', id, status: 'done' }];
    case 'killed':
    case 'stopped':
      return [{ kind: 'settled', id, status: 'cancelled' }];
    case 'failed':
      return [{ kind: 'failed', id, reason: tag('summary') ?? 'it failed' }];
    default:
      return [];
  }
}
