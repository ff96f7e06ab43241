import { advance, currentResult } from '../../domain/state/advance.js';
import type { AttemptResult, OpenState } from '../../domain/state/state.js';
import { seenAs } from '../../domain/tasks/evolve.js';
import { assertWorkspaceExists } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';
import type { LedgerListener } from './replica.js';

interface AttemptListener {
  /** Once for each attempt, and again if its close is amended. */
  onAttempt(attempt: AttemptResult): void;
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
      const ended = 'task_id' in event && advance(state, event).ended;
      if (ended) listener.onAttempt(ended);
    },
    onRestart: () => listener.onRestart(),
  });
  for (const open of state.openTasks()) {
    const result = currentResult(seenAs(open, context.env.classify(open).seen));
    if (result) listener.onAttempt(result);
  }
  return warnings;
}
