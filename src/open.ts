import { existsSync } from 'node:fs';
import type { RefusedRequest } from './app/admission/refusals.js';
import { withLossNamed } from './app/ledger/losses.js';
import { hasCode } from './domain/errors.js';
import { openContext } from './open-context.js';
import type * as api from './public-types.js';
import type { OpenOptions, Watcher } from './watcher.js';

/** Finds the workspace and reads its config. Nothing is created until the first write. */
export async function openWatcher(options: OpenOptions = {}): Promise<Watcher> {
  const context = await openContext(options);
  // The outbox is delivered before each call. `record` does that itself, within its own time limit.
  const load = async <Module>(module: Promise<Module>): Promise<Module> => {
    await context.outbox.tryToDeliver();
    // A `land` was killed as it moved its base, or is moving it now.
    if (existsSync(context.workspace.landingsDir))
      await (await import('./app/land/notes.js')).tryToRecordLandings(context);
    return module;
  };
  const use = <Module, Result>(
    module: Promise<Module>,
    call: (module: Module) => Promise<Result>,
  ): Promise<Result> =>
    load(module)
      .then(call)
      .catch((error: unknown) =>
        Promise.reject(withLossNamed(error, context.workspace, context.options.program)),
      );
  // Here, where the caller is given it, so that a dispatch which waits and is then admitted has no refusal.
  const notingRefusal = <Result>(request: RefusedRequest, dispatch: Promise<Result>): Promise<Result> =>
    dispatch.catch(async (error: unknown) => {
      if (hasCode(error, 'not_admitted') && error.admission)
        await (await import('./app/admission/refusals.js')).noteRefusal(context, request, error.admission);
      throw error;
    });

  function run(request: api.RunRequest): Promise<api.RunReport>;
  function run(request: api.ListRequest): Promise<api.BatchReport>;
  function run(request: api.RunRequest | api.ListRequest): Promise<api.RunReport | api.BatchReport> {
    const isList = (given: object): given is api.ListRequest => Object(given).from !== undefined;
    if (isList(request)) return use(import('./app/run/run-list.js'), (m) => m.runList(context, request));
    return use(import('./app/run/run.js'), (m) => notingRefusal(request, m.run(context, request)));
  }

  // Each method's module loads at its first call, so that a command pays for no other.
  return {
    workspace: context.workspace.root,
    record: async (request) =>
      notingRefusal(request, (await import('./app/tasks/record.js')).record(context, request)),
    close: (ids, options) => use(import('./app/gate/close.js'), (m) => m.close(context, ids, options)),
    reopen: (id, options) => use(import('./app/tasks/reopen.js'), (m) => m.reopen(context, id, options)),
    status: (options) => use(import('./app/tasks/status.js'), (m) => m.status(context, options)),
    briefing: (options) => use(import('./app/tasks/briefing.js'), (m) => m.briefing(context, options)),
    wait: (ids, options) => use(import('./app/watch/wait.js'), (m) => m.wait(context, ids, options)),
    run,
    resume: (options) => use(import('./app/run/resume.js'), (m) => m.resume(context, options)),
    retry: (id, options) =>
      use(import('./app/run/retry.js'), (m) =>
        notingRefusal({ task_id: id, agent: options?.agent }, m.retry(context, id, options)),
      ),
    cancel: (ids, options) => use(import('./app/run/cancel.js'), (m) => m.cancel(context, ids, options)),
    step: (request) => use(import('./app/run/step.js'), (m) => m.step(context, request)),
    ask: (question, options) =>
      use(import('./app/questions/ask.js'), (m) => m.ask(context, question, options)),
    answer: (id, text, options) =>
      use(import('./app/questions/answer.js'), (m) => m.answer(context, id, text, options)),
    verify: (id, options) => use(import('./app/gate/verify.js'), (m) => m.verify(context, id, options)),
    adjudicate: (ids, options) =>
      use(import('./app/gate/adjudicate.js'), (m) => m.adjudicate(context, ids, options)),
    diff: (id, options) => use(import('./app/branch/diff.js'), (m) => m.diff(context, id, options)),
    land: (ids, options) => use(import('./app/land/land.js'), (m) => m.land(context, ids, options)),
    init: (options) => use(import('./app/folder/init.js'), (m) => m.init(context, options)),
    clean: (options) => use(import('./app/clean/clean.js'), (m) => m.clean(context, options)),
    admit: (request) => use(import('./app/admission/admit.js'), (m) => m.admit(context, request)),
    breakers: () => use(import('./app/admission/breakers.js'), (m) => m.breakers(context)),
    resetBreakers: (request) =>
      use(import('./app/admission/breakers.js'), (m) => m.resetBreakers(context, request)),
    replay: (options) => use(import('./app/admission/replay.js'), (m) => m.replay(context, options)),
    stats: (options) => use(import('./app/admission/stats.js'), (m) => m.stats(context, options)),
    doctor: (options) => use(import('./app/doctor.js'), (m) => m.doctor(context, options)),
    import: (source) => use(import('./app/ledger/import.js'), (m) => m.importLedger(context, source)),
    completion: async (shell) => (await import('./views/completion-scripts.js')).completion(shell),
    async *log(options) {
      yield* (await load(import('./app/ledger/log.js'))).log(context, options);
    },
    async *tail(id, options) {
      yield* (await load(import('./app/watch/tail.js'))).tail(context, id, options);
    },
    async *watch(options) {
      yield* (await load(import('./app/watch/watch.js'))).watch(context, options);
    },
    dispose: async () => context.dispose(),
  };
}
