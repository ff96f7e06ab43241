import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { errnoOf } from '../../domain/errors.js';
import { withFolderLock } from '../../store/folder-lock.js';
import { debug, orUndefined } from '../../system/debug.js';
import { stateFolder } from '../../system/files/write.js';
import { realPathOf } from '../../system/gate/roots.js';
import { findCheckout, mainCheckoutOf } from '../../system/git/checkout.js';
import { mainFolderOf } from '../../system/git/refs.js';

/** Below the ports that a system hands out by itself. */
const FIRST_PORT = 20_000;
const BLOCKS = 1000;
const PORTS_IN_A_BLOCK = 10;
const LOCK_MS = 10_000;

/** What a worker, set-up, teardown or check gets in `cwd`. All folders of one checkout have the same. */
export async function folderEnv(
  cwd: string,
): Promise<Record<'WATCHER_PORT' | 'WATCHER_REPO', string | undefined>> {
  const checkout = findCheckout(cwd);
  return {
    WATCHER_PORT: String(await firstPortOf(realPathOf(checkout?.root ?? cwd))),
    WATCHER_REPO: checkout && mainFolderOf(mainCheckoutOf(checkout)),
  };
}

/** A claim is a link from the port's number to the folder, and holds on this host for as long as that exists. */
async function firstPortOf(folder: string): Promise<number> {
  const claims = stateFolder('ports');
  const start = crc32(folder);
  const portAt = (step: number): number => FIRST_PORT + ((start + step) % BLOCKS) * PORTS_IN_A_BLOCK;
  const ownerOf = (port: number | string): string | undefined =>
    orUndefined(() => readlinkSync(join(claims, String(port))));
  if (ownerOf(portAt(0)) === folder) return portAt(0);

  const claim = async (): Promise<number> => {
    const own = readdirSync(claims).find((port) => ownerOf(port) === folder);
    if (own) return Number(own);
    for (let step = 0; step < BLOCKS; step++) {
      const port = portAt(step);
      if (existsSync(join(claims, String(port))) || (await isBlockInUse(port))) continue;
      rmSync(join(claims, String(port)), { force: true });
      symlinkSync(folder, join(claims, String(port)));
      return port;
    }
    throw new Error('every block is taken');
  };
  try {
    mkdirSync(claims, { recursive: true, mode: 0o700 });
    return await withFolderLock(`${claims}.lock`, LOCK_MS, claim, LOCK_MS / 2);
  } catch (error) {
    // Ports that are most likely free are better than no worker.
    debug('claiming ports', error);
    return portAt(0);
  }
}

async function isBlockInUse(first: number): Promise<boolean> {
  const ports = Array.from({ length: PORTS_IN_A_BLOCK }, (_, offset) => first + offset);
  return (await Promise.all(ports.map(isInUse))).includes(true);
}

async function isInUse(port: number): Promise<boolean> {
  const server = createServer().listen({ port, host: '127.0.0.1', exclusive: true });
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return false;
  } catch (error) {
    return errnoOf(error) === 'EADDRINUSE';
  }
}
