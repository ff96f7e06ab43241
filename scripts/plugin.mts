// The plugin's manifests and hooks. Three clients want the same facts under different names.
import { readFileSync } from 'node:fs';
import { CLIENTS, type ClientName } from '../src/clients/clients.js';
import { pathOfPlugin, pluginCommand } from '../src/clients/settings/hook-program.js';
import { WHERE_STARTED } from '../src/clients/settings/site.js';

const { version, description, license } = JSON.parse(readFileSync('package.json', 'utf8'));
const name = 'watcher';
const about = { name, version, description };
const author = { name: 'delegation-watcher' };

const mcpServers = {
  watcher: { command: 'sh', args: ['-c', `export ${pathOfPlugin(WHERE_STARTED)}; exec watcher mcp`] },
};

const NOT_INSTALLED = JSON.stringify({
  systemMessage:
    'The watcher plugin did not run. Install the npm package delegation-watcher, and run `watcher doctor`.',
});

function hooksOf(client: ClientName, without?: string): object {
  const { registrations } = CLIENTS[client].settings;
  const run = pluginCommand(client);
  const entries = registrations
    .filter(({ event }) => event !== without)
    .map(({ event, matcher, timeout, wakes }, index) => {
      // The first hook of a session says so if there is nothing to run.
      const otherwise = index === 0 ? `echo '${NOT_INSTALLED}'` : 'true';
      const command = wakes ? run : `${run} || ${otherwise}`;
      return [event, [{ matcher, hooks: [{ type: 'command', command, timeout, asyncRewake: wakes }] }]];
    });
  return { hooks: Object.fromEntries(entries) };
}

/** The content of each generated file, by its path in the project. */
export function pluginFiles(): Record<string, string> {
  const files = {
    '.claude-plugin/plugin.json': { ...about, author, license, hooks: './hooks/claude.json' },
    '.claude-plugin/marketplace.json': {
      name,
      description,
      owner: author,
      plugins: [{ name, source: './' }],
    },
    '.codex-plugin/plugin.json': {
      ...about,
      skills: './skills/',
      mcpServers: './.mcp.json',
      hooks: './hooks/codex.json',
    },
    '.agents/plugins/marketplace.json': {
      name,
      plugins: [{ name, source: { source: 'local', path: './' } }],
    },
    'gemini-extension.json': { ...about, mcpServers },
    '.mcp.json': { mcpServers },
    'hooks/claude.json': hooksOf('claude'),
    'hooks/codex.json': hooksOf('codex'),
    // Claude Code reads this file too, and would run the one event that it shares with Gemini CLI.
    'hooks/hooks.json': hooksOf('gemini', 'SessionStart'),
  };
  return Object.fromEntries(
    Object.entries(files).map(([path, content]) => [
      `plugin/${path}`,
      `${JSON.stringify(content, null, 2)}\n`,
    ]),
  );
}
