import { appendFileSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { SCOPES, type Scope } from '../clients/client.js';
import { CLIENT_NAMES, CLIENTS, type ClientName, settingsPath } from '../clients/clients.js';
import { findProgram, hookProgram, isPortable, mayFetch } from '../clients/settings/hook-program.js';
import { obstaclesTo } from '../clients/settings/obstacles.js';
import { findOurHooks, type OurHook, withOurHooks, withoutOurHooks } from '../clients/settings/settings.js';
import { readSettings, writeSettings } from '../clients/settings/settings-file.js';
import { shareHooksWith } from '../clients/settings/worktrees.js';
import { causeOf, WatcherError } from '../domain/errors.js';
import * as field from '../domain/input/fields.js';
import { findCheckout } from '../system/git/checkout.js';
import { findWorkspaceRoot, isWorkspace } from '../system/workspace/find-workspace.js';
import { prepareWorkspace } from '../system/workspace/prepare-workspace.js';
import { loadWorkspace } from '../system/workspace/workspace.js';

interface InstallRequest {
  client?: string;
  scope?: string;
  dry_run?: boolean;
}

export interface InstallReport {
  client: ClientName;
  scope: Scope;
  settings_path: string;
  /** Whether the settings changed, or in a dry run would change. */
  changed: boolean;
  dry_run: boolean;
  /** The hooks that are there after an install, or were there before an uninstall. */
  hooks: { event: string; command: string }[];
  /** What the user must still do. */
  approvals: string[];
  warnings: string[];
}

const requestSchema = z.object({
  client: field.wordOf(CLIENT_NAMES),
  scope: z.prefault(field.wordOf(SCOPES), 'project'),
  dry_run: z.prefault(z.boolean(), false),
});

export function installHooks(request: InstallRequest, projectDir: string): InstallReport {
  const { client, scope, dry_run } = field.validate(requestSchema, request, '--');
  const file = readSettings(settingsPath(client, scope, projectDir));
  const works = ({ program, isManaged }: OurHook): boolean =>
    isManaged && !mayFetch(program) && findProgram(program, client, projectDir) !== undefined;
  // A teammate's way of starting `watcher` stays if it works here too, or each install would change a shared file.
  const program =
    findOurHooks(file.text, client, file.path).find((hook) => works(hook) && isPortable(hook.program))
      ?.program ?? hookProgram(client, scope, projectDir);
  // Where a hook that has changed needs approving again, any that works is left alone.
  const keep = (hook: OurHook): boolean => CLIENTS[client].settings.reapproval !== undefined && works(hook);
  const text = withOurHooks(file.text, client, program, file.path, keep);
  const found = findOurHooks(text, client, file.path);
  const hooks = managedAmong(found);
  if (hooks.length < CLIENTS[client].settings.registrations.length) {
    throw new WatcherError(
      'bad_input',
      `${file.path} has a key twice and was left as it is; merge the two and try again`,
    );
  }

  const changed = text !== file.text;
  if (changed && !dry_run) writeSettings(file, text);
  if (scope === 'project' && !dry_run) shareHooksWith(projectDir, [client]);
  const warnings = [
    ...obstaclesTo({ client, scope, projectDir, file: { ...file, text } }).blocked,
    ...found.flatMap(({ isManaged, event }) =>
      isManaged ? [] : `your own ${event} hook also runs watcher, and was kept`,
    ),
    ...(scope === 'project' && !dry_run ? markWorkspace(projectDir) : []),
  ];
  const approvals = [
    ...CLIENTS[client].settings.approvals[scope],
    ...(scope === 'project' && findCheckout(projectDir) ? [adviceOnCommitting(program)] : []),
  ];
  return { client, scope, settings_path: file.path, changed, dry_run, hooks, approvals, warnings };
}

export function uninstallHooks(request: InstallRequest, projectDir: string): InstallReport {
  const { client, scope, dry_run } = field.validate(requestSchema, request, '--');
  const file = readSettings(settingsPath(client, scope, projectDir));
  const found = findOurHooks(file.text, client, file.path);
  const hooks = managedAmong(found);
  const changed = hooks.length > 0;
  if (changed && !dry_run) writeSettings(file, withoutOurHooks(file.text, client, file.path));

  const { reapproval } = CLIENTS[client].settings;
  const othersMoved = found.some((hook) => hook.isManaged && !(hook.isInLastGroup && hook.isAloneInGroup));
  const approvals = reapproval && othersMoved ? [reapproval] : [];
  return { client, scope, settings_path: file.path, changed, dry_run, hooks, approvals, warnings: [] };
}

function adviceOnCommitting(program: string): string {
  return isPortable(program)
    ? 'Commit that file, so that new worktrees and your teammates have the hooks too.'
    : 'The hooks name a path on this machine. For a file that can be committed, install watcher in the project or globally.';
}

function managedAmong(hooks: readonly OurHook[]): InstallReport['hooks'] {
  return hooks.flatMap(({ isManaged, event, command }) => (isManaged ? { event, command } : []));
}

/** Hooks do nothing where there is no workspace, so a project that asks for them gets an empty ledger. */
function markWorkspace(projectDir: string): string[] {
  const root = findWorkspaceRoot(projectDir);
  if (process.env.WATCHER_WORKSPACE || isWorkspace(root)) return [];
  if (root === homedir())
    return ['no ledger was created in the home folder, where every project below it would find it'];
  try {
    const workspace = loadWorkspace(root);
    prepareWorkspace(workspace);
    appendFileSync(workspace.ledgerPath, '');
    return [];
  } catch (error) {
    return [
      `the hooks will be silent until a task is recorded, because no ledger could be created: ${causeOf(error)}`,
    ];
  }
}

const SKILL = 'skills/delegate/SKILL.md';
const OUR_MARK =
  '<!-- `watcher hook` renews and removes this file. Delete this line to make it your own. -->';

export interface SkillReport {
  path: string;
  /** After the command, or in a dry run after it would have run. `foreign` is a file that is not ours to change. */
  state: 'installed' | 'removed' | 'absent' | 'foreign';
}

/** Puts the plugin's skill beside the hooks. One that we have put there before is renewed unasked. */
export function installSkill(hooks: InstallReport, isAsked: boolean): SkillReport {
  const { file, state } = findSkill(hooks);
  if (state === 'foreign' || (state === 'absent' && !isAsked)) return { path: file.path, state };
  // This code runs from a bundle in dist/.
  const text = `${readFileSync(join(__filename, '../../plugin', SKILL), 'utf8')}\n${OUR_MARK}\n`;
  if (!hooks.dry_run && text !== file.text) writeSettings(file, text);
  return { path: file.path, state: 'installed' };
}

export function uninstallSkill(hooks: InstallReport): SkillReport {
  const { file, state } = findSkill(hooks);
  if (state !== 'installed') return { path: file.path, state };
  if (!hooks.dry_run) writeSettings(file, '');
  return { path: file.path, state: 'removed' };
}

/** Each client looks for skills in its own folder, such as `.claude`, which its settings are in or under. */
function findSkill({ client, settings_path }: InstallReport): {
  file: ReturnType<typeof readSettings>;
  state: SkillReport['state'];
} {
  const [, ...insideItsFolder] = CLIENTS[client].settings.projectFiles[0].split('/');
  const file = readSettings(join(settings_path, ...insideItsFolder.map(() => '..'), SKILL));
  if (file.text === '') return { file, state: 'absent' };
  return { file, state: file.text.includes(OUR_MARK) ? 'installed' : 'foreign' };
}
