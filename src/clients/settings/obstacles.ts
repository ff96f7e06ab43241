import { parse, stripComments } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../../system/debug.js';
import { modifiedMs, readText } from '../../system/files/read.js';
import type { Scope } from '../client.js';
import { CLIENTS, type ClientName, projectPaths } from '../clients.js';
import { type Fields, fields, list } from '../output/fields.js';
import { findOurHooks } from './settings.js';
import { readSettings, type SettingsFile } from './settings-file.js';
import { type InstalledPlugin, type PlacedHook, type SettingsView, type Site, valueAt } from './site.js';

/** A file in which a client finds hooks when it is started in `projectDir`. */
export interface HookSource {
  readonly client: ClientName;
  readonly scope: Scope;
  readonly projectDir: string;
  readonly file: SettingsFile;
  readonly plugin?: InstalledPlugin;
}

/** Why a client would not run the hooks in a file. `unapproved` is what only waits for the user's word. */
export function obstaclesTo(source: HookSource, calledMs = 0): { blocked: string[]; unapproved: string[] } {
  const { title, settings } = CLIENTS[source.client];
  const site = siteOf(source, calledMs);
  const { path, text, bom } = source.plugin?.enabledIn ? readSettings(source.plugin.enabledIn) : source.file;
  const has = { 'a comment': stripComments(text) !== text, 'a byte order mark': bom !== '' };
  const unreadable = (settings.cannotRead ?? [])
    .filter((flaw) => has[flaw])
    .map(
      (flaw) => `${path} has ${flaw}, so ${title} cannot read it and runs none of its hooks; take that out`,
    );
  return {
    blocked: [...unreadable, ...(settings.obstacles?.(site) ?? [])],
    unapproved: settings.missingApprovals?.(site) ?? [],
  };
}

export function settingsView(client: ClientName, projectDir: string, read = readConfig): SettingsView {
  return {
    projectDir,
    files: [...projectPaths(client, projectDir).toReversed(), CLIENTS[client].settings.userFile()],
    read,
    switchedOff(files, key, off) {
      const valueIn = (path: string): unknown => valueAt(read(path), key);
      const deciding = files.find((path) => valueIn(path) !== undefined);
      return deciding && valueIn(deciding) === off
        ? [`${deciding} sets ${key} to ${off}, so no hook runs; take that out`]
        : [];
    },
  };
}

function siteOf(
  { client, scope, projectDir, file: { path, text }, plugin }: HookSource,
  calledMs: number,
): Site {
  const content = CLIENTS[client].settings.script ? {} : fields(parse(text));
  const hooks = findOurHooks(text, client, path).map(
    ({ event, path: [, , inEvent, , inGroup] }): PlacedHook => {
      const position = [Number(inEvent), Number(inGroup)] as const;
      const { matcher, hooks } = fields(list(fields(content.hooks)[event])[position[0]]);
      return { event, position, matcher, handler: fields(list(hooks)[position[1]]) };
    },
  );
  return {
    // In a dry run, the text is not on disk.
    ...settingsView(client, projectDir, (other) => (other === path ? content : readConfig(other))),
    path,
    isUsersOwn: scope === 'user',
    plugin,
    hooks,
    wasCalledSince: (other) => [path, other].every((each) => calledMs > (modifiedMs(each) ?? 0)),
  };
}

function readConfig(path: string): Fields {
  const text = readText(path, LIMITS.settingsBytes)?.text ?? '';
  return fields(orUndefined(() => (path.endsWith('.toml') ? parseToml(text) : parse(text))));
}
