import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { platform } from '../platform.js';

interface Pipe {
  /** For the child. Close it once the child has started. */
  readonly writeFd: number;
  readonly reader: Readable;
}

/**
 * Two real pipes. Node's own are sockets, on which a script's `echo oops > /dev/stderr` fails on Linux.
 * Undefined on other systems, and where they cannot be made; sockets then have to do.
 */
export function outputPipes(): [Pipe, Pipe] | undefined {
  if (!platform().usesNamedPipes) return undefined;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'watcher-'));
    const [stdout, stderr] = [join(folder, 'stdout'), join(folder, 'stderr')];
    execFileSync('mkfifo', [stdout, stderr], { stdio: 'ignore' });
    return [open(stdout), open(stderr)];
  } catch {
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

function open(path: string): Pipe {
  // The reading end first and without waiting, or each end would wait for the other.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return {
    writeFd: openSync(path, constants.O_WRONLY),
    reader: new Socket({ fd, readable: true, writable: false }),
  };
}
