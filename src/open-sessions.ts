import type { WorkerCall } from './app/session/interactive.js';
import { type Caller, endSession, forget, isFirstCaller } from './app/session/memory.js';
import type { QuietCall } from './app/session/quiet.js';
import { trackSubagent } from './app/session/subagents.js';
import { type Audience, tell, wake } from './app/session/tell.js';
import { reportAsWorker } from './app/session/worker-session.js';
import type { SubagentEvent } from './domain/attempts/subagents.js';
import { openContext } from './open-context.js';
import { setInTurn } from './system/session/call-files.js';
import { prepareWorkspace } from './system/workspace/prepare-workspace.js';
import type { Occasion } from './views/news.js';
import type { OpenOptions } from './watcher.js';

/** What the hooks need of a workspace. It is not part of the public library. */
export interface Sessions {
  isFirstCaller(session: string, event: string, caller: Caller): Promise<boolean>;
  /** If there is no news, it leaves a note from which the same `call` can be answered. */
  tell(
    audience: Audience,
    occasion: Exclude<Occasion, 'wake'>,
    call: Pick<QuietCall, 'identity' | 'startedMs'>,
  ): Promise<string>;
  wake(audience: Audience, turnWaitMs: number): Promise<string>;
  endTurn(session: string): void;
  /** The news of its tasks is then any session's. */
  end(session: string): Promise<void>;
  /** False if the session is no task's worker. */
  reportAsWorker(call: WorkerCall): Promise<boolean>;
  /** The session's next prompt gets the whole briefing. */
  forget(session: string): void;
  track(session: string, events: readonly SubagentEvent[]): Promise<void>;
  /** The paths whose change may be news. */
  pathsToWatch(): Promise<string[]>;
}

const MAX_EXPECTED_PATHS = 200;

/** The hooks' counterpart of `openWatcher`. They are apart, so that neither loads what only the other needs. */
export async function openSessions(options: OpenOptions, untilMs: number): Promise<Sessions> {
  const context = await openContext(options, untilMs);
  await context.outbox.tryToDeliver({ untilMs });
  const { workspace } = context;
  return {
    isFirstCaller: (session, event, caller) => isFirstCaller(workspace, session, event, caller),
    tell: (audience, occasion, call) => tell(context, audience, occasion, call),
    wake: (audience, turnWaitMs) => wake(context, audience, turnWaitMs),
    endTurn: (session) => setInTurn(workspace.root, session, false),
    end: (session) => endSession(workspace, session),
    reportAsWorker: (call) => reportAsWorker(context, call),
    forget: (session) => forget(workspace, session),
    async track(session, events) {
      if (!workspace.config.hooks.subagents) return;
      for (const event of events) await trackSubagent(context, session, event);
    },
    async pathsToWatch() {
      const open = await context.view((state) => [...state.openTasks()]);
      const expected = open.flatMap(({ assignment }) => assignment.expect);
      // The client can only watch a folder that exists when the session starts.
      prepareWorkspace(workspace);
      // The ledger, for a marker that was there before its task, and for what only `watch` can see.
      return [
        workspace.eventsDir,
        context.store.shared ? workspace.newsPath : workspace.ledgerPath,
        ...expected.slice(0, MAX_EXPECTED_PATHS).map((path) => context.paths.absolute(path)),
      ];
    },
  };
}
