import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENTS } from '../clients/clients.js';
import { readSettings, writeSettings } from '../clients/settings/settings-file.js';
import type { InstallReport } from './install.js';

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
