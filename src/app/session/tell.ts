import { setTimeout as sleep } from 'node:timers/promises';
import { debug } from '../../system/debug.js';
import { isInTurn, setInTurn } from '../../system/session/call-files.js';
import { prepareWorkspace } from '../../system/workspace/prepare-workspace.js';
import { tasksIn } from '../../views/agenda.js';
import { holdState } from '../../views/holds.js';
import {
  countsAsTold,
  type Memory,
  NO_MEMORY,
  newsFor,
  type Occasion,
  remember,
  wakeUpText,
} from '../../views/news.js';
import { overdueState } from '../../views/overdue.js';
import type { StatusReport } from '../../views/status-report.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { briefingStyle, maskedBriefing } from '../tasks/briefing.js';
import { status } from '../tasks/status.js';
import { ledgerWarnings } from '../warnings.js';
import { hasEnded, recall, withMemory } from './memory.js';
import { concerns } from './owners.js';
import { livingProcesses, noteQuiet, type QuietCall } from './quiet.js';

export interface Audience {
  readonly session: string;
  /** How the agent starts this tool. */
  readonly program: string;
}

/** A worker's last files come in quick succession, and one wake-up should cover them. */
const SETTLE_MS = 250;
const TURN_POLL_MS = 200;
const MAX_EXPECTED_PATHS = 200;

/** The news that a session has not been told, which then counts as told. Empty if there is none. */
export async function tell(
  context: Context,
  audience: Audience,
  occasion: Exclude<Occasion, 'wake'>,
  call: Pick<QuietCall, 'identity' | 'startedMs'>,
): Promise<string> {
  const { session } = audience;
  const living = occasion === 'start' ? [] : await context.view(livingProcesses);
  const report = await status(context);
  const isOurs = concerns(context, await context.ledger.read(), session);
  const { result: text, saved } = await withMemory(context.workspace, session, (known) => {
    // A session that we have no memory of gets the whole briefing.
    const whole = occasion === 'start' || (occasion === 'prompt' && !known);
    const [text, memory] = whole
      ? compose(context, audience, report, 'start')
      : compose(context, audience, report, occasion, known, isOurs);
    return [text, { ...memory, hasEnded: undefined }];
  });
  const inTurn = occasion === 'prompt' || (occasion === 'stop' && text !== '');
  setInTurn(context.workspace.root, session, inTurn);
  if (saved && text === '' && occasion !== 'start')
    await context
      .view((state) => noteQuiet(context, state, { ...call, session, inTurn, report, living }))
      .catch((error) => debug('noting that there was no news', error));
  // With no way to remember it, the same news would hold every stop. The next prompt repeats it instead.
  return saved || occasion !== 'stop' ? text : '';
}

function compose(
  context: Context,
  { session, program }: Audience,
  report: StatusReport,
  occasion: Occasion,
  memory: Memory = NO_MEMORY,
  isOurs: (task: TaskStatus) => boolean = () => true,
): [string, Memory] {
  const tasks = tasksIn(report);
  const news = newsFor(session, occasion, memory, tasks).filter(isOurs);
  const damage =
    occasion === 'stop' ? memory.damage : ledgerWarnings(context, context.ledger.damage(), program);
  const freshDamage = damage.filter((warning) => !memory.damage.includes(warning));
  // A hold asks for nothing to be done, so it is no reason to hold a stop. It goes with the failure that made it.
  const mayTellHolds = occasion !== 'stop' || news.length > 0;
  const holds = mayTellHolds
    ? [...report.holds.map(holdState), ...report.overdue.map(overdueState)]
    : memory.holds;
  const freshHolds = report.holds.filter((hold) => mayTellHolds && !memory.holds.includes(holdState(hold)));
  const overdue = report.overdue.filter((each) => mayTellHolds && !memory.holds.includes(overdueState(each)));
  const isAnothers = ({ owner }: TaskStatus): boolean =>
    owner !== null && owner !== session && !hasEnded(context.workspace, owner);
  const style = { ...briefingStyle(context, { program }), onlyNews: occasion !== 'start', isAnothers };
  const { text, task_ids } = maskedBriefing(
    context,
    { ...report, tasks: news, unmerged: [], merge_unknown: [], holds: freshHolds, overdue },
    freshDamage,
    style,
  );
  const told = remember(memory.told, countsAsTold(news, task_ids), tasks);
  return [text.trimEnd(), { ...memory, told, damage, holds }];
}

/**
 * The words that wake a session, or none. A turn that is under way gets `turnWaitMs` to end first: its stop
 * tells the same news, and a wake-up cannot be taken back. In a longer turn the client slips it in.
 */
export async function wake(
  context: Context,
  { session, program }: Audience,
  turnWaitMs: number,
): Promise<string> {
  const { workspace } = context;
  await sleep(SETTLE_MS);
  const { tasks } = await status(context);
  const isOurs = concerns(context, await context.ledger.read(), session);
  const { result: news } = await withMemory(workspace, session, (memory = NO_MEMORY) => {
    const fresh = newsFor(session, 'wake', memory, tasks).filter(isOurs);
    return [fresh, { ...memory, woken: remember(memory.woken, fresh, tasks) }];
  });
  if (news.length === 0) return '';

  const endMs = performance.now() + turnWaitMs;
  while (isInTurn(workspace.root, session) && performance.now() < endMs) await sleep(TURN_POLL_MS);

  const claimed = new Set(news.map(({ task_id }) => task_id));
  const stillOpen = (await status(context)).tasks.filter(({ task_id }) => claimed.has(task_id));
  const untold = newsFor(session, 'stop', recall(workspace, session) ?? NO_MEMORY, stillOpen);
  return untold.length > 0 ? wakeUpText(untold, program) : '';
}

/** The paths whose change may be news, for a client that watches them and then calls `wake`. */
export async function pathsToWatch(context: Context): Promise<string[]> {
  const { workspace, store, paths } = context;
  const open = await context.view((state) => [...state.openTasks()]);
  const expected = open.flatMap(({ assignment }) => assignment.expect).slice(0, MAX_EXPECTED_PATHS);
  // The client can only watch a folder that exists when the session starts.
  prepareWorkspace(workspace);
  // The ledger, for a marker that was there before its task, and for what only `watch` can see.
  const ledger = store.shared ? workspace.newsPath : workspace.ledgerPath;
  return [workspace.eventsDir, ledger, ...expected.map((path) => paths.absolute(path))];
}
