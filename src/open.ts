import { openContext } from './open-context.js';
import type { OpenOptions, Watcher } from './watcher.js';

/** Finds the workspace and reads its config. Nothing is created until the first write. */
export async function openWatcher(options: OpenOptions = {}): Promise<Watcher> {
  const context = await openContext(options);
  // What was kept comes first. `record` sees to that itself, within its own time limit.
  const use = <Module>(module: Promise<Module>): Promise<Module> =>
    context.outbox.tryToDeliver().then(() => module);

  // Each loads when it is first called, so that a command pays for no other.
  return {
    workspace: context.workspace.root,
    record: async (request) => (await import('./app/tasks/record.js')).record(context, request),
    close: async (ids, options) => (await use(import('./app/tasks/close.js'))).close(context, ids, options),
    step: async (request) => (await use(import('./app/run/step.js'))).step(context, request),
    verify: async (id, options) => (await use(import('./app/gate/verify.js'))).verify(context, id, options),
    adjudicate: async (ids, options) =>
      (await use(import('./app/gate/adjudicate.js'))).adjudicate(context, ids, options),
    reopen: async (id, options) => (await use(import('./app/tasks/reopen.js'))).reopen(context, id, options),
    status: async (options) => (await use(import('./app/tasks/status.js'))).status(context, options),
    briefing: async (options) => (await use(import('./app/tasks/briefing.js'))).briefing(context, options),
    wait: async (ids, options) => (await use(import('./app/tasks/wait.js'))).wait(context, ids, options),
    async *log(options) {
      yield* (await use(import('./app/ledger/log.js'))).log(context, options);
    },
    admit: async (request) => (await use(import('./app/admission/admit.js'))).admit(context, request),
    breakers: async () => (await use(import('./app/admission/breakers.js'))).breakers(context),
    resetBreakers: async (request) =>
      (await use(import('./app/admission/breakers.js'))).resetBreakers(context, request),
    replay: async (options) => (await use(import('./app/admission/replay.js'))).replay(context, options),
    stats: async (options) => (await use(import('./app/admission/stats.js'))).stats(context, options),
    doctor: async (options) => (await use(import('./app/ledger/doctor.js'))).doctor(context, options),
    run: async (request) => (await use(import('./app/run/run.js'))).run(context, request),
    import: async (source) => (await use(import('./app/ledger/import.js'))).importLedger(context, source),
    async *watch(options) {
      yield* (await use(import('./app/watch/watch.js'))).watch(context, options);
    },
    dispose: async () => context.dispose(),
  };
}
