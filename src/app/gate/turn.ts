import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { settingsOf } from '../../domain/config/repo-settings.js';
import { Ticket } from '../../system/folder/turns.js';
import { Git } from '../../system/git/git.js';
import { notesFolderOf } from '../../system/git/worktrees.js';
import type { Context } from '../context.js';
import { withWorktreesLock } from '../folder/worktree-plan.js';

/** It holds the id of the task that is being checked. */
export const INSIDE_CHECK = 'WATCHER_INSIDE_CHECK';

const LOOK_MS = 100;
const WAITING = 'waiting for its turn to check';

export interface TurnOptions {
  readonly signal?: AbortSignal;
  /** Hears once that other checks are ahead. */
  readonly onWait?: () => void | Promise<void>;
}

/** Runs the work once fewer than `gate.parallel` checks of the repository are ahead of it on this host. */
export function withTurn<Result>(
  context: Context,
  repo: string,
  options: TurnOptions,
  work: (ticket: Ticket) => Promise<Result>,
): Promise<Result> {
  const { parallel } = settingsOf(context.workspace.config, repo).gate;
  // A check that judges another task would wait for itself.
  const isNested = process.env[INSIDE_CHECK] !== undefined;
  return inQueue(context, { repo, name: 'checks', width: isNested ? Infinity : parallel }, options, work);
}

/** First come, first served, `width` at a time. */
export async function inQueue<Result>(
  context: Context,
  { repo, name, width }: { repo: string; name: string; width: number },
  { signal, onWait }: TurnOptions,
  work: (ticket: Ticket) => Promise<Result>,
): Promise<Result> {
  const queue = join(notesFolderOf(new Git(repo)), 'queues', name);
  const ticket = await withWorktreesLock(repo, async () => new Ticket(queue));
  const { stop, end } = context.lifetimes.begin(signal);
  try {
    for (let looks = 0; (await ticket.countAhead()) >= width; looks++) {
      if (looks === 0) await onWait?.();
      context.options.onProgress?.({ step: WAITING, share: 0 });
      await sleep(LOOK_MS);
      stop.throwIfAborted();
    }
    context.options.onProgress?.({ step: WAITING, share: 1 });
    return await work(ticket);
  } finally {
    end();
    ticket.giveUp();
  }
}
