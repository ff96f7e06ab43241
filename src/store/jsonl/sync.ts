import { fsyncSync } from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf } from '../../domain/errors.js';
import { withFile } from '../../system/files/read.js';

/** There is nothing to sync, or this system cannot: Windows, for one, syncs nothing that it opened to read. */
const NOT_POSSIBLE = ['ENOENT', 'EACCES', 'EINVAL', 'EISDIR', 'EPERM', 'EROFS'];

/** A new file survives a power cut only once its folder is synced too, and that folder may be new as well. */
export function syncNewFile(path: string): void {
  syncPath(dirname(path));
  syncPath(dirname(dirname(path)));
}

export function syncPath(path: string, onSynced?: (fd: number) => void): void {
  try {
    withFile(path, (fd) => {
      fsyncSync(fd);
      onSynced?.(fd);
    });
  } catch (error) {
    if (!NOT_POSSIBLE.includes(errnoOf(error) ?? '')) throw error;
  }
}
