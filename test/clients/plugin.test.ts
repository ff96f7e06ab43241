import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { approveCodexHooks, project } from './harness.js';
import type { Model } from './model-api.js';

const STATUS_TOOL = {
  claude: [
    { name: 'mcp__plugin_watcher_watcher__status', input: {} },
    '--allowedTools',
    'mcp__plugin_watcher_watcher__status',
  ],
  codex: [{ namespace: 'mcp__watcher', name: 'status', input: {} }],
  gemini: [{ name: 'mcp_watcher_status', input: {} }, '--yolo'],
};

/** Installs the plugin with the manual's lines. */
async function withPlugin(client, model?: Model, { keepsHooks = false } = {}) {
  const box = await project(client, model);
  if (!keepsHooks) box.run(['hook', 'uninstall', '--client', client]);
  const lines = readFileSync('docs/agent-clients.md', 'utf8').match(
    new RegExp(`^${client} (plugin|extensions) .*`, 'gm'),
  );
  const installed = await box.shell(`plugin='${resolve('plugin')}'; yes | (${lines.join(' && ')})`);
  expect(installed).toMatchObject({ code: 0 });
  return box;
}

describe.each(['claude', 'codex', 'gemini'] as const)('the plugin in %s', (client) => {
  test('brings the briefing, the skill and the tools', async () => {
    const [tool, ...flags] = STATUS_TOOL[client];
    // Codex does not wait for a server to start, so the model tries until the tool is there.
    const box = await withPlugin(client, (heard) =>
      heard.includes('counts') || box.heard.length > 20 ? undefined : sleep(1000, { tool }),
    );
    box.putOnPath();
    box.run(['record', 't1', '--title', '보고서']);
    expect((await box.doctor()).clients).toMatchObject([{ client, plugin: true, command_works: true }]);
    expect((await box.headless(...flags)).code).toBe(0);
    expect(box.heard[0].match(/- t1 \(no agent/g)).toHaveLength(1);
    // Codex gives a model that it does not know only the skills' names.
    expect(box.requests[0]).toContain(client === 'codex' ? 'watcher:delegate' : 'Hand work to another agent');
    expect(box.heard.at(-1).replaceAll('\\', '')).toMatch(/"counts":\{"open":1.*"title":"보고서"/);
  });

  test('does not double the briefing or the news of the installed hooks', async () => {
    const finishes = () => void (box.heard.length === 1 && box.marker('t1.done'));
    const box = await withPlugin(client, finishes, { keepsHooks: true });
    box.putOnPath();
    box.run(['record', 't1']);
    expect((await box.headless()).code).toBe(0);
    expect(box.heard).toHaveLength(2);
    expect(box.heard[0].match(/- t1 \(no agent/g)).toHaveLength(1);
    expect(box.heard[1].match(/- t1 \(no agent/g)).toHaveLength(1);
  });

  test('leaves the session working where `watcher` is not installed', async () => {
    const box = await withPlugin(client);
    expect((await box.headless()).code).toBe(0);
    expect(box.heard).toHaveLength(1);
    expect((await box.doctor()).warnings).toContainEqual(expect.stringContaining('install the package'));
  });
});

test.each([
  ['claude', 'claude plugin disable watcher@watcher'],
  ['codex', 'sed -i "s/^enabled = true/enabled = false/" ~/.codex/config.toml'],
  ['gemini', 'gemini extensions disable watcher --scope workspace'],
])('`doctor` does not count a plugin that is disabled in %s', async (client, line) => {
  const box = await withPlugin(client);
  expect((await box.shell(line)).code).toBe(0);
  expect((await box.doctor()).clients).toEqual([]);
});

test("`doctor` knows whether the user has approved Codex's hooks, and the plugin's", async () => {
  const box = await withPlugin('codex', undefined, { keepsHooks: true });
  box.putOnPath();
  const obstacles = async () => (await box.doctor()).clients.map((wiring) => wiring.obstacles);
  expect(await obstacles()).toEqual(Array(2).fill([expect.stringContaining('approve them with /hooks')]));

  await approveCodexHooks(box.interactive());
  expect(await obstacles()).toEqual([[], []]);
  expect((await box.doctor()).last_called).toEqual({});

  box.write('.codex/hooks.json', box.read('.codex/hooks.json').replace('"timeout": 3', '"timeout": 2'));
  expect(await obstacles()).toEqual([[expect.stringContaining('hooks for SessionEnd in')], []]);
});
