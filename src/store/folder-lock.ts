import { readdirSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf } from '../domain/errors.js';
import { orUndefined } from '../system/debug.js';
import { randomId } from '../system/ids.js';
import { makeFolder } from '../system/workspace/anchor.js';

/** The lock is held for milliseconds. An owner that keeps it this long is stopped, or dead where we cannot see it. */
const STUCK_AFTER_MS = 750;
const MAX_PAUSE_MS = 8;

/**
 * A lock, taken by renaming a folder that holds one uniquely named file onto `held`, which succeeds only while
 * `held` is absent or empty. Unlinking that name frees the lock, and can never free a later owner's.
 *
 * Nothing's safety rests on it, so when it cannot be had the work goes on without it.
 */
export async function withFolderLock<Result>(
  folder: string,
  lockTimeoutMs: number,
  work: () => Promise<Result>,
  stuckAfterMs = STUCK_AFTER_MS,
): Promise<Result> {
  const owner = `${process.pid}.${randomId()}`;
  const held = await acquire(folder, owner, lockTimeoutMs, stuckAfterMs).catch(() => false);
  try {
    return await work();
  } finally {
    // If this fails, someone has broken the lock already, or the next writer will.
    orUndefined(() => {
      if (held) unlinkSync(join(folder, 'held', owner));
      else rmSync(join(folder, owner), { recursive: true });
    });
  }
}

/** The first use of `performance` loads a dozen of Node's modules. */
function steadyMs(): number {
  return process.uptime() * 1000;
}

async function acquire(
  folder: string,
  owner: string,
  lockTimeoutMs: number,
  stuckAfterMs: number,
): Promise<boolean> {
  const [claim, held] = [join(folder, owner), join(folder, 'held')];
  makeFolder(claim);
  writeFileSync(join(claim, owner), '');

  const startMs = steadyMs();
  let watched = { holder: '', sinceMs: startMs };
  while (steadyMs() - startMs < lockTimeoutMs) {
    if (renameUnlessTaken(claim, held)) return true;
    const [holder = ''] = readdirSync(held);
    if (holder !== watched.holder) watched = { holder, sinceMs: steadyMs() };
    if (holder !== '' && (isDead(holder) || steadyMs() - watched.sinceMs > stuckAfterMs)) {
      rmSync(join(held, holder), { force: true, recursive: true });
      removeClaimsOfTheDead(folder);
    } else {
      await sleep(Math.random() * MAX_PAUSE_MS);
    }
  }
  return false;
}

function renameUnlessTaken(claim: string, held: string): boolean {
  try {
    renameSync(claim, held);
    return true;
  } catch (error) {
    if (errnoOf(error) === 'ENOTEMPTY' || errnoOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function removeClaimsOfTheDead(folder: string): void {
  for (const name of readdirSync(folder).filter(isDead))
    rmSync(join(folder, name), { force: true, recursive: true });
}

function isDead(owner: string): boolean {
  const pid = Number.parseInt(owner, 10);
  try {
    if (pid > 0) process.kill(pid, 0);
    return false;
  } catch (error) {
    return errnoOf(error) === 'ESRCH';
  }
}
