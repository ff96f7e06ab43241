import * as z from 'zod/mini';
import { type Change, ChangeFeed } from '../../domain/attempts/change-feed.js';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { assertWorkspaceExists } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { HostHeartbeat } from '../hosts/host-heartbeat.js';
import { eachOnce } from '../loop.js';
import { type ChangeNotice, noticeOf } from '../tasks/statuses.js';
import { ExecQueue } from './exec-queue.js';
import { Observer } from './observer.js';

export interface WatchOptions {
  /** A shell command that runs at least once for each change, with the task as JSON on standard input. */
  exec?: string;
  /** How long one run may take. The default is the config's `watch.exec_timeout`. */
  exec_timeout?: string;
  /** Uses no file notifications, only the sweep once a second. */
  poll?: boolean;
  /** Ends the watch, and the commands that are running. */
  signal?: AbortSignal;
  on_warning?: (message: string) => void;
}

export type WatchNotice = { type: 'ready' } | ChangeNotice;

const optionsSchema = z.strictObject({
  exec: z.optional(field.shellCommand),
  exec_timeout: z.optional(field.positiveDuration),
  poll: field.flag,
  signal: field.abortSignal,
  on_warning: field.listener<string>(),
});

export async function* watch(context: Context, options: WatchOptions = {}): AsyncGenerator<WatchNotice> {
  const { exec, exec_timeout, poll, signal, on_warning: onWarning } = field.validate(optionsSchema, options);
  assertWorkspaceExists(context.workspace);
  const { stop, end } = context.lifetimes.begin(signal);
  const defaults = context.workspace.config.watch;
  const limits = { timeoutMs: exec_timeout ?? defaults.exec_timeout, tries: defaults.exec_tries };
  const queue =
    exec === undefined ? undefined : new ExecQueue(context, { command: exec, ...limits, stop, onWarning });
  const feed = new ChangeFeed(queue?.savedPosition(), context.env.now());
  // A command may have changes to catch up on, however far back.
  const observer = new Observer(context, feed, stop, queue !== undefined);
  const heartbeat = context.store.shared && new HostHeartbeat(context, context.store.shared);
  const warn = eachOnce(onWarning);

  /** A store that fails for a while must not end a watch that has run for weeks. */
  const nextChanges = async (): Promise<Change[]> => {
    try {
      await context.outbox.tryToDeliver();
      const state = await observer.look();
      await heartbeat?.announce();
      const changes = feed.take(state);
      queue?.add(changes, feed);
      if (changes.length > 0) heartbeat?.ringSessions();
      warn([...observer.warnings(), ...(heartbeat?.warnings() ?? [])]);
      return changes;
    } catch (error) {
      // Only an upgrade and a restart can mend a newer format.
      if (!(error instanceof WatcherError) || error.code === 'newer_format') throw error;
      warn([error.message]);
      return [];
    }
  };

  try {
    const state = await observer.ledger.read();
    // An earlier watcher has announced these, but this command has not run for them.
    const backlog = feed.take(state);
    queue?.add(backlog, feed);
    if (!poll) await observer.listen(state, onWarning);
    await heartbeat?.announce();
    yield { type: 'ready' };
    while (!stop.aborted) {
      for (const change of await nextChanges()) yield noticeOf(context, change);
      await observer.rest();
    }
  } finally {
    end();
    observer.ledger.close();
  }
}
