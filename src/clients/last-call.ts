import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { despiteFailure } from '../system/debug.js';
import { modifiedMs } from '../system/files/read.js';
import { CACHE_DIR } from '../system/workspace/find-workspace.js';
import { prepareIgnoredFolder } from '../system/workspace/ignored-folder.js';

// When a client last called a hook is the modification time of an empty file, so that noting it costs one write.

function noteOf(root: string, client: string): string {
  return join(root, CACHE_DIR, 'called', client);
}

export function noteCall(root: string, client: string): void {
  const note = noteOf(root, client);
  despiteFailure('noting that the hook was called', () => {
    if (!existsSync(note)) {
      prepareIgnoredFolder(dirname(dirname(note)));
      mkdirSync(dirname(note), { recursive: true });
    }
    writeFileSync(note, '');
  });
}

export function lastCallMs(root: string, client: string): number | undefined {
  return modifiedMs(noteOf(root, client));
}
