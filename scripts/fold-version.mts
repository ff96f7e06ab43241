import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A `define` for the bundler. It changes with any code that decides what is in the cache, so nobody has to remember. */
export function foldVersion(): { FOLD_VERSION: string } {
  const hash = createHash('sha256');
  for (const folder of ['src/domain', 'src/store']) {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.ts'),
    );
    for (const file of files.sort()) hash.update(readFileSync(join(folder, file)));
  }
  return { FOLD_VERSION: JSON.stringify(hash.digest('hex').slice(0, 16)) };
}
