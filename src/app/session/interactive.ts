import { decideAsk, decideWithdraw } from '../../domain/attempts/decide-question.js';
import {
  decideJoin,
  decideNewTurn,
  decideTake,
  isVacant,
  type TurnEvent,
} from '../../domain/attempts/interactive.js';
import type { Draft } from '../../domain/ledger/events.js';
import { hasResult } from '../../domain/ledger/vocabulary.js';
import { resultOfMessage } from '../../domain/run/closing-question.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { realPathOf } from '../../system/gate/roots.js';
import { Git } from '../../system/git/git.js';
import { worktreesMadeIn } from '../../system/git/worktrees.js';
import { isInTurn, setInTurn } from '../../system/session/call-files.js';
import { NO_MEMORY } from '../../views/news.js';
import type { Context } from '../context.js';
import { questionAtClose } from '../run/closing-question.js';
import { signalsOf, writeMarker } from '../tasks/markers.js';
import { hasEnded, withMemory } from './memory.js';
import { fail, IN_A_HURRY } from './subagents.js';

export interface WorkerCall {
  readonly session: string;
  readonly event: TurnEvent | undefined;
  /** Where the session was started. */
  readonly folder: string;
  /** What `run --tty` started it for. */
  readonly given?: { readonly id: string; readonly attempt: number };
}

/** Keeps the task in step with what its session does. */
export async function report(
  context: Context,
  id: string,
  call: WorkerCall & { event: TurnEvent },
): Promise<void> {
  const { session, event } = call;
  const wasInTurn = isInTurn(context.workspace.root, session);
  const update = async (decide: (task: Task, state: LedgerState) => Draft[]): Promise<Task | undefined> => {
    const { state } = await context.ledger.update((now) => {
      const task = now.openTask(id);
      return task ? decide(task, now) : [];
    }, IN_A_HURRY);
    return state.openTask(id);
  };
  const task = await update((open, state) => claim(context, state, open, call));
  await withMemory(context.workspace, session, (known = NO_MEMORY) => [
    undefined,
    { ...known, worksOn: id, hasEnded: event.kind === 'ended' },
  ]);
  if (event.kind !== 'started')
    setInTurn(context.workspace.root, session, event.kind === 'prompted' || event.kind === 'asks');
  if (task?.worker.session !== session || event.kind === 'started') return;

  const { env } = context;
  if (event.kind === 'prompted') await update((open) => decideNewTurn(open, env));
  else if (event.kind === 'asks') {
    const asked = {
      text: context.secrets.of(task).mask(event.text),
      transcript: event.transcript,
      in_terminal: true,
    } as const;
    await update((open) => decideAsk(open, asked, env));
  } else {
    await leaveMarker(context, task, event, wasInTurn);
    await update((open) => decideWithdraw(open, env));
  }
}

/** Whether `--worktree` made this folder for the task, and a session that starts there is its worker. */
export function mayStartOn(context: Context, task: Task, worktree: string, call: WorkerCall): boolean {
  const { dir, owner } = task.assignment;
  const folder = realPathOf(worktree);
  if (dir === undefined || realPathOf(context.paths.absolute(dir)) !== folder || owner === call.session)
    return false;
  const isOurs = worktreesMadeIn(new Git(folder)).some(
    (made) => made.folder === folder && made.task_id === task.id,
  );
  return isOurs && claimOf(context, task, call) !== undefined;
}

/** How the session may become the task's worker. A client that the worker starts has its variables, and may not. */
function claimOf(context: Context, task: Task, { event, given }: WorkerCall): 'join' | 'take' | undefined {
  const isGone = (session: string): boolean => hasEnded(context.workspace, session);
  const last = task.worker.session;
  if (given)
    return given.attempt === task.attempt.number && (last === undefined || isGone(last)) ? 'join' : undefined;
  if (event?.kind === 'started' && event.isCleared && last !== undefined && isGone(last)) return 'join';
  return isVacant(task, context.env, isGone) ? 'take' : undefined;
}

function claim(
  context: Context,
  state: LedgerState,
  task: Task,
  call: WorkerCall & { event: TurnEvent },
): Draft[] {
  if (task.worker.session === call.session || call.event.kind === 'ended') return [];
  const how = claimOf(context, task, call);
  if (how === 'join') return decideJoin(task, call.session, context.env);
  return how ? decideTake(state, task, call, context.env) : [];
}

/** A file of the worker's own is never replaced. */
async function leaveMarker(
  context: Context,
  task: Task,
  event: TurnEvent,
  wasInTurn: boolean,
): Promise<void> {
  const signals = signalsOf(context, task);
  if (event.kind === 'failed') fail(context, task, event.reason, event.code);
  if (hasResult(signals.keys())) return;
  if (event.kind === 'answered') {
    const question = await questionAtClose(context, task, event.message);
    writeMarker(context, task, 'result', resultOfMessage(event.message, question));
  }
  // A `run` sees the end for itself.
  if (event.kind === 'ended' && wasInTurn && !task.worker.supervisor)
    writeMarker(context, task, 'crash', {
      reason: 'its session ended in the middle of a turn',
      cause: 'killed',
    });
}
