import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod/mini';
import type { Change, FeedPosition } from '../../domain/attempts/change-feed.js';
import { causeOf } from '../../domain/errors.js';
import { digest } from '../../system/ids.js';
import { runShellCommand } from '../../system/processes/shell-command.js';
import { readCacheFile, writeCacheFile } from '../../system/workspace/cache-file.js';
import { oneLine, shorten, withoutTags } from '../../views/text.js';
import { newsOf, resultOf } from '../../views/wording.js';
import type { Context } from '../context.js';
import { eachOnce } from '../loop.js';
import { type ChangeNotice, noticeOf } from '../tasks/statuses.js';

const COMMANDS_AT_ONCE = 8;
const FIRST_RETRY_MS = 500;

const positionSchema = z.object({
  since: z.string(),
  last: z.nullable(z.string()),
  pending: z.array(z.string()),
});

export interface ExecSettings {
  readonly command: string;
  readonly timeoutMs: number;
  readonly tries: number;
  readonly stop: AbortSignal;
  readonly onWarning: ((message: string) => void) | undefined;
}

/**
 * Runs a command for each change: in order for one task, side by side for different ones. A change stays in
 * the command's position until its run has ended, so one that a restart cuts short runs again.
 */
export class ExecQueue {
  readonly #context: Context;
  readonly #settings: ExecSettings;
  readonly #file: string;
  readonly #limit = pLimit(COMMANDS_AT_ONCE);
  readonly #pending = new Set<string>();
  readonly #lastRunOfTask = new Map<string, Promise<void>>();
  readonly #warnOnce: (current: readonly string[]) => void;
  #position: Omit<FeedPosition, 'pending'> | undefined;

  constructor(context: Context, settings: ExecSettings) {
    this.#context = context;
    this.#settings = settings;
    this.#file = `exec-${digest(settings.command)}.json`;
    this.#warnOnce = eachOnce(settings.onWarning);
    // Each running command and each pause before a retry listens for the stop.
    setMaxListeners(0, settings.stop);
  }

  savedPosition(): FeedPosition | undefined {
    return readCacheFile(this.#context.workspace, this.#file, positionSchema);
  }

  add(changes: readonly Change[], { since, last }: Omit<FeedPosition, 'pending'>): void {
    if (changes.length === 0 && this.#position?.last === last) return;
    this.#position = { since, last };
    for (const change of changes) {
      const { id } = change.task;
      this.#pending.add(change.eventId);
      const run = (this.#lastRunOfTask.get(id) ?? Promise.resolve()).then(async () => {
        await this.#runWithRetries(noticeOf(this.#context, change));
        if (this.#lastRunOfTask.get(id) === run) this.#lastRunOfTask.delete(id);
        if (this.#settings.stop.aborted) return;
        this.#pending.delete(change.eventId);
        this.#save();
      });
      this.#lastRunOfTask.set(id, run);
    }
    this.#save();
  }

  async #runWithRetries(notice: ChangeNotice): Promise<void> {
    const { tries, stop, onWarning } = this.#settings;
    for (let tried = 1; tried <= tries; tried++) {
      const problem = await this.#limit(() => (stop.aborted ? undefined : this.#run(notice)));
      if (problem === undefined || stop.aborted) return;
      const next = tried < tries ? 'trying again' : 'giving up on this change';
      onWarning?.(`the --exec command for ${notice.task_id} ${problem} (try ${tried} of ${tries}); ${next}`);
      if (tried < tries)
        await sleep(FIRST_RETRY_MS * 2 ** (tried - 1), undefined, { signal: stop }).catch(() => {});
    }
  }

  #run(notice: ChangeNotice): Promise<string | undefined> {
    const { command, timeoutMs, stop } = this.#settings;
    const env = execEnv(notice, this.#context.workspace.root);
    const stdin = `${JSON.stringify(notice)}\n`;
    return runShellCommand({ command, cwd: this.#context.options.cwd, env, stdin, timeoutMs, signal: stop });
  }

  #save(): void {
    try {
      writeCacheFile(this.#context.workspace, this.#file, { ...this.#position, pending: [...this.#pending] });
      this.#warnOnce([]);
    } catch (error) {
      this.#warnOnce([`cannot write the cache (${causeOf(error)}); --exec may run again after a restart`]);
    }
  }
}

/** What an `--exec` command is told of a change. Each text is one line, and empty if there is none. */
function execEnv(notice: ChangeNotice, workspace: string): Record<string, string> {
  const line = (text: string | null): string => oneLine(text ?? '');
  return {
    WATCHER_TASK_ID: notice.task_id,
    WATCHER_WORKSPACE: workspace,
    WATCHER_CHANGE: notice.type === 'judged' ? 'verdict' : notice.question === null ? 'state' : 'question',
    WATCHER_STATUS: notice.status_detected,
    WATCHER_STATE: notice.state,
    WATCHER_TITLE: line(notice.title),
    WATCHER_SUMMARY: line(notice.summary),
    WATCHER_CAUSE: line(notice.cause),
    WATCHER_QUESTION: line(notice.question),
    WATCHER_VERDICT: line(notice.verdict_outdated ? null : notice.verdict),
    WATCHER_MESSAGE: chatMessage(notice),
  };
}

/** In a chat or on a desktop, a worker's `<!channel>` or `<a href>` must stay text. */
function chatMessage(notice: ChangeNotice): string {
  const title = shorten(oneLine(notice.title ?? ''), 80);
  const parts = [`${notice.task_id} ${newsOf(notice)}`, title, resultOf(notice)];
  return withoutTags(parts.filter(Boolean).join(': '));
}
