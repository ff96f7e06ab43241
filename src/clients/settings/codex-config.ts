import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { listFolder } from '../../system/files/read.js';
import { inMainCheckout, repositoryAround } from '../../system/git/checkout.js';
import { type Fields, fields } from '../output/fields.js';
import { type InstalledPlugin, isOurPlugin, type PlacedHook, type SettingsView, type Site } from './site.js';

// What Codex's config.toml says of our hooks.

const PLUGIN_HOOKS = 'hooks/codex.json';

export function inHome(name: string): string {
  return join(process.env.CODEX_HOME || join(homedir(), '.codex'), name);
}

export function obstacles({ projectDir, switchedOff }: Site): string[] {
  const configs = [join(inMainCheckout(projectDir), '.codex/config.toml'), inHome('config.toml')];
  return switchedOff(configs, 'features.hooks', false);
}

export function findPlugin({ read }: SettingsView): InstalledPlugin | undefined {
  const plugins = Object.entries(fields(read(inHome('config.toml')).plugins));
  const [id] = plugins.find(([id, plugin]) => isOurPlugin(id) && fields(plugin).enabled !== false) ?? [];
  if (!id) return undefined;
  const copies = inHome(join('plugins/cache', ...id.split('@').toReversed()));
  const byVersion = new Intl.Collator('en', { numeric: true }).compare;
  const newest = listFolder(copies).sort(byVersion).at(-1);
  return newest ? { id, hooksFile: join(copies, newest, PLUGIN_HOOKS) } : undefined;
}

export function missingApprovals(site: Site): string[] {
  const { path, isUsersOwn, plugin, projectDir, hooks } = site;
  const config = site.read(inHome('config.toml'));
  const source = plugin ? `${plugin.id}:${PLUGIN_HOOKS}` : path;
  const skipped = hooks.filter((hook) => !isApproved(hook, source, fields(fields(config.hooks).state)));
  // Hooks that have run are approved. If we find no approval at all, this Codex keeps them in a way that we do not know.
  if (skipped.length === hooks.length && site.wasCalledSince(inHome('config.toml'))) return [];

  const isTrusted = [projectDir, repositoryAround(projectDir) ?? projectDir].some(
    (folder) => fields(fields(config.projects)[folder]).trust_level === 'trusted',
  );
  if (!isUsersOwn && !isTrusted)
    return [
      `Codex does not trust ${projectDir}, so it skips its hooks; start \`codex\` there and approve it`,
    ];
  if (skipped.length === 0) return [];
  const which = skipped.length === hooks.length ? '' : ` for ${skipped.map(({ event }) => event).join(', ')}`;
  return [
    `Codex skips the hooks${which} in ${path}, which are new, changed or switched off; approve them with /hooks in \`codex\``,
  ];
}

/** Under each approved hook's position, Codex keeps a hash of its JSON, with defaults filled in and keys sorted. */
function isApproved(
  { event, position, matcher, handler }: PlacedHook,
  source: string,
  states: Fields,
): boolean {
  const event_name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  const { enabled, trusted_hash } = fields(states[[source, event_name, ...position].join(':')]);
  const { async = false, command, statusMessage, timeout = 600, type } = handler;
  const identity = JSON.stringify({
    event_name,
    hooks: [{ async, command, statusMessage, timeout, type }],
    matcher,
  });
  return (
    enabled !== false && trusted_hash === `sha256:${createHash('sha256').update(identity).digest('hex')}`
  );
}
