import { endingOf } from '../../domain/admission/endings.js';
import { type AttemptResult, advance } from '../../domain/ledger/advance.js';
import type { EventOf } from '../../domain/ledger/events.js';
import type { OpenState } from '../../domain/ledger/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { assertWorkspaceExists } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';
import type { LedgerListener } from './replica.js';

interface AttemptListener {
  /** Once for each attempt, and again if its close is amended. */
  onAttempt(attempt: AttemptResult): void;
  onVerdict?(task: Task, verdict: EventOf<'verdict'>): void;
  onRestart(): void;
}

/** Tells the listener of every event, from the first. */
export async function readWhole(
  context: Context,
  listener: LedgerListener,
): Promise<{ state: OpenState; warnings: string[] }> {
  assertWorkspaceExists(context.workspace);
  const ledger = context.newLedger({ listener, fromStart: true });
  const state = await ledger.read().finally(() => ledger.close());
  return { state, warnings: warningsOf(context, ledger) };
}

/** Goes through the attempts that are over, and then through the open ones as their files stand. Returns the warnings. */
export async function eachAttempt(context: Context, listener: AttemptListener): Promise<string[]> {
  const { state, warnings } = await readWhole(context, {
    onEvent(event, state) {
      if (!('task_id' in event) || event.type === 'observe') return;
      const { task, ended } = advance(state, event);
      if (ended) listener.onAttempt(ended);
      if (event.type === 'verdict') listener.onVerdict?.(task, event);
    },
    onRestart: () => listener.onRestart(),
  });
  for (const open of state.openTasks()) {
    const task = { ...open, seen: context.env.classify(open).seen };
    if (!task.unstarted) listener.onAttempt({ task, status: 'open', ending: endingOf(task) });
  }
  return warnings;
}
