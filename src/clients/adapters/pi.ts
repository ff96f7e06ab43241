import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Client, registrationsFor } from '../client.js';
import type { CommandLine } from '../command-line.js';
import { contentText, type Fields, fields, isOneOf, numberIn, text, total } from '../output/fields.js';
import type { Transcript } from '../output/transcript.js';
import { type ToolNames, toolCall } from '../output/transcript.js';
import { WHERE_STARTED } from '../settings/site.js';

const TOOLS: ToolNames = { shell: ['bash'], write: ['write', 'edit'] };
const EXIT_CODE = /Command exited with code (\d+)\s*$/;

const COMMAND_LINE: CommandLine = {
  programs: 'pi pi-coding-agent',
  switches: `-p --print -c --continue -r --resume --no-session --no-tools -nt --no-builtin-tools -nbt --no-extensions
    -ne --no-skills -ns --no-prompt-templates -np --no-themes --no-context-files -nc --verbose --offline`,
  valued: `--provider --model --api-key --system-prompt --append-system-prompt --mode --session --fork --session-dir
    --models -t --tools --thinking -e --extension --skill --prompt-template --theme`,
  headless: '-p --print --mode=json',
  joinsOperands: true,
  promptSource: /^@/,
  continues: '-c --continue -r --resume --session --fork',
  unresumable: '--no-session',
  resume: (kept, { id }, prompt) => [...kept, '--session', id, prompt],
};

const EXTENSION = `
export default function (pi) {
  let isHeld = false;
  const hook = (event, { sessionManager, cwd }, fields) => call(event, sessionManager.getSessionId(), cwd, fields);
  const asMessage = (content) => ({ customType: 'watcher', content, display: false });
  for (const event of ['session_start', 'session_compact'])
    pi.on(event, (_event, context) => void hook('SessionStart', context));
  pi.on('before_agent_start', (_event, context) => {
    isHeld = false;
    const news = hook('UserPromptSubmit', context);
    return news && { message: asMessage(news) };
  });
  pi.on('turn_end', ({ message }, context) => {
    if (message.stopReason !== 'stop') return;
    const last_assistant_message = message.content.map((part) => part.text ?? '').join('');
    const news = hook('Stop', context, { stop_hook_active: isHeld, last_assistant_message });
    isHeld = Boolean(news);
    if (news) pi.sendMessage(asMessage(news), { deliverAs: 'followUp', triggerTurn: true });
  });
}
`;

export const pi: Client = {
  title: 'pi',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: ['.pi/extensions/watcher.js'],
    userFile: () =>
      join(process.env.PI_CODING_AGENT_DIR || join(homedir(), '.pi', 'agent'), 'extensions', 'watcher.js'),
    registrations: registrationsFor(['SessionStart', 'UserPromptSubmit', 'Stop']),
    script: EXTENSION,
    project: WHERE_STARTED,
    approvals: { project: ["Start `pi` in the project's top folder."], user: [] },
  },
  hooks: {
    occasions: { SessionStart: 'start', UserPromptSubmit: 'prompt', Stop: 'stop' },
    // Only a prompt can carry context.
    wiredReplies: { briefsAt: 'prompt' },
  },
  output: { recognises, reader },
};

function recognises(event: Fields): boolean {
  if (event.type === 'session')
    return 'id' in event && 'cwd' in event && 'timestamp' in event && 'version' in event;
  const message = fields(event.message);
  return (
    isOneOf(event.type, 'message_start', 'message_end', 'turn_end') &&
    'role' in message &&
    ('timestamp' in message || 'stopReason' in message)
  );
}

function reader(run: Transcript): (event: Fields) => void {
  let session: string | undefined;
  return (event) => {
    switch (event.type) {
      case 'session':
        session = text(event.id);
        break;
      // It starts again after an error that is worth a retry.
      case 'agent_start':
        run.goOn();
        break;
      case 'message_end': {
        const message = fields(event.message);
        if (message.role !== 'assistant') break;
        // It saves a session only once the model has replied.
        run.session = session;
        run.said(contentText(message.content));
        addUsage(run, message);
        readMessage(run, message);
        break;
      }
      case 'turn_end':
        readMessage(run, fields(event.message));
        break;
      case 'tool_execution_start':
        run.called(event.toolCallId, toolCall(TOOLS, event.toolName, fields(event.args)));
        break;
      case 'tool_execution_end': {
        const output = contentText(fields(event.result).content);
        const isError = event.isError === true;
        run.returned(event.toolCallId, {
          output,
          isError,
          exitCode: isError ? numberIn(output, EXIT_CODE) : undefined,
        });
        break;
      }
      case 'agent_end':
        run.end(run.trouble);
        break;
    }
  };
}

/** It exits 0 even after an error. */
function readMessage(run: Transcript, { role, stopReason, content, errorMessage }: Fields): void {
  if (role !== 'assistant') return;
  run.answer = stopReason === 'toolUse' ? undefined : contentText(content);
  run.trouble = isOneOf(stopReason, 'error', 'aborted')
    ? { text: text(errorMessage ?? stopReason) }
    : undefined;
}

function addUsage(run: Transcript, { usage, model }: Fields): void {
  const { input, output, cacheRead, cacheWrite, cost } = fields(usage);
  run.spent({
    cost_usd: total(fields(cost).total),
    input_tokens: total(input, cacheRead, cacheWrite),
    output_tokens: total(output),
    model: text(model),
  });
}
