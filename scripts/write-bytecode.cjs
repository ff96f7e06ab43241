// V8 compiles a function when it is first called, so each bundle does its usual work before its bytecode is kept.
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { load } = require('../bin/load.js');

const NOTE = `## Summary
Built it.
- **Steps:** \`make\` → exit 0
## Artifacts
| File |
|---|
| \`note.md\` |
## Verification
\`\`\`sh
make test
\`\`\`
Result: passed`;

async function warmUp(workspace) {
  const [cli, hook] = [load('cli'), load('hook')];
  const watcher = (...args) => cli.exports.main(['-C', workspace, ...args], '');
  await watcher('record', 't1', '--agent', 'a', '--title', 'A title');
  writeFileSync(join(workspace, 'ledger', 'events', 't1.result.json'), '{}');
  writeFileSync(join(workspace, 'note.md'), NOTE);
  await hook.exports.runHook(['-C', workspace, '--client', 'claude']);
  await watcher('status');
  await watcher('briefing');
  await watcher('verify', 't1', '--report', 'note.md');
  await watcher('close', 't1', '--status', 'done');
  for (const { script, bytecodePath } of [cli, hook]) writeFileSync(bytecodePath, script.createCachedData());
}

const workspace = mkdtempSync(join(tmpdir(), 'watcher-build-'));
warmUp(workspace).finally(() => rmSync(workspace, { recursive: true }));
