import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Client, HOOK_SECONDS, registrationsFor } from '../client.js';
import type { CommandLine } from '../command-line.js';
import { claudeFormatReader, isInClaudeFormat } from '../output/claude-format.js';
import { type Fields, fields, isObject, text } from '../output/fields.js';
import type { ToolNames, Transcript } from '../output/transcript.js';
import { WHERE_STARTED } from '../settings/site.js';

const TOOLS: ToolNames = { shell: ['run_shell_command'], write: ['write_file', 'edit', 'replace'] };
const OWN_WORKTREE = /\/\.qwen\/worktrees\/(\w[\w.-]{0,63})$/;

const COMMAND_LINE: CommandLine = {
  programs: 'qwen qwen-code',
  switches: `-y --yolo -d --debug -s --sandbox -c --continue --fork-session --bare --safe-mode --insecure --telemetry
    --include-partial-messages --chat-recording --no-chat-recording --openai-logging --screen-reader
    --telemetry-log-prompts --experimental-lsp --restore-ask-user-question`,
  valued: `--telemetry-target --telemetry-otlp-endpoint --telemetry-otlp-protocol --telemetry-outfile --proxy -m
    --model --system-prompt --append-system-prompt --output-style --sandbox-image --approval-mode --channel
    --mcp-config --openai-logging-dir --openai-api-key --openai-base-url --input-format -o --output-format --json-fd
    --json-file --json-schema --input-file -r --resume --session-id --worktree --max-session-turns --max-wall-time
    --max-tool-calls --max-subagent-depth --auth-type`,
  lists: `-e --extensions --allowed-tools --core-tools --exclude-tools --allowed-mcp-server-names
    --include-directories --add-dir --fallback-model --disabled-slash-commands`,
  promptOptions: '-p --prompt -i --prompt-interactive',
  takesSentence: true,
  joinsOperands: true,
  continues: '-c --continue -r --resume',
  ofFirstRun: '--session-id --fork-session --input-format',
  unresumable: '--no-chat-recording --chat-recording=false',
  // It finds a worktree's session only if it is given that worktree's name.
  resume: (kept, { id, worktree }, prompt) => [
    ...kept.map((word, at) =>
      worktree && isUnnamedWorktree(word, kept[at + 1]) ? `--worktree=${worktree}` : word,
    ),
    ...['--resume', id, '--prompt', prompt],
  ],
  // It would read the file that follows an `@`.
  literal: (text) => text.replaceAll('@', '\\@'),
};

export const qwen: Client = {
  title: 'Qwen Code',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: ['.qwen/settings.json'],
    userFile: () => join(process.env.QWEN_HOME || join(homedir(), '.qwen'), 'settings.json'),
    // Versions differ on a small timeout's unit, but all read 1000 or more as milliseconds.
    registrations: registrationsFor(
      ['SessionStart', 'UserPromptSubmit', 'Stop', 'SessionEnd'],
      HOOK_SECONDS * 1000,
    ),
    project: WHERE_STARTED,
    approvals: {
      project: ["Start `qwen` in the project's top folder, and approve trusting that folder if it asks."],
      user: [],
    },
    cannotRead: ['a byte order mark'],
    obstacles: (site) => site.switchedOff(site.files, 'disableAllHooks', true),
  },
  hooks: {
    occasions: { SessionStart: 'start', UserPromptSubmit: 'prompt', Stop: 'stop', SessionEnd: 'rest' },
    projectVariable: 'QWEN_PROJECT_DIR',
  },
  output: {
    recognises: (event) =>
      isInClaudeFormat(event) && ('qwen_code_version' in event || isObject(fields(event.stats).models)),
    reader,
  },
};

function reader(run: Transcript): (event: Fields) => void {
  const read = claudeFormatReader(run, TOOLS);
  return (event) => {
    if (event.subtype === 'init') run.worktree ??= text(event.cwd)?.match(OWN_WORKTREE)?.[1];
    read(event);
  };
}

function isUnnamedWorktree(word: string, next = '-'): boolean {
  return word === '--worktree=' || (word === '--worktree' && next.startsWith('-'));
}
