import { closeSync, existsSync, mkdirSync, openSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { despiteFailure } from '../debug.js';
import { CACHE_DIR } from '../workspace/find-workspace.js';

/** In the cache, for what changes at each call of a hook. It is apart from the sessions' memories, which seldom do. */
export const CALLS_FOLDER = 'calls';

const NAME_CHARS = 200;

/** Relative to the cache. */
export function callFile(name: string, ending: 'quiet' | 'turn' | 'caller'): string {
  return join(CALLS_FOLDER, `${name.replace(/[^\w-]/g, '_').slice(-NAME_CHARS)}.${ending}`);
}

/** Between a prompt and a stop that was not held. */
export function isInTurn(root: string, session: string): boolean {
  return existsSync(turnPath(root, session));
}

export function setInTurn(root: string, session: string, inTurn: boolean): void {
  const path = turnPath(root, session);
  despiteFailure("noting the session's turn", () => {
    if (existsSync(path) === inTurn) return;
    if (!inTurn) return unlinkSync(path);
    mkdirSync(dirname(path), { recursive: true });
    closeSync(openSync(path, 'wx'));
  });
}

function turnPath(root: string, session: string): string {
  return join(root, CACHE_DIR, callFile(session, 'turn'));
}
