import type { SubagentEvent } from '../domain/attempts/subagents.js';
import type { Occasion } from '../views/news.js';
import type { CommandLine } from './command-line.js';
import type { Fields } from './output/fields.js';
import type { Transcript } from './output/transcript.js';
import type { Payload } from './payload.js';
import type { InstalledPlugin, Place, SettingsView, Site } from './settings/site.js';

export const SCOPES = ['project', 'user'] as const;
export type Scope = (typeof SCOPES)[number];

/** The timeout that our hooks are registered with. */
export const HOOK_SECONDS = 10;
/** How long a hook that wakes the agent waits for the agent's current turn to end. */
export const TURN_WAIT_SECONDS = 30;

/** One of our hooks in a client's settings. */
interface Registration {
  readonly event: string;
  readonly matcher?: string;
  /** In the client's own unit. */
  readonly timeout: number;
  /** It runs in the background, and its exit code 2 starts a turn. */
  readonly wakes?: true;
}

/** Hooks that differ only in their event. */
export function registrationsFor(events: readonly string[], timeout = HOOK_SECONDS): Registration[] {
  return events.map((event) => ({ event, timeout }));
}

/** An agent client. No code outside its adapter asks which client it has. */
export interface Client {
  readonly title: string;
  readonly commandLine: CommandLine;

  /** As a worker under `run`. */
  readonly output: {
    /** Whether this client printed the object. Other programs print JSON too, so a `type` alone is seldom enough. */
    recognises(event: Fields): boolean;
    /** Starts to read a run. The reader gets each object from the first that was recognised. */
    reader(run: Transcript): (event: Fields) => void;
    /** Its last object may come on standard error. */
    readonly endsOnStderr?: true;
    /** A line by which it reports an error when it was not asked for JSON. */
    readonly plainError?: RegExp;
  };

  readonly settings: {
    /** The files that it reads in a project, relative to that. We install into the first. */
    readonly projectFiles: readonly [string, ...string[]];
    /** What it reads instead in a linked worktree, given the project's folder there and in the main checkout. */
    filesInWorktree?(own: string, main: string): [string, ...string[]];
    /** A folder without which it reads no project file in a worktree. */
    readonly neededInWorktree?: string;
    userFile(): string;
    readonly registrations: readonly Registration[];
    /** For a client that loads a script instead of reading hooks from JSON: its own part of that script. */
    readonly script?: string;
    readonly project: Place;
    /** What the user must still do before the hooks run. */
    readonly approvals: Record<Scope, readonly string[]>;
    /** What to tell the user, if the client skips a changed or moved hook until it is approved again. */
    readonly reapproval?: string;
    /** What we can read in a settings file, but makes this client drop the whole of it. */
    readonly cannotRead?: readonly ('a comment' | 'a byte order mark')[];
    /** What else keeps it from running the hooks, each with its remedy. */
    obstacles?(site: Site): string[];
    /** Those of `approvals` that its own records show to be missing. */
    missingApprovals?(site: Site): string[];
    /** Undefined unless our plugin is installed, and switched on in this project. */
    findPlugin?(view: SettingsView): InstalledPlugin | undefined;
  };

  readonly hooks: {
    /** The occasion that each hook event stands for. `rest` is the end of a turn that cannot be prolonged. */
    readonly occasions: Readonly<Record<string, Occasion | 'rest'>>;
    subagentEvents?(payload: Payload): SubagentEvent[];
    /** The variable in which it tells its hooks the project's folder. */
    readonly projectVariable?: string;
    /** Where the answers differ from `PLAIN_REPLIES`, when all the hooks of `hook install` are in place. */
    readonly wiredReplies?: Partial<Replies>;
    /** It takes added context at the top level of a reply. */
    readonly wantsBareContext?: true;
    /** Whether the caller is another client, which runs this one's hooks too and would drop the answer. */
    isBorrowed?(payload: Payload): boolean;
  };
}

export interface Replies {
  /** At which occasion a new session gets the whole briefing. */
  readonly briefsAt: 'start' | 'prompt';
  readonly holdsStopBy: 'block' | 'context';
  /** It watches the paths that we name at the start, and calls a hook when one changes. */
  readonly watchesFiles: boolean;
}

export const PLAIN_REPLIES: Replies = { briefsAt: 'start', holdsStopBy: 'block', watchesFiles: false };
