import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from './harness.js';

async function withServer(client, tool?: object) {
  const box = await project(client, (heard) => (heard.includes('"GO"') ? { tool } : undefined));
  const [line] = readFileSync('docs/agent-clients.md', 'utf8').match(
    new RegExp(`^${client} mcp add .*`, 'm'),
  );
  box.putOnPath();
  expect(await box.shell(line)).toMatchObject({ code: 0 });
  box.run(['record', 't1', '--title', '보고서']);
  return box;
}

test.each([
  ['claude', { name: 'mcp__watcher__status', input: {} }, ['--allowedTools', 'mcp__watcher__status']],
  ['codex', { namespace: 'mcp__watcher', name: 'status', input: {} }, []],
])("%s calls `status` after the manual's line", async (client, tool, flags) => {
  const box = await withServer(client, tool);
  expect((await box.headless(...flags)).code).toBe(0);
  expect(box.heard[1].replaceAll('\\', '')).toMatch(/"counts":\{"open":1.*"task_id":"t1".*"title":"보고서"/);
});

test("gemini connects after the manual's line", async () => {
  const { stdout, stderr } = await (await withServer('gemini')).shell('gemini mcp list');
  expect(stdout + stderr).toMatch(/watcher mcp \(stdio\) - Connected/);
});
