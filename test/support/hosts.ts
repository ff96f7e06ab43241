import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import type { ThrowawayServer } from './postgres-server.js';
import { sandbox, temporaryFolder } from './sandbox.js';

/** A workspace that stands for one machine. It shares no file with any other. */
export function machine(host: string, store: string, config?: object) {
  const box = sandbox();
  Object.assign(box.env, { WATCHER_HOST: host, WATCHER_STORE: store });
  if (config) box.write('watcher.config.json', JSON.stringify(config));
  return {
    ...box,
    status: (id: string) => box.json(['status', id]).tasks[0],
    async watch() {
      const watching = box.start(['watch', '--json']);
      await expect.poll(() => watching.lines()).toContainEqual({ type: 'ready' });
      return watching;
    },
  };
}

/** The environment of a process to which the system gives this host name. */
export function renamed(name: string) {
  const preload = `${temporaryFolder()}/rename.cjs`;
  writeFileSync(preload, `require('node:os').hostname = () => ${JSON.stringify(name)};`);
  return { NODE_OPTIONS: `--require "${preload}"` };
}

let ledgers = 0;

export function newLedger(server: ThrowawayServer) {
  const name = `fleet${++ledgers}`;
  return {
    url: `${server.url('postgres')}?ledger=${name}`,
    via: (other: { port: number }) => `${server.url('postgres', other)}?ledger=${name}`,
  };
}
