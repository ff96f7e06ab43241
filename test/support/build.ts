import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The command line is tested as users get it, so it is built first. The tests' many homes share its bytecode. */
export default function build() {
  execSync('npm run --silent build', { stdio: 'inherit' });
  const caches = mkdtempSync(join(tmpdir(), 'watcher-caches-'));
  process.env.XDG_CACHE_HOME = caches;
  return () => rmSync(caches, { recursive: true, force: true, maxRetries: 5 });
}
