import { execSync } from 'node:child_process';

/** The command line is tested as users get it, so it is built first. */
export default function build() {
  execSync('npm run --silent build', { stdio: 'inherit' });
}
