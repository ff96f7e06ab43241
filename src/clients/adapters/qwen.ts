import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Client, HOOK_SECONDS, PLAIN_REPLIES } from '../client.js';
import type { CommandLine } from '../command-line.js';
import { claudeFormatReader, isInClaudeFormat } from '../output/claude-format.js';
import { fields, isObject } from '../output/fields.js';
import type { ToolNames } from '../output/tools.js';
import { WHERE_STARTED } from '../settings/places.js';

const TOOLS: ToolNames = { shell: ['run_shell_command'], write: ['write_file', 'edit', 'replace'] };

const COMMAND_LINE: CommandLine = {
  programs: 'qwen qwen-code',
  switches: `-y --yolo -d --debug -s --sandbox -c --continue --fork-session --bare --safe-mode --insecure --telemetry
    --include-partial-messages --chat-recording --no-chat-recording --openai-logging --screen-reader`,
  lists: `-e --extensions --allowed-tools --core-tools --exclude-tools --allowed-mcp-server-names --include-directories
    --add-dir --fallback-model`,
  promptOptions: '-p --prompt -i --prompt-interactive',
  ofFirstRun: '-c --continue -r --resume --session-id --fork-session',
  unresumable: '--no-chat-recording',
  resume: (kept, session, prompt) => [...kept, '--resume', session, '--prompt', prompt],
  // It would read the file that follows an `@`.
  literal: (text) => text.replaceAll('@', '\\@'),
};

export const qwen: Client = {
  title: 'Qwen Code',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: ['.qwen/settings.json'],
    userFile: () => join(process.env.QWEN_HOME || join(homedir(), '.qwen'), 'settings.json'),
    // From 1000 on, every version takes a timeout for milliseconds.
    registrations: ['SessionStart', 'UserPromptSubmit', 'Stop', 'SessionEnd'].map((event) => ({
      event,
      timeout: HOOK_SECONDS * 1000,
    })),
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
    subagentEvents: () => [],
    projectDir: () => process.env.QWEN_PROJECT_DIR,
    wiredReplies: PLAIN_REPLIES,
  },
  output: {
    recognises: (event) =>
      isInClaudeFormat(event) && ('qwen_code_version' in event || isObject(fields(event.stats).models)),
    reader: (run) => claudeFormatReader(run, TOOLS),
  },
};
