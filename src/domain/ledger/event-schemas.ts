import * as z from 'zod/mini';
import { about, bulkParser } from '../input/schema-tools.js';
import * as value from './event-values.js';
import { commit, count, ordinal, path, taskId, text, time } from './event-values.js';
import {
  BASES,
  CLOSE_STATUSES,
  FAILURE_KINDS,
  FORMAT_VERSION,
  LEFT_REASONS,
  VERDICTS,
} from './vocabulary.js';

// One event type for each fact. A command that brings about several appends them together.

const envelope = {
  v: z.literal(FORMAT_VERSION),
  seq: about('The place in the ledger, from 1. It is the only order; `at` is not.', ordinal),
  at: about('When it happened, in UTC.', time),
  event_id: about('Stays the same when the event moves to another ledger.', z.string().check(z.minLength(1))),
};

const ofAttempt = { ...envelope, task_id: taskId, attempt: ordinal };

type Event<Type extends string, Shape extends z.core.$ZodShape> = z.ZodMiniObject<
  { type: z.ZodMiniLiteral<Type> } & Shape
>;

function ledgerEvent<Type extends string, Shape extends z.core.$ZodShape>(
  type: Type,
  meaning: string,
  fields: Shape,
): Event<Type, typeof envelope & Shape> {
  const shape = { type: z.literal(type), ...envelope, ...fields };
  return about(meaning, z.object(shape)) as Event<Type, typeof envelope & Shape>;
}

function taskEvent<Type extends string, Shape extends z.core.$ZodShape>(
  type: Type,
  meaning: string,
  fields: Shape,
): Event<Type, typeof ofAttempt & Shape> {
  return ledgerEvent(type, meaning, { ...ofAttempt, ...fields });
}

/** What the dispatcher may say of a task. A field that it leaves out keeps its value. */
export const orders = {
  agent: text,
  team: text,
  branch: text,
  base: about('What the branch is to be merged into. It makes this a branch task.', text),
  repo: about('The main checkout of its repository.', z.optional(path)),
  protect: about('Patterns of the paths that the work must leave alone.', z.optional(z.array(z.string()))),
  only: about('Patterns of the only paths that it may change.', z.optional(z.array(z.string()))),
  title: text,
  title_key: about('The series that the title stands for; empty if none.', text),
  series: text,
  parent: z.optional(taskId),
  expect: z.optional(z.array(path)),
  deadline_ms: about('Counted from `at`.', z.optional(count)),
  process: z.optional(value.recordedProcess),
  supervisor: about('The `run` that writes the markers for the worker.', z.optional(value.recordedProcess)),
  verify: about('That `run` stores a verdict before it leaves the done marker.', z.optional(z.boolean())),
  run_id: about("Names that run's record, which only its host has.", text),
  host: about('The machine that has its files and its process.', text),
  session: about('The agent session whose subagent this is.', text),
  owner: about('The agent session that dispatched it.', text),
  dir: z.optional(path),
  ran_in: about('Where `run` started the worker, if it was given no `dir`.', z.optional(path)),
  worktree: about('The git worktree in which it was recorded.', z.optional(path)),
  key: about('The idempotency key.', text),
  check: about("The dispatcher's check, a shell command.", text),
  check_host: about('The host that recorded it. An import drops this, and `log` leaves it out.', text),
  check_seal: about('In a database, the proof of which workspace recorded it. Dropped likewise.', text),
};

const leftovers = z.array(value.leftover);

const handOut = { ...orders, admission: z.optional(value.admission), leftovers: z.optional(leftovers) };

const attemptStart = {
  branch_tip: about('Where the branch stood, if it was looked at before the launch.', z.optional(commit)),
  base_tips: about(
    "Where the base stood, locally and on each remote. What it had then is not the task's work.",
    z.optional(z.array(commit)),
  ),
  leftovers: z.optional(leftovers),
  previous_outcome: about('Of the open attempt that this event ended.', z.optional(value.observation)),
  earlier_worker: z.optional(value.earlierWorker),
};

const handingOut = [
  taskEvent('dispatch', 'A task was recorded, and an attempt starts.', { ...handOut, ...attemptStart }),
  taskEvent('amend', 'The task was recorded again in the same attempt.', handOut),
  taskEvent('send_back', 'Rejected work goes to a worker to be mended, in the same attempt.', handOut),
  taskEvent('reopen', 'The next attempt starts, with the same fields.', {
    note: text,
    awaits_worker: about('No launch was named with it.', z.boolean()),
    ...attemptStart,
  }),
  taskEvent('retry', "The attempt's result is not taken, and its command runs again.", { note: text }),
  taskEvent('queue', 'The worker is held back until the breakers admit it.', {
    ...value.waiting.shape,
    turn: z.optional(value.turn),
  }),
  taskEvent('admit', 'The breakers have let a queued worker start.', {
    ...handOut,
    admission: value.admission,
  }),
  taskEvent('diagnose', "A to-do is opened, to find out why a series' source is empty.", {
    agent: text,
    title: z.string(),
    title_key: z.string(),
    diagnosis: z.object({ series: z.string(), last_task_id: taskId, source: z.optional(value.emptyScope) }),
  }),
] as const;

