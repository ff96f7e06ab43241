import * as z from 'zod/mini';
import { allHolds } from '../../domain/admission/admit.js';
import type { Hold } from '../../domain/admission/answer.js';
import type { Budget } from '../../domain/admission/caps.js';
import { budgetsOf } from '../../domain/admission/caps.js';
import { decideReset } from '../../domain/admission/decide-reset.js';
import { AttemptsOnDisk } from '../../domain/admission/open-attempts.js';
import { SubjectStates, statesOnDisk } from '../../domain/admission/subject-states.js';
import type { Classification } from '../../domain/detection/classify.js';
import { assert } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import { horizonOf } from '../../domain/state/hold-horizon.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { gitFields } from '../branch/git-fields.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';

export interface BreakersReport {
  /** Agents first, and those that end soonest first. */
  holds: Hold[];
  /** Each `max_cost_usd` that is set, whether or not it is reached. */
  budgets: Budget[];
  warnings: string[];
}

export interface ResetRequest {
  /** Exactly one of `agent` and `series`. */
  agent?: string;
  /** A series' key, or a title of it. */
  series?: string;
  /** What was mended. */
  note: string;
  at?: string | Date;
}

export interface ResetReport extends BreakersReport {
  events: LedgerEvent[];
}

const requestSchema = z
  .strictObject(
    { agent: field.name, series: field.name, note: field.note, at: field.moment },
    field.expecting('an object with a note'),
  )
  .check(
    z.refine(({ agent, series }) => !agent !== !series, 'give either --agent or --series'),
    z.refine(({ note }) => note !== undefined, 'note: missing; say what was mended'),
  );

export async function breakers(context: Context): Promise<BreakersReport> {
  const { env } = context;
  const found = await context.view((state) => ({
    holds: holdsNow(context, state),
    budgets: budgetsOf(undefined, statesOnDisk(state, env, Date.now()), env),
  }));
  return { ...found, warnings: warningsOf(context) };
}

export async function resetBreakers(context: Context, request: ResetRequest): Promise<ResetReport> {
  const { note, at = context.env.now(), ...subject } = field.validate(requestSchema, request);
  assert(note !== undefined, 'the schema asks for a note');
  const { repo } = gitFields(context, {}, context.options.cwd);
  const { events } = await context.ledger.update((state) =>
    decideReset(state, { ...subject, note, at, repo }, context.env),
  );
  return { events, ...(await breakers(context)) };
}

/** The agents and series that the breakers hold now. `classified` saves a second look at tasks' files. */
export function holdsNow(
  context: Context,
  state: LedgerState,
  classified: ReadonlyMap<Task, Classification> = new Map(),
): Hold[] {
  const nowMs = Date.now();
  const horizon = horizonOf(context.env.policy, nowMs);
  const seen = new Map([...classified].map(([task, { seen }]) => [task, seen]));
  const open = new AttemptsOnDisk(state.openTasks(), context.env, nowMs, seen);
  return allHolds(state.mayBeHeld(horizon), new SubjectStates(state, open, nowMs), context.env);
}
