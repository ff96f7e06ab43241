// V8 compiles a function when it is first called, so each bundle does its usual work before its bytecode is kept.
const { execFileSync } = require('node:child_process');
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

/** In a process of its own for each use, or V8 would hand the next one the functions of the last. */
const USES = {
  record: ['cli', ({ main }, C) => main([...C, 'record', 't1', '--agent', 'a', '--title', 'A title'], '')],
  status: ['cli', ({ main }, C) => main([...C, 'status'], '')],
  verify: ['cli', ({ main }, C) => main([...C, 'verify', 't1', '--report', 'note.md'], '')],
  run: ['hook', ({ runHook }, C) => runHook([...C, '--client', 'claude'])],
};

async function warmUp(use, workspace) {
  const [name, work] = USES[use];
  const { exports, script, bytecodePath } = load(name, use);
  await work(exports, ['-C', workspace]);
  writeFileSync(bytecodePath, script.createCachedData());
}

function warmUpAll() {
  const workspace = mkdtempSync(join(tmpdir(), 'watcher-build-'));
  const input = JSON.stringify({ hook_event_name: 'SessionStart' });
  try {
    for (const use of Object.keys(USES)) {
      execFileSync(process.execPath, [__filename, use, workspace], {
        input,
        stdio: ['pipe', 'pipe', 'inherit'],
      });
      writeFileSync(join(workspace, 'ledger', 'events', 't1.result.json'), '{}');
      writeFileSync(join(workspace, 'note.md'), NOTE);
    }
  } finally {
    rmSync(workspace, { recursive: true });
  }
}

const [use, workspace] = process.argv.slice(2);
if (use) warmUp(use, workspace);
else warmUpAll();
