import { mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';
import { stopResident } from './resident.js';

// Nothing in the environment of whoever runs the tests may choose a workspace, a server, a colour or a width.
for (const name of Object.keys(process.env)) {
  if (
    /^(WATCHER_|XDG_STATE_HOME$|PG|CLAUDE_|CODEX_|GEMINI_|COPILOT_|QWEN_|PI_|OPENCODE_|XDG_CONFIG_HOME$|GITHUB_SHA$|GIT_(DIR|WORK_TREE|INDEX_FILE)$|NO_COLOR$|FORCE_COLOR$|COLUMNS$)/.test(
      name,
    )
  )
    delete process.env[name];
}

// `doctor` reads the agent clients' settings in the home folder, which must not be the real one.
process.env.npm_config_userconfig ??= join(homedir(), '.npmrc');
process.env.npm_config_cache ??= join(homedir(), '.npm');
const home = mkdtempSync(join(tmpdir(), 'watcher-home-'));
process.env.HOME = home;
afterAll(() => rmSync(home, { recursive: true }));

// The next file runs in the same process.
afterAll(() => {
  stopResident();
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs().unstubAllGlobals();
});
