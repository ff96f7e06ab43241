import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { TestContext } from 'vitest';
import { background, LAUNCHER, temporaryFolder } from '../support/sandbox.js';

const AS_ROOT = process.getuid?.() === 0;
/** Root may have no right to mount, and yet get one in a user namespace as anyone does. */
const NAMESPACES = [...(AS_ROOT ? [['--mount']] : []), ['--user', '--mount']];

/**
 * A workspace on a tmpfs of its own. The mount is in a private namespace, so it ends with the process that holds
 * it, however the test ends.
 */
export async function smallDisk({ skip }: TestContext) {
  const root = temporaryFolder();
  const mount = ['sh', '-c', 'mount -t tmpfs -o size=1m tmpfs "$0" && echo mounted && exec cat', root];
  const unshare = (kinds: string[]) => [
    ...kinds,
    ...(kinds.includes('--user') ? ['--map-root-user'] : []),
    ...mount,
  ];
  const kinds = NAMESPACES.find((kinds) => spawnSync('unshare', unshare(kinds)).status === 0);
  if (!kinds) return skip('left out: `unshare` cannot mount a tmpfs here');

  const { child } = background('unshare', unshare(kinds));
  await once(child.stdout, 'data');
  const inside = (command: string[], input?: string) => {
    const enter = [`--target=${child.pid}`, ...kinds, '--preserve-credentials', 'env', '-C', root];
    const { status, stdout, stderr } = spawnSync('nsenter', [...enter, ...command], {
      input,
      encoding: 'utf8',
    });
    return { code: status, stdout, stderr };
  };
  const run = (args: string[], input?: string) => inside([process.execPath, LAUNCHER, ...args], input);

  return {
    root,
    run,
    json: (args: string[]) => JSON.parse(run([...args, '--json']).stdout),
    shell: (script: string) => inside(['sh', '-c', script]),
  };
}
