import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// `npm install --global git+...` runs this in a clone without the tools that the build needs.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
}
execSync('npm run --global=false --silent build', { stdio: 'inherit' });
