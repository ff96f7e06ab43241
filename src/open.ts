import { briefing } from './app/briefing.js';
import { close } from './app/close.js';
import { log } from './app/log.js';
import { record } from './app/record.js';
import { reopen } from './app/reopen.js';
import { status } from './app/status.js';
import { wait } from './app/wait.js';
import { openContext } from './open-context.js';
import type { OpenOptions, Watcher } from './watcher.js';

/** Finds the workspace and reads its config. Nothing is created until the first write. */
export async function openWatcher(options: OpenOptions = {}): Promise<Watcher> {
  const disposal = new AbortController();
  const context = openContext(options, disposal.signal);

  // Some load late: the calls that must be quick have no use for what they need.
  return {
    workspace: context.workspace.root,
    record: (request) => record(context, request),
    close: (ids, options) => close(context, ids, options),
    step: async (request) => (await import('./app/step.js')).step(context, request),
    verify: async (id, options) => (await import('./app/gate/verify.js')).verify(context, id, options),
    adjudicate: async (ids, options) =>
      (await import('./app/gate/adjudicate.js')).adjudicate(context, ids, options),
    reopen: (id, options) => reopen(context, id, options),
    status: (options) => status(context, options),
    briefing: (options) => briefing(context, options),
    wait: (ids, options) => wait(context, ids, options),
    log: (options) => log(context, options),
    doctor: async (options) => (await import('./app/doctor.js')).doctor(context, options),
    run: async (request) => (await import('./app/run/run.js')).run(context, request),
    import: async (source) => (await import('./app/import.js')).importLedger(context, source),
    async *watch(options) {
      yield* (await import('./app/watch/watch.js')).watch(context, options);
    },
    dispose: async () => disposal.abort(),
  };
}
