import { parse, stripComments } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../../system/debug.js';
import { readText } from '../../system/files/read.js';
import type { Scope } from '../client.js';
import { CLIENTS, type ClientName, projectPaths } from '../clients.js';
import { type Fields, fields, list } from '../output/fields.js';
import { findOurHooks } from './settings.js';
import type { SettingsFile } from './settings-file.js';
import { type PlacedHook, type Site, valueAt } from './site.js';

/** Why a client would not run the hooks in a settings file. `unapproved` is what only waits for the user's word. */
export function obstaclesTo(
  client: ClientName,
  scope: Scope,
  projectDir: string,
  file: SettingsFile,
): { blocked: string[]; unapproved: string[] } {
  const { title, settings } = CLIENTS[client];
  const site = siteOf(client, scope, projectDir, file);
  const has = { 'a comment': stripComments(file.text) !== file.text, 'a byte order mark': file.bom !== '' };
  const unreadable = (settings.cannotRead ?? [])
    .filter((flaw) => has[flaw])
    .map(
      (flaw) =>
        `${file.path} has ${flaw}, so ${title} cannot read it and runs none of its hooks; take that out`,
    );
  return {
    blocked: [...unreadable, ...(settings.obstacles?.(site) ?? [])],
    unapproved: settings.missingApprovals?.(site) ?? [],
  };
}

function siteOf(client: ClientName, scope: Scope, projectDir: string, { path, text }: SettingsFile): Site {
  const { userFile, script } = CLIENTS[client].settings;
  const content = script ? {} : fields(parse(text));
  const hooks = findOurHooks(text, client, path).map(
    ({ event, path: [, , inEvent, , inGroup] }): PlacedHook => {
      const position = [Number(inEvent), Number(inGroup)] as const;
      const { matcher, hooks } = fields(list(fields(content.hooks)[event])[position[0]]);
      return { event, position, matcher, handler: fields(list(hooks)[position[1]]) };
    },
  );
  // In a dry run, the text is not on disk.
  const read = (other: string): Fields => (other === path ? content : readConfig(other));
  return {
    path,
    isUsersOwn: scope === 'user',
    projectDir,
    hooks,
    files: [...projectPaths(client, projectDir).toReversed(), userFile()],
    read,
    switchedOff(files, key, off) {
      const valueIn = (other: string): unknown => valueAt(read(other), key);
      const deciding = files.find((other) => valueIn(other) !== undefined);
      return deciding && valueIn(deciding) === off
        ? [`${deciding} sets ${key} to ${off}, so no hook runs; take that out`]
        : [];
    },
  };
}

function readConfig(path: string): Fields {
  const text = readText(path, LIMITS.settingsBytes)?.text ?? '';
  return fields(orUndefined(() => (path.endsWith('.toml') ? parseToml(text) : parse(text))));
}
