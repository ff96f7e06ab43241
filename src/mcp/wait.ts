import { hasCode } from '../domain/errors.js';
import { duration, validate } from '../domain/input/fields.js';
import type { WaitOptions, WaitReport, Watcher } from '../index.js';
import { briefTask } from './brief.js';

/** Clients commonly give up on a tool call after 60 s. */
export const LONGEST_WAIT_S = 50;

/** The `wait` tool. A timeout is a normal answer, with the tasks that did end, because the agent is to call again. */
export async function waitBriefly(
  watcher: Watcher,
  { task_ids, any, timeout = `${LONGEST_WAIT_S}s` }: { task_ids: string[]; any?: boolean; timeout?: string },
  signal: AbortSignal,
): Promise<object> {
  const within = (ms: number, options: WaitOptions): Promise<WaitReport | undefined> =>
    watcher.wait(task_ids, { ...options, timeout: `${ms}ms`, signal }).catch((error: unknown) => {
      if (hasCode(error, 'timed_out')) return undefined;
      throw error;
    });

  const timeoutMs = Math.min(validate(duration, timeout, 'timeout: '), LONGEST_WAIT_S * 1000);
  const report = (await within(timeoutMs, { any })) ?? (await within(0, { any: true }));
  const { ok = true, tasks = [], waiting = [...new Set(task_ids)], warnings = [] } = report ?? {};
  const timed_out = any ? tasks.length === 0 : waiting.length > 0;
  return { ok: ok && !timed_out, timed_out, tasks: tasks.map(briefTask), waiting, warnings };
}
