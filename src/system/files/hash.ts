import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { LIMITS } from '../../domain/limits.js';

/** Undefined for a folder, and for a file that is too large or cannot be read. */
export async function sha256Of(realPath: string): Promise<string | undefined> {
  try {
    const stats = statSync(realPath);
    if (!stats.isFile() || stats.size > LIMITS.hashedBytes) return undefined;
    const hash = createHash('sha256');
    await pipeline(createReadStream(realPath), hash);
    return hash.digest('hex');
  } catch {
    return undefined;
  }
}
