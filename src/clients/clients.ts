import { homedir } from 'node:os';
import { join } from 'node:path';

export const CLIENT_NAMES = ['claude', 'codex', 'gemini'] as const;
export const SCOPES = ['project', 'user'] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];
export type Scope = (typeof SCOPES)[number];

/** One entry in a client's settings. */
export interface Registration {
  readonly event: string;
  readonly matcher?: string;
  /** In the client's own unit. */
  readonly timeout: number;
  /** It runs in the background, and its exit code 2 starts a turn. */
  readonly wakes?: true;
}

interface Client {
  readonly title: string;
  /** In the project, and by default in the home folder. */
  readonly folder: string;
  readonly file: string;
  userFolder(): string;
  readonly registrations: readonly Registration[];
  /** What the user must still do before the hooks run. */
  readonly approvals: Record<Scope, readonly string[]>;
}

/** How long a wake-up waits for a turn that is under way. */
export const TURN_WAIT_SECONDS = 30;

const SECONDS = 10;
const CLAUDE_SUBAGENT_TOOL = 'Agent|Task';
const CODEX_APPROVAL =
  'Start `codex` and approve the hooks when it asks. Until then it skips them without a word.';

export const CLIENTS: Record<ClientName, Client> = {
  claude: {
    title: 'Claude Code',
    folder: '.claude',
    file: 'settings.json',
    userFolder: () => process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'),
    registrations: [
      { event: 'SessionStart', timeout: SECONDS },
      { event: 'UserPromptSubmit', timeout: SECONDS },
      { event: 'Stop', timeout: SECONDS },
      { event: 'FileChanged', timeout: TURN_WAIT_SECONDS + SECONDS, wakes: true },
      { event: 'SubagentStart', timeout: SECONDS },
      { event: 'SubagentStop', timeout: SECONDS },
      { event: 'PostToolUse', matcher: CLAUDE_SUBAGENT_TOOL, timeout: SECONDS },
      { event: 'PostToolUseFailure', matcher: CLAUDE_SUBAGENT_TOOL, timeout: SECONDS },
      { event: 'StopFailure', timeout: SECONDS },
      { event: 'SessionEnd', timeout: SECONDS },
    ],
    approvals: {
      project: ["Start `claude` in the project's top folder, and approve trusting that folder if it asks."],
      user: ['An interactive session runs hooks only in a folder that you have approved as trusted.'],
    },
  },
  codex: {
    title: 'Codex',
    folder: '.codex',
    file: 'hooks.json',
    userFolder: () => process.env.CODEX_HOME || join(homedir(), '.codex'),
    registrations: [
      { event: 'SessionStart', timeout: SECONDS },
      { event: 'UserPromptSubmit', timeout: SECONDS },
      { event: 'Stop', timeout: SECONDS },
      { event: 'SubagentStart', timeout: SECONDS },
      { event: 'SubagentStop', timeout: SECONDS },
      { event: 'PostToolUse', matcher: 'spawn_agent', timeout: SECONDS },
      // Codex allows no more here, and warns at every start if asked for it.
      { event: 'SessionEnd', timeout: 3 },
    ],
    approvals: { project: ['Trust this project in Codex.', CODEX_APPROVAL], user: [CODEX_APPROVAL] },
  },
  gemini: {
    title: 'Gemini CLI',
    folder: '.gemini',
    file: 'settings.json',
    userFolder: () => join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini'),
    registrations: [
      { event: 'SessionStart', timeout: SECONDS * 1000 },
      { event: 'BeforeAgent', timeout: SECONDS * 1000 },
      { event: 'AfterAgent', timeout: SECONDS * 1000 },
    ],
    approvals: {
      project: [
        "Start `gemini` in the project's top folder, and approve trusting that folder; --skip-trust skips the hooks.",
      ],
      user: [],
    },
  },
};

export function settingsPath(name: ClientName, scope: Scope, projectDir: string): string {
  const client = CLIENTS[name];
  return join(scope === 'user' ? client.userFolder() : join(projectDir, client.folder), client.file);
}
