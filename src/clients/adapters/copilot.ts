import { homedir } from 'node:os';
import { join } from 'node:path';
import { foldersUpFrom, inMainCheckout } from '../../system/git/checkout.js';
import { type Client, registrationsFor } from '../client.js';
import type { CommandLine } from '../command-line.js';
import {
  type Fields,
  fields,
  integer,
  isObject,
  isOneOf,
  list,
  numberIn,
  text,
  total,
} from '../output/fields.js';
import type { Transcript } from '../output/transcript.js';
import { type ToolNames, type ToolResult, toolCall } from '../output/transcript.js';
import { TOP_OF_CHECKOUT } from '../settings/site.js';

const TOOLS: ToolNames = {
  shell: ['bash', 'powershell'],
  write: ['create', 'edit', 'apply_patch', 'str_replace_editor'],
};
const OWN_EVENTS = [
  'session.tools_updated',
  'assistant.turn_start',
  'assistant.message',
  'tool.execution_start',
];
const EXIT_CODE = /<[^<>]*with exit code (\d+)>\s*$/;

const COMMAND_LINE: CommandLine = {
  programs: 'copilot',
  // Its prompt is never an operand, so the other options need not be known.
  switches: `--continue --allow-all-tools --allow-all-paths --allow-all-urls --allow-all --yolo -s --silent
    --trust-folder`,
  valued: '-r --resume --session-id -n --name --attachment --worktree --model --output-format',
  promptOptions: '-p --prompt -i --interactive',
  continues: '--continue -r --resume',
  // It goes back into a session's worktree by itself.
  ofFirstRun: '--session-id -n --name --attachment --worktree',
  unresumable: '--trust-folder',
  resume: (kept, { id }, prompt) => [...kept, `--resume=${id}`, '--prompt', prompt],
};

export const copilot: Client = {
  title: 'Copilot CLI',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: ['.github/hooks/watcher.json'],
    userFile: () => join(home(), 'hooks', 'watcher.json'),
    // With Claude Code's event names it sends Claude Code's payloads. Its own payloads do not name their event.
    registrations: registrationsFor(['SessionStart', 'UserPromptSubmit', 'Stop', 'SessionEnd']),
    project: TOP_OF_CHECKOUT,
    approvals: {
      project: [
        'Start `copilot` and approve trusting the folder for good. Until then `copilot -p` skips the hooks.',
      ],
      user: [],
    },
    cannotRead: ['a comment', 'a byte order mark'],
    obstacles: ({ path, projectDir, switchedOff }) => {
      const settings = ['settings.local.json', 'settings.json'].map((name) =>
        join(projectDir, '.github/copilot', name),
      );
      return [
        ...switchedOff([path], 'disableAllHooks', true),
        ...switchedOff([...settings, join(home(), 'settings.json')], 'disableAllHooks', true),
      ];
    },
    missingApprovals({ isUsersOwn, projectDir, read, wasCalledSince }) {
      const config = join(home(), 'config.json');
      const trusted = list(read(config).trustedFolders);
      const isTrusted = [projectDir, inMainCheckout(projectDir)].some((start) =>
        [...foldersUpFrom(start)].some((folder) => trusted.includes(folder)),
      );
      return isUsersOwn || isTrusted || wasCalledSince(config)
        ? []
        : [
            `Copilot CLI does not trust ${projectDir}, so it skips its hooks; start \`copilot\` there and approve it for good`,
          ];
    },
  },
  hooks: {
    occasions: { SessionStart: 'start', UserPromptSubmit: 'prompt', Stop: 'stop', SessionEnd: 'rest' },
    projectVariable: 'COPILOT_PROJECT_DIR',
    wantsBareContext: true,
  },
  output: { recognises, reader: (run) => (event) => read(run, event) },
};

function home(): string {
  return process.env.COPILOT_HOME || join(homedir(), '.copilot');
}

function recognises(event: Fields): boolean {
  if (event.type === 'result') return 'sessionId' in event && 'exitCode' in event && isObject(event.usage);
  if (event.type === 'session.error') return 'errorType' in fields(event.data);
  return isOneOf(event.type, ...OWN_EVENTS) && isObject(event.data);
}

function read(run: Transcript, event: Fields): void {
  const data = fields(event.data);
  switch (event.type) {
    case 'assistant.message':
      run.spent({ output_tokens: total(data.outputTokens) });
      // A subagent's message is no answer of the run.
      if (data.parentToolCallId || event.agentId) break;
      run.spent({ model: text(data.model) });
      run.said(text(data.content));
      run.answer = list(data.toolRequests).length > 0 ? undefined : text(data.content) || run.answer;
      run.trouble = undefined;
      break;
    case 'tool.execution_start': {
      // A patch is given as it is, not as a field.
      const input = isObject(data.arguments) ? data.arguments : { input: data.arguments };
      run.called(data.toolCallId, toolCall(TOOLS, data.toolName, input));
      break;
    }
    case 'tool.execution_complete':
      run.returned(data.toolCallId, toolResult(data));
      break;
    case 'session.task_complete':
      run.answer ||= text(data.summary);
      break;
    case 'session.error':
      run.trouble = { text: text(data.message), status: integer(data.statusCode), codes: [data.errorType] };
      break;
    case 'result':
      run.session = text(event.sessionId);
      run.hasWritten ||= list(fields(fields(event.usage).codeChanges).filesModified).length > 0;
      run.end(event.exitCode ? (run.trouble ?? {}) : undefined);
      break;
  }
}

/** `success` is true for a command that ran, however it ended. */
function toolResult(data: Fields): ToolResult {
  const error = fields(data.error);
  const output = text(fields(data.result).content) ?? text(error.message) ?? '';
  return {
    output,
    exitCode: integer(fields(data.shellExecution).exitCode) ?? numberIn(output, EXIT_CODE),
    isError: data.success === false || undefined,
    wasRefused: isOneOf(error.code, 'denied', 'rejected'),
  };
}
