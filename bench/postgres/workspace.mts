import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ThrowawayServer } from '../../test/support/postgres-server.js';

export const LAUNCHER = resolve('bin/watcher.js');
export const { openWatcher }: typeof import('../../src/index.js') = await import(resolve('dist/index.js'));

let count = 0;

/** It goes when the server does. */
export function workspaceOn(server: ThrowawayServer, store: string): string {
  const workspace = join(server.folder, `workspace${++count}`);
  mkdirSync(workspace);
  writeFileSync(join(workspace, 'watcher.config.json'), JSON.stringify({ store }));
  return workspace;
}
