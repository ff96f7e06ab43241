import { homedir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import type { ClientError } from '../../domain/run/client-errors.js';
import { type Client, HOOK_SECONDS, registrationsFor } from '../client.js';
import type { CommandLine } from '../command-line.js';
import {
  type Fields,
  fields,
  integer,
  isObject,
  isOneOf,
  list,
  text,
  tokensIn,
  total,
} from '../output/fields.js';
import type { Transcript } from '../output/transcript.js';
import { type ToolNames, toolCall } from '../output/transcript.js';
import {
  type InstalledPlugin,
  type SettingsView,
  type Site,
  valueAt,
  WHERE_STARTED,
} from '../settings/site.js';

const TOOLS: ToolNames = { shell: ['run_shell_command'], write: ['write_file', 'replace'] };
const REFUSALS = ['policy_violation', 'permission_denied'];

const COMMAND_LINE: CommandLine = {
  programs: 'gemini gemini-cli',
  switches: `-y --yolo -d --debug -s --sandbox --skip-trust --screen-reader --raw-output --accept-raw-output-risk`,
  valued: `-m --model -w --worktree --approval-mode -r --resume --session-file --session-id -o --output-format`,
  lists: `-e --extensions --allowed-tools --allowed-mcp-server-names --include-directories --policy --admin-policy`,
  promptOptions: '-p --prompt -i --prompt-interactive',
  takesSentence: true,
  joinsOperands: true,
  continues: '-r --resume --session-file',
  ofFirstRun: '--session-id',
  // It finds such a session only from inside the worktree, and has no option that leads back there.
  unresumable: '-w --worktree',
  namesOnce: '-w --worktree',
  // It names a session even if it ends before it has saved one.
  lacksSession: /^Error resuming session/m,
  resume: (kept, { id }, prompt) => [...kept, '--resume', id, '--prompt', prompt],
  // It would read the file that follows an `@`.
  literal: (text) => text.replaceAll('@', '\\@'),
};

export const gemini: Client = {
  title: 'Gemini CLI',
  commandLine: COMMAND_LINE,
  settings: {
    projectFiles: ['.gemini/settings.json'],
    userFile: () => inHome('settings.json'),
    registrations: registrationsFor(
      ['SessionStart', 'BeforeAgent', 'AfterAgent', 'Notification', 'SessionEnd'],
      HOOK_SECONDS * 1000,
    ),
    project: WHERE_STARTED,
    approvals: {
      project: [
        "Start `gemini` in the project's top folder, and approve trusting that folder; --skip-trust skips the hooks.",
      ],
      user: [],
    },
    cannotRead: ['a byte order mark'],
    obstacles,
    findPlugin,
  },
  hooks: {
    occasions: { SessionStart: 'start', BeforeAgent: 'prompt', AfterAgent: 'stop' },
    // Gemini CLI sets Claude Code's variable too.
    projectVariable: 'CLAUDE_PROJECT_DIR',
    // Context at the start makes a headless session lose its first message when it is resumed.
    wiredReplies: { briefsAt: 'prompt' },
  },
  output: {
    recognises: (event) => isWholeRun(event) || isOfStream(event),
    reader: (run) => (event) => (isWholeRun(event) ? readWholeRun(run, event) : readEvent(run, event)),
    endsOnStderr: true,
  },
};

function inHome(name: string): string {
  return join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', name);
}

/** Its rules are folders, each with a `*` if it covers those below and a `!` if it disables. The last that fits counts. */
function findPlugin({ projectDir, read }: SettingsView): InstalledPlugin | undefined {
  const extensions = inHome('extensions');
  const rules = list(valueAt(read(join(extensions, 'extension-enablement.json')), 'watcher.overrides'));
  const deciding = rules.map(String).findLast((rule) => {
    const folder = rule.replace(/^!|\*$/g, '');
    return rule.endsWith('*') ? `${projectDir}/`.startsWith(folder) : `${projectDir}/` === folder;
  });
  const { type, source } = read(join(extensions, 'watcher/.gemini-extension-install.json'));
  const folder = type === 'link' ? String(source) : join(extensions, 'watcher');
  return deciding?.startsWith('!')
    ? undefined
    : { id: 'watcher', hooksFile: join(folder, 'hooks/hooks.json') };
}

function obstacles({ files, hooks, read, switchedOff }: Site): string[] {
  const disablesOurs = (file: string): boolean =>
    hooks.some(({ handler }) =>
      list(fields(read(file).hooksConfig).disabled).includes(handler.name ?? handler.command),
    );
  const withheld = process.env.GITHUB_SHA
    ? ['WATCHER_WORKSPACE', 'WATCHER_STORE'].filter((name) => process.env[name])
    : [];
  return [
    ...switchedOff(files, 'hooksConfig.enabled', false),
    ...files
      .filter(disablesOurs)
      .map((file) => `${file} has our hooks in hooksConfig.disabled; take them out of it`),
    ...withheld.map(
      (name) =>
        `with GITHUB_SHA set, Gemini CLI keeps ${name} from its hooks; start it with \`env -u GITHUB_SHA\``,
    ),
  ];
}

/** What `-o json` prints has no `type`, so it takes these fields to tell it from any other JSON. */
function isWholeRun({ type, session_id, stats, response, error }: Fields): boolean {
  if (type !== undefined) return false;
  const hasSession = text(session_id) !== undefined;
  const hasStats = hasSession ? isObject(stats) : isObject(fields(stats).models);
  if (hasStats) return text(response) !== undefined || isObject(error);
  return hasSession && 'type' in fields(error) && 'message' in fields(error);
}

function isOfStream(event: Fields): boolean {
  if (event.type === 'init') return 'session_id' in event && 'model' in event;
  if (event.type === 'tool_use') return 'tool_id' in event && 'tool_name' in event;
  return event.type === 'result' && 'status' in event && 'total_tokens' in fields(event.stats);
}

function readWholeRun(run: Transcript, { session_id, response, stats, error, warnings }: Fields): void {
  run.session = text(session_id);
  run.answer = text(response);
  // The model that wrote most comes last, and so is the one that is kept.
  const models = Object.entries(fields(fields(stats).models)).map(([model, used]) => {
    const { prompt, candidates, thoughts } = fields(fields(used).tokens);
    return { model, input_tokens: total(prompt), output_tokens: total(candidates, thoughts) };
  });
  for (const usage of models.sort((a, b) => (a.output_tokens ?? 0) - (b.output_tokens ?? 0)))
    run.spent(usage);
  for (const [name, counts] of Object.entries(fields(fields(fields(stats).tools).byName)))
    readToolCounts(run, name, fields(counts));
  const said = list(warnings).flatMap((warning) => text(warning) ?? []);
  if (said.length > 0) run.trouble = troubleFrom(said.join('; '));
  run.end(isObject(error) ? errorFrom(error) : undefined);
}

function readToolCounts(run: Transcript, name: string, { success, fail, decisions }: Fields): void {
  const call = toolCall(TOOLS, name);
  const successes = integer(total(success)) ?? 0;
  const { accept, auto_accept } = fields(decisions);
  if (call.kind === 'shell') run.commands += successes;
  run.hasRunCommands ||= run.commands > 0;
  run.hasWritten ||= call.kind === 'write' && successes > 0;
  if (call.kind !== 'other' && fail && !total(successes, accept, auto_accept)) run.refused(call);
}

function readEvent(run: Transcript, event: Fields): void {
  switch (event.type) {
    case 'init':
      run.session = text(event.session_id);
      run.answer = undefined;
      run.goOn();
      run.spent({ model: text(event.model) });
      break;
    case 'message':
      if (event.role !== 'assistant') break;
      run.onlooker?.saying(text(event.content) ?? '');
      run.answer = `${run.answer ?? ''}${text(event.content) ?? ''}`.slice(-LIMITS.clientTextChars);
      break;
    case 'tool_use':
      run.answer = undefined;
      run.called(event.tool_id, toolCall(TOOLS, event.tool_name, fields(event.parameters)));
      break;
    case 'tool_result': {
      const { type, message } = fields(event.error);
      // Tools that need approval are not offered, so a missing shell or write tool is a refusal. Others may be made up.
      const tool = type === 'tool_not_registered' && text(message)?.match(/"(\w+)"/)?.[1];
      const wasRefused = isOneOf(type, ...REFUSALS) || toolCall(TOOLS, tool).kind !== 'other';
      // Its status is `success` whatever a command's exit code, so only `error` says anything.
      const isError = event.status === 'error' || undefined;
      run.returned(event.tool_id, { output: text(event.output), isError, wasRefused });
      break;
    }
    case 'error':
      run.trouble = troubleFrom(text(event.message));
      break;
    case 'result': {
      const { input_tokens, output_tokens } = tokensIn(fields(event.stats));
      // Its thoughts are counted only in the total.
      const thoughts =
        Number(fields(event.stats).total_tokens) - Number(input_tokens) - Number(output_tokens);
      run.spent({ input_tokens, output_tokens: total(output_tokens, thoughts) });
      const error = isObject(event.error) ? errorFrom(event.error) : (run.trouble ?? {});
      run.end(event.status === 'error' ? error : undefined);
      break;
    }
  }
}

function errorFrom({ message, code, type }: Fields): ClientError {
  // Its code is the provider's status, or its own exit code.
  const status = integer(code);
  return { text: text(message), status: status && status >= 400 ? status : undefined, codes: [type, code] };
}

function troubleFrom(warning: string | undefined): ClientError {
  return { text: warning, wasBlocked: warning?.includes('blocked') };
}
