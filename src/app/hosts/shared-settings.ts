import { crc32 } from 'node:zlib';
import {
  differingSettings,
  type SharedSettings,
  sharedSettings,
} from '../../domain/hosts/shared-settings.js';
import { hostName } from '../../views/silent-hosts.js';
import type { Context } from '../context.js';

export function ownSettings({ workspace, env }: Context): SharedSettings {
  return sharedSettings(workspace.config, env.eventsDir, (text) => crc32(text).toString(16));
}

/** One for each host whose `watch` is being heard, and has other settings than this workspace. */
export async function settingsWarnings(context: Context): Promise<string[]> {
  const { store, workspace } = context;
  if (!store.shared) return [];
  const ours = ownSettings(context);
  const published = await store.shared.settings(workspace.config.host_silent_after);
  return [...published].flatMap(([host, theirs]) => {
    const names = differingSettings(ours, theirs);
    if (names.length === 0) return [];
    return `the watch on ${hostName(host)} and this workspace differ in ${names.join(', ')}; make the configs agree, and restart each watch whose config changed`;
  });
}
