import { homedir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import { type Client, registrationsFor } from '../client.js';
import type { CommandLine } from '../command-line.js';
import { type Fields, fields, integer, isObject, isOneOf, text, total } from '../output/fields.js';
import type { Transcript } from '../output/transcript.js';
import { type ToolNames, toolCall } from '../output/transcript.js';
import { TOP_OF_CHECKOUT } from '../settings/site.js';

const TOOLS: ToolNames = { shell: ['bash'], write: ['write', 'edit', 'multiedit', 'patch', 'apply_patch'] };
const REFUSAL = /rejected permission|specified a rule which prevents/;

const COMMAND_LINE: CommandLine = {
  programs: 'opencode opencode-ai',
  subcommands: 'run',
  switches: '-c --continue --fork --share --print-logs --pure --thinking --auto -i --interactive',
  valued: `--log-level --command -s --session -m --model --agent --format --title --attach -p --password -u --username
    --dir --port --variant`,
  lists: '-f --file',
  headless: 'run',
  joinsOperands: true,
  withoutPrompt: '--command',
  continues: '-c --continue -s --session',
  ofFirstRun: '--fork --command -f --file',
  resume: (kept, { id }, prompt) => [...kept, '--session', id, prompt],
};

/** Nothing holds a stop, so news at the end of a turn becomes a new prompt. */
const PLUGIN = `
export const Watcher = async ({ client, directory }) => {
  const sessions = new Map();
  const start = async (id) => {
    const { data } = await client.session.get({ path: { id } });
    sessions.set(id, { fields: { agent_id: data?.parentID && id } });
    call('SessionStart', id, directory, sessions.get(id).fields);
  };
  return {
    'chat.message': async ({ sessionID }, { message, parts }) => {
      if (!sessions.has(sessionID)) await start(sessionID);
      const session = sessions.get(sessionID);
      session.speaker = { agent: message.agent, model: message.model };
      // A prompt of ours follows a held stop, and the user's begins a turn that may be held again.
      session.isHeld &&= parts.every((part) => part.synthetic);
      const text = call('UserPromptSubmit', sessionID, directory, session.fields);
      const id = (parts.at(-1)?.id ?? message.id.replace('msg', 'prt')) + 'w';
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      const session = sessions.get(id);
      if (!session) return;
      if (type === 'session.compacted') call('SessionStart', id, directory, session.fields);
      // A turn that failed, or that the user has interrupted, is not prolonged.
      if (type === 'session.error') session.isHeld = true;
      // "opencode run" exits now, and the news would be lost.
      if (type !== 'session.idle' || process.argv.includes('run')) return;
      const text = call('Stop', id, directory, { ...session.fields, stop_hook_active: session.isHeld });
      if (!text) return;
      session.isHeld = true;
      const parts = [{ type: 'text', text, synthetic: true }];
      await client.session.promptAsync({ path: { id }, body: { ...session.speaker, parts } });
    },
  };
};
`;

export const opencode: Client = {
  title: 'OpenCode',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: ['.opencode/plugins/watcher.js'],
    userFile: () =>
      join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode', 'plugins', 'watcher.js'),
    registrations: registrationsFor(['SessionStart', 'UserPromptSubmit', 'Stop']),
    script: PLUGIN,
    project: TOP_OF_CHECKOUT,
    approvals: { project: [], user: [] },
  },
  hooks: {
    occasions: { SessionStart: 'start', UserPromptSubmit: 'prompt', Stop: 'stop' },
    // Only a prompt can carry context.
    wiredReplies: { briefsAt: 'prompt' },
  },
  output: { recognises, reader: (run) => (event) => read(run, event) },
};

function recognises({ type, sessionID, part, error }: Fields): boolean {
  if (text(sessionID) === undefined) return false;
  if (type === 'error') return isObject(error) && ('name' in error || 'type' in error);
  return isOneOf(type, 'step_start', 'step_finish', 'text', 'tool_use') && isObject(part);
}

/** It prints no closing line. A run has ended when a step has, for another reason than to call tools. */
function read(run: Transcript, event: Fields): void {
  if (!recognises(event)) return;
  run.session ??= text(event.sessionID);
  const part = fields(event.part);
  switch (event.type) {
    case 'step_start':
      run.answer = undefined;
      run.goOn();
      break;
    case 'text':
      run.said(text(part.text));
      run.answer = `${run.answer ?? ''}\n\n${text(part.text) ?? ''}`.slice(-LIMITS.clientTextChars);
      break;
    case 'tool_use': {
      const { input, output, error, status, metadata } = fields(part.state);
      // A subagent's steps are not printed.
      if (part.tool === 'task') run.spending.lacksSome();
      run.used(toolCall(TOOLS, part.tool, fields(input)), {
        output: text(output ?? error),
        exitCode: integer(fields(metadata).exit),
        isError: status === 'error' || undefined,
        wasRefused: REFUSAL.test(text(error) ?? ''),
      });
      break;
    }
    case 'step_finish': {
      const { input, output, reasoning, cache } = fields(part.tokens);
      run.spent({
        cost_usd: total(part.cost),
        input_tokens: total(input, fields(cache).read, fields(cache).write),
        output_tokens: total(output, reasoning),
      });
      run.hasEnded ||= part.reason !== 'tool-calls';
      break;
    }
    case 'error': {
      const error = fields(event.error);
      const { message, statusCode, status } = { ...error, ...fields(error.data) };
      const codes = [error.name, error.type];
      run.end({ text: text(message) ?? text(error.name), status: integer(statusCode ?? status), codes });
      break;
    }
  }
}
