import { decideRecord } from '../../domain/attempts/decide-attempt.js';
import { decideDescribe, type SubagentEvent } from '../../domain/attempts/subagents.js';
import { decideClose } from '../../domain/gate/decide-close.js';
import { diagnose } from '../../domain/run/client-errors.js';
import { kindFrom } from '../../domain/tasks/causes.js';
import type { Task } from '../../domain/tasks/task.js';
import { localClock } from '../../system/clock.js';
import type { Context } from '../context.js';
import { signalsOf, writeMarker } from '../tasks/markers.js';

/** A client waits for its hooks, so they do not wait long for the ledger's lock. */
export const IN_A_HURRY = { lockTimeoutMs: 1000 };

/** Keeps the ledger and the markers in step with a client's own subagents. */
export async function trackSubagent(context: Context, session: string, event: SubagentEvent): Promise<void> {
  const { ledger } = context;
  const describe = (task_id: string, title: string | undefined, agent?: string): Promise<unknown> =>
    ledger.update(
      (state) =>
        decideDescribe(
          state,
          { task_id, agent, title: title && context.secrets.of().mask(title), session },
          context.env,
        ),
      IN_A_HURRY,
    );

  const state = await ledger.read();
  const named = 'id' in event ? state.openTask(event.id) : undefined;
  // Clients also report on work that was never a subagent, such as a compaction or a shell command.
  const task = named?.attempt.session !== undefined ? named : undefined;
  const ofSession = (): Task[] => [...state.openTasks()].filter((open) => open.attempt.session === session);
  const hasResult = (open: Task): boolean => signalsOf(context, open).has('result');

  switch (event.kind) {
    case 'started':
      await ledger.update(
        (now) => decideRecord(now, { task_id: event.id, agent: event.agent, session }, context.env),
        IN_A_HURRY,
      );
      break;
    case 'described':
      await describe(event.id, event.title, event.agent);
      break;
    case 'finished':
      if (task) writeMarker(context, task, 'result', { result_note: event.message });
      break;
    case 'failed':
      if (task) fail(context, task, event.reason, event.code);
      break;
    case 'unnamed_failed': {
      // Only those in the foreground have no title yet. Of several, the client's next event names the right one.
      const [only, another] = ofSession().filter((open) => !open.assignment.title && !hasResult(open));
      if (!only || another) break;
      await describe(only.id, event.title);
      fail(context, only, event.reason);
      break;
    }
    case 'settled':
      if (task) await settle(context, [task], event.status);
      break;
    case 'results_received':
      await settle(context, ofSession().filter(hasResult), 'done');
      break;
    case 'session_ended':
      for (const open of ofSession().filter((each) => signalsOf(context, each).size === 0)) {
        writeMarker(context, open, 'crash', {
          reason: 'its session ended before it had a result',
          cause: 'killed',
        });
      }
      break;
  }
}

/** A failure is reported more than once, and the first report has the most to say. */
export function fail(context: Context, task: Task, reason: string, code?: string): void {
  if (signalsOf(context, task).has('failure')) return;
  const { cause, retry_at } = diagnose({ text: reason, codes: [code] }, localClock(context.env.now()));
  writeMarker(context, task, 'failure', { reason, cause, retry_at, ...kindFrom(cause) });
}

/** Closes the tasks, except those that failed: they stay in the briefing, whatever the client goes on to say. */
async function settle(context: Context, tasks: readonly Task[], status: 'done' | 'cancelled'): Promise<void> {
  const ids = tasks.filter((task) => !signalsOf(context, task).has('failure')).map(({ id }) => id);
  const note = status === 'done' ? 'its result reached its parent' : 'it was stopped in its session';
  // Its parent is the judge of a subagent, unless the owner has made the gate the judge of all.
  const needsVerdict = tasks.some((task) => context.branches.settingsOf(task).gate.required);
  if (needsVerdict && status === 'done') return;
  await context.ledger.update(
    (state) => decideClose(state, { task_ids: ids, status, note }, context.env),
    IN_A_HURRY,
  );
}