const working = [
  taskEvent('check_out', "The task's worktree was made, now that its wait is over.", {
    branch_tip: attemptStart.branch_tip,
    base_tips: attemptStart.base_tips,
    leftovers: z.optional(leftovers),
  }),
  taskEvent('setup', "The set-up of the task's worktree has started. Its time is not the worker's.", {
    command: about('It is never run from here.', z.string()),
    log: path,
    timeout_ms: count,
  }),
  taskEvent('prepared', "The set-up has ended, and the worker's clock starts.", {}),
  taskEvent('launch', '`run` has started the worker.', { process: value.recordedProcess, log: path }),
  taskEvent('session', 'The worker is an agent client, and has named its session.', {
    client: z.string(),
    id: z.string(),
  }),
  taskEvent('join', 'An interactive session works on the task, and its hooks report for it.', {
    worker_session: z.string(),
  }),
  taskEvent('prompt', 'That session has a new prompt, so its markers so far do not count.', { leftovers }),
  taskEvent('observe', "What the attempt's files and process showed. It outlasts the files.", {
    seen: value.observation,
    bulletin: z.optional(value.bulletin),
  }),
  taskEvent('commits', "What the task's branch held.", { work: value.work }),
  taskEvent('receipt', '`step` has run a command.', {
    command: about('As a shell would read it. It is never run again.', z.string()),
    exit_code: z.int(),
    ok_exit: about('The codes that were declared no failure beforehand.', z.optional(z.array(z.int()))),
    duration_ms: count,
    output_tail: text,
  }),
  taskEvent('ask', 'The worker has put a question. It stands until it is settled, or the worker replaced.', {
    text: z.string(),
    asker: about('The `ask` that waits for the answer.', z.optional(value.recordedProcess)),
    in_terminal: about(
      "It is a prompt of the worker's client, and is answered there.",
      z.optional(z.literal(true)),
    ),
    transcript: about("That client's transcript, which grows once it goes on.", z.optional(path)),
  }),
  taskEvent('answer', 'The question that stood was answered.', { text: z.string() }),
  taskEvent('withdraw', "The question that stood was settled in the worker's terminal.", {}),
  taskEvent('finish', 'An agent client under `run` has ended.', { worker: value.workerRun }),
  taskEvent('hit_limit', 'The worker met a usage limit, and `run` will wait for the reset.', {
    failure: value.failure,
  }),
  taskEvent('late_end', "An earlier attempt's worker has ended, and these files do not count.", {
    leftovers,
  }),
] as const;

const judging = [
  taskEvent('submit', 'The worker has ended, and its `run` has the work checked.', {
    waits: about('Other checks of the repository are ahead of it.', z.boolean()),
  }),
  taskEvent('verdict', "What the gate made of the attempt, and of its branch's last `commits`.", {
    verdict: z.enum(VERDICTS),
    basis: about('The strongest thing that it rests on, if that is known.', z.nullable(z.enum(BASES))),
    reasons: value.remarks,
    cautions: value.remarks,
    trial: z.optional(value.trial),
    artifacts: z.array(z.object({ path, sha256: text })),
    marker_at: about('When the newest of the judged markers was written.', z.optional(time)),
  }),
  taskEvent('approve', 'The owner has accepted work whose verdict is `needs_review`.', { tip: commit }),
  taskEvent('close', 'The attempt is closed, or its close is amended.', {
    status: z.enum(CLOSE_STATUSES),
    kind: z.optional(z.enum(FAILURE_KINDS)),
    cause: value.cause,
    note: text,
    verified: about("Whether the gate's verdict bore the status out.", z.optional(z.boolean())),
    override: about('Why the gate was not asked.', text),
    seen: z.optional(value.observation),
    source: z.optional(value.emptyScope),
    diagnosis: about("The diagnosis task of the series' empty-source hold.", z.optional(taskId)),
  }),
  taskEvent('settle', 'Git showed the accepted branch merged or deleted.', {}),
] as const;

const landing = [
  taskEvent('land', '`land` has moved the base to a checked commit that has the work.', {
    base: z.string(),
    commit: about("The task's merge, or its squash.", commit),
  }),
  taskEvent('leave', '`land` has left the accepted work out. That is no strike.', {
    base: z.string(),
    reason: z.enum(LEFT_REASONS),
    message: z.string(),
    files: about('Those that conflict.', z.optional(z.array(z.string()))),
    failing_tests: z.optional(z.array(z.string())),
    after: about('The tasks that were merged before it.', z.optional(z.array(taskId))),
    parent: about('The task that has to land first.', z.optional(taskId)),
  }),
  taskEvent('restack', "The task that it was stacked on has landed, so its base is now that one's.", {
    base: z.string(),
  }),
] as const;

const ofLedger = [
  ledgerEvent('reset', "The breakers forget an agent's or a series' failures and empty sources so far.", {
    agent: text,
    series: text,
    note: z.string(),
  }),
  ledgerEvent('repair', 'Damage earlier in the ledger is acknowledged, and no longer reported.', {
    cause: z.enum(['unfinished_write', 'doctor']),
    damage: z.array(z.object({ id: z.string(), line: ordinal })),
  }),
] as const;

export const eventSchema = z.discriminatedUnion('type', [
  ...handingOut,
  ...working,
  ...judging,
  ...landing,
  ...ofLedger,
]);

export const parseEvent = bulkParser(eventSchema);

type Schemas = (typeof eventSchema.def.options)[number];

export const EVENT_SCHEMAS = Object.fromEntries(
  eventSchema.def.options.map((schema) => [schema.shape.type.def.values[0], schema]),
) as { [Schema in Schemas as z.infer<Schema>['type']]: Schema };
