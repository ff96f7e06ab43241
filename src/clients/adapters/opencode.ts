import { LIMITS } from '../../domain/limits.js';
import type { WorkerClient } from '../client.js';
import type { CommandLine } from '../command-line.js';
import { type Fields, fields, integer, isObject, isOneOf, text, total } from '../output/fields.js';
import { type ToolNames, toolCall } from '../output/tools.js';
import type { Transcript } from '../output/transcript.js';

const TOOLS: ToolNames = { shell: ['bash'], write: ['write', 'edit', 'multiedit', 'patch', 'apply_patch'] };
const REFUSAL = /rejected permission|specified a rule which prevents/;

const COMMAND_LINE: CommandLine = {
  programs: 'opencode opencode-ai',
  subcommands: 'run',
  switches: '-c --continue --fork --share --print-logs --pure --thinking --auto -i --interactive',
  lists: '-f --file',
  ofFirstRun: '-c --continue -s --session --fork --command -f --file',
  resume: (kept, session, prompt) => [...kept, '--session', session, prompt],
};

export const opencode: WorkerClient = {
  title: 'OpenCode',
  commandLine: COMMAND_LINE,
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
      [run.answer, run.error, run.hasEnded] = [undefined, undefined, false];
      break;
    case 'text':
      run.said(text(part.text));
      run.answer = `${run.answer ?? ''}\n\n${text(part.text) ?? ''}`.slice(-LIMITS.clientTextChars);
      break;
    case 'tool_use': {
      const { input, output, error, status, metadata } = fields(part.state);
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
