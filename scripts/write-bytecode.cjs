// V8 compiles a function when it is first called, so each bundle does its usual work before its bytecode is kept.
const { execFileSync } = require('node:child_process');
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { load } = require('../bin/watcher.js');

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

const cli = (commands) => [
  'cli',
  async ({ main }, C) => {
    for (const command of commands) await main([...C, ...command.split(' ')]);
  },
];
const HISTORY = [
  ...['t1', 't2', 't3', 't4', 't5', 't7'].map((id) => `record ${id} --agent a --title ${id}`),
  'close t4 --status failure',
  'close t5 --status cancelled',
  ...['t8', 't9', 't10'].flatMap((id) => [
    `record ${id} --agent b --title Held`,
    `close ${id} --status failure`,
  ]),
];

/** In a process of its own for each use, or V8 would hand the next one the functions of the last. */
const USES = {
  record: cli(['record t6 --agent a --title Title', 'record t5']),
  close: cli(['close t5 --status cancelled', 'close t6 t7 --status done']),
  status: cli(['status', 'briefing', 'admit --agent a --title Title']),
  verify: cli(['verify t1 --report note.md']),
  run: ['hook', ({ runHook }, C) => runHook([...C, '--client', 'claude'])],
};

async function warmUp(use, workspace) {
  const [name, work] = USES[use];
  const { exports, saveBytecode } = load(name, use);
  await work(exports, ['-C', workspace]);
  saveBytecode();
}

function warmUpAll() {
  const workspace = mkdtempSync(join(tmpdir(), 'watcher-build-'));
  const input = JSON.stringify({ hook_event_name: 'SessionStart' });
  const node = (...args) =>
    execFileSync(process.execPath, args, { input, stdio: ['pipe', 'pipe', 'inherit'] });
  try {
    for (const command of HISTORY) node('bin/watcher.js', '-C', workspace, ...command.split(' '));
    writeFileSync(join(workspace, 'ledger', 'events', 't1.result.json'), '{}');
    writeFileSync(join(workspace, 'ledger', 'events', 't2.failure-envelope.json'), '{"kind":"transient"}');
    writeFileSync(join(workspace, 'ledger', 'events', 't7.done'), '');
    writeFileSync(join(workspace, 'note.md'), NOTE);
    // As at most prompts, the session is known already.
    node('bin/watcher.js', '-C', workspace, 'hook', 'run', '--client', 'claude');
    for (const use of Object.keys(USES)) node(__filename, use, workspace);
  } finally {
    rmSync(workspace, { recursive: true });
  }
}

const [use, workspace] = process.argv.slice(2);
if (use) warmUp(use, workspace);
else warmUpAll();
