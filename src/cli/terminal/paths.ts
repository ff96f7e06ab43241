import type { TaskStatus } from '../../index.js';
import { shortPath } from '../../system/workspace/workspace.js';
import { oneLine } from '../../views/text.js';

export function taskPath({ remote, host }: TaskStatus, path: string): string {
  return remote ? oneLine(`${host}:${path}`) : displayPath(path);
}

export function displayPath(path: string): string {
  return oneLine(shortPath(process.cwd(), path));
}
