import { execSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';

// `npm install --global git+...` runs this in a temporary clone, with two faults of npm's to work around.

// It links the global package to that clone, deletes the clone, and reports success.
const globalPackage = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules/delegation-watcher');
const clone = realpathSync('.');
if (
  basename(clone).startsWith('git-clone') &&
  existsSync(globalPackage) &&
  realpathSync(globalPackage) === clone
) {
  console.error('To install delegation-watcher globally from git, add --install-links to the command.');
  process.exit(1);
}

// It leaves out the tools that the build needs.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
}
execSync('npm run --global=false --silent build', { stdio: 'inherit' });
