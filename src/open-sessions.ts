import { type Sessions, sessionsOf } from './app/session/sessions.js';
import { openContext } from './open-context.js';
import type { OpenOptions } from './watcher.js';

export type { Sessions };

/** For the hooks. It is apart from `openWatcher`, so that neither loads what only the other needs. */
export async function openSessions(options: OpenOptions, untilMs: number): Promise<Sessions> {
  const context = await openContext(options, untilMs);
  await context.outbox.tryToDeliver({ untilMs });
  return sessionsOf(context);
}
