import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TurnEvent } from '../domain/attempts/interactive.js';
import type { SubagentEvent } from '../domain/attempts/subagents.js';
import { validate } from '../domain/input/fields.js';
import { parseTaskId } from '../domain/input/names.js';
import { inMainCheckout } from '../system/git/checkout.js';
import type { Occasion } from '../views/news.js';
import { shorten } from '../views/text.js';
import { claude } from './adapters/claude.js';
import { codex } from './adapters/codex.js';
import { copilot } from './adapters/copilot.js';
import { gemini } from './adapters/gemini.js';
import { opencode } from './adapters/opencode.js';
import { pi } from './adapters/pi.js';
import { qwen } from './adapters/qwen.js';
import type { Client, Scope } from './client.js';
import { NAME_CHARS, payloadSchema, turnEvent } from './payload.js';
import { MAIN_CHECKOUT } from './settings/site.js';

export const CLIENT_NAMES = ['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode', 'pi'] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

export const CLIENTS: Record<ClientName, Client> = { claude, codex, gemini, copilot, qwen, opencode, pi };

/** A hook's payload, in terms that do not depend on the client. */
export interface HookCall {
  readonly event: string;
  readonly session: string;
  /** Undefined if no session is calling, as when a user tries the command. */
  readonly caller: ClientName | undefined;
  readonly cwd: string | undefined;
  readonly wantsBareContext: boolean;
  /** Undefined if there is nothing to tell the caller. */
  readonly occasion: Occasion | 'rest' | undefined;
  readonly subagents: readonly SubagentEvent[];
  readonly turn: TurnEvent | undefined;
}

/** Undefined if the call is not this client's own. */
export function readHookCall(name: ClientName, input: unknown): HookCall | undefined {
  const { occasions, subagentEvents, isBorrowed, wantsBareContext } = CLIENTS[name].hooks;
  const payload = validate(payloadSchema, input, 'the payload: ');
  if (isBorrowed?.(payload)) return undefined;
  const { hook_event_name: event, session_id = '', cwd, agent_id, stop_hook_active } = payload;
  // A subagent has a task of its own; the open tasks are its parent's business.
  const occasion = !agent_id && Object.hasOwn(occasions, event) ? occasions[event] : undefined;
  const subagents = subagentEvents?.(payload) ?? [];
  return {
    event,
    session: `${name}/${shorten(session_id, NAME_CHARS)}`,
    caller: session_id ? name : undefined,
    cwd,
    wantsBareContext: wantsBareContext === true,
    // We have blocked this stop once already, and some clients would let us block it for ever.
    occasion: occasion === 'stop' && stop_hook_active ? 'rest' : occasion,
    turn: turnEvent(payload, occasion),
    subagents: subagents.filter((each) => !('id' in each) || parseTaskId(each.id) === each.id),
  };
}

/** The file that we install into. */
export function settingsPath(name: ClientName, scope: Scope, projectDir: string): string {
  return scope === 'user' ? CLIENTS[name].settings.userFile() : pathsFor(name, projectDir)[0];
}

/** The project's settings files that the client reads when it is started in this folder. */
export function projectPaths(name: ClientName, projectDir: string): string[] {
  const needed = CLIENTS[name].settings.neededInWorktree;
  return needed && !existsSync(join(projectDir, needed)) ? [] : pathsFor(name, projectDir);
}

function pathsFor(name: ClientName, projectDir: string): [string, ...string[]] {
  const { projectFiles, filesInWorktree } = CLIENTS[name].settings;
  const [first, ...others] = projectFiles;
  const main = MAIN_CHECKOUT.folder(projectDir) ? inMainCheckout(projectDir) : projectDir;
  if (filesInWorktree && main !== projectDir) return filesInWorktree(projectDir, main);
  return [join(projectDir, first), ...others.map((file) => join(projectDir, file))];
}
