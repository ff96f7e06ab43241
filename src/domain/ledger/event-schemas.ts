import * as z from 'zod/mini';
import { isTaskId, TASK_ID_RULE } from '../input/names.js';
import { about, bulkParser } from '../input/schema-tools.js';
import {
  CLOSE_STATUSES,
  DETECTED_STATUSES,
  FAILURE_KINDS,
  FORMAT_VERSION,
  OUTCOMES,
  SIGNALS,
  VERDICTS,
} from './vocabulary.js';

// Never add a value to an enum here: the first release takes such a line for damage, and writes over it.
// A new vocabulary is an optional field of open strings.

const text = z.optional(z.string());
const ordinal = z.int().check(z.positive());
const time = z.iso.datetime({ precision: 3 });
const taskId = about(`A task id: ${TASK_ID_RULE}.`, z.string().check(z.refine(isTaskId)));
const path = about(
  'Relative to the workspace if inside it, else absolute.',
  z.string().check(z.minLength(1)),
);

const commit = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const count = z.int().check(z.nonnegative());

export const work = about(
  "What the task's branch held of its own. By it a merge is known after the branch is gone.",
  z.object({
    base: z.string(),
    fork: about('The commit that the changes are counted from.', commit),
    tip: commit,
    commits: count,
    files: count,
    insertions: count,
    deletions: count,
    committed_at: z.optional(time),
    merged: z.boolean(),
  }),
);

const ofBranch = {
  work: z.optional(work),
  branch_settled: about('Git showed the accepted branch merged or deleted.', z.optional(z.literal(true))),
};

const remarks = z.array(z.object({ code: z.string(), message: z.string() }));

const cause = about('Why the attempt ended badly, such as `usage_limit`. Later releases add values.', text);

export const observation = about(
  "What an attempt's files and process showed at one moment.",
  z.object({
    status_detected: z.enum(DETECTED_STATUSES),
    crash: z.boolean(),
    deliverable_ok: z.boolean(),
    only_commits: about('Its commits are all that was delivered.', z.optional(z.literal(true))),
    stalled: z.boolean(),
    question: about('What the worker waits to be told.', text),
    signals: about('The kinds of file that counted.', z.array(z.enum(SIGNALS))),
    marker_at: about('When the newest of those files was written.', z.optional(time)),
    failure: about(
      'What the failure envelope said. A crash marker gives only `cause` and `retry_at`.',
      z.optional(
        z.object({
          kind: text,
          kind_from_cause: about("The kind is not the worker's own word.", z.optional(z.literal(true))),
          reason: text,
          exit_code: z.optional(z.int()),
          cause,
          retry_at: about('When the provider said to come back.', z.optional(time)),
        }),
      ),
    ),
  }),
);

export const leftover = about(
  'A file from before the attempt. It does not count while it keeps this time and size. With no size, it could not be checked, and does not count up to this time.',
  z.object({
    path,
    mtime_ms: z.number(),
    size: z.optional(z.number()),
    born_ms: about('When it was created. A copy of it was created later.', z.optional(z.number())),
    sha256: about('Of its content, by which a copy of it is known.', text),
    of_attempt: about(
      'The earlier attempt whose worker may have written it during this one.',
      z.optional(ordinal),
    ),
  }),
);

export const recordedProcess = z.object({
  pid: ordinal,
  ended: about('It was already gone when it was recorded.', z.optional(z.literal(true))),
  boot_id: text,
  namespace: about('The PID namespace in which `pid` has its meaning.', text),
  start_ticks: about('Tells the process from a later one with the same id.', text),
});

export const earlierWorker = about(
  'The worker of an earlier attempt, which was still alive.',
  z.object({ attempt: ordinal, process: recordedProcess, supervisor: z.optional(recordedProcess) }),
);

export const emptyScope = about(
  'Where the gate found no new data.',
  z.object({ scope: z.array(path), pattern: text, newest_item_at: z.optional(time) }),
);

export const attemptFact = about(
  "What an open attempt's files meant to the breakers. One that is simply running is not listed.",
  z.object({
    task_id: taskId,
    outcome: z.optional(z.enum(OUTCOMES)),
    at: about('The date of that outcome.', z.optional(time)),
    cause: about('The cause that it counted by, if no kind was given.', text),
    retry_at: about("When the agent's usage limit resets.", z.optional(time)),
    running: z.optional(z.literal(true)),
  }),
);

const admission = about(
  'The breakers were asked. These are their answer and the facts about files that they used.',
  z.object({
    probe: z.boolean(),
    open: z.array(attemptFact),
    at_work: about(
      "The agent's other running tasks, if it has a `max_running`.",
      z.optional(z.array(taskId)),
    ),
    arrival_at: about('When the file came that released an empty-source hold.', z.optional(time)),
    override: about('Why it was let in although a breaker refused it.', text),
  }),
);

export const waiting = about(
  '`--when-admitted` holds the worker back. A later dispatch without this starts it.',
  z.object({
    reason: about("A hold's cause or rule, or `probe`.", z.string()),
    until: about('When that is to end, if it is known.', z.optional(time)),
    not_before: about(
      'The reset of its own usage limit, which it awaits whatever the breakers say.',
      z.optional(time),
    ),
  }),
);

const envelope = {
  v: z.literal(FORMAT_VERSION),
  seq: about('The place in the ledger, from 1. It is the only order; `at` is not.', ordinal),
  at: about('When it happened, in UTC.', time),
  event_id: about('Stays the same when the event moves to another ledger.', z.string().check(z.minLength(1))),
};

const ofAttempt = { ...envelope, task_id: taskId, attempt: ordinal };

const attemptStart = {
  branch_tip: about('Where the branch stood, if it was looked at before the launch.', z.optional(commit)),
  base_tips: about(
    "Where the base stood, locally and on each remote. What it had then is not the task's work.",
    z.optional(z.array(commit)),
  ),
  leftovers: z.optional(z.array(leftover)),
  previous_outcome: about('Of the open attempt that this event ended.', z.optional(observation)),
  earlier_worker: z.optional(earlierWorker),
};

const dispatch = about(
  'Starts an attempt, or updates the fields it gives if `attempt` is the current one.',
  z.object({
    type: z.literal('dispatch'),
    ...ofAttempt,
    agent: text,
    team: text,
    branch: text,
    base: about('What the branch is to be merged into. It makes this a branch task.', text),
    repo: about('The main checkout of its repository.', z.optional(path)),
    protect: about('Patterns of the paths that the work must leave alone.', z.optional(z.array(z.string()))),
    only: about('Patterns of the only paths that it may change.', z.optional(z.array(z.string()))),
    title: text,
    title_key: about(
      "The series that the title stands for; empty if none. Without it, the first release's rule gives it.",
      text,
    ),
    series: text,
    parent: z.optional(taskId),
    expect: z.optional(z.array(path)),
    deadline_ms: about('Counted from `at`.', z.optional(z.int().check(z.nonnegative()))),
    process: z.optional(recordedProcess),
    supervisor: about('The `run` that writes the markers for the worker.', z.optional(recordedProcess)),
    verify: about('That `run` stores a verdict before it leaves the done marker.', z.optional(z.boolean())),
    run_id: about("Names that run's record, which only its host has.", text),
    host: about('The machine that has its files and its process.', text),
    session: about('The agent session whose subagent this is.', text),
    owner: about('The agent session that dispatched it.', text),
    worker_session: about('The interactive session that works on it, whose hooks report for it.', text),
    dir: z.optional(path),
    ran_in: about('Where `run` started the worker, if it was given no `dir`.', z.optional(path)),
    worktree: about('The git worktree in which it was recorded.', z.optional(path)),
    key: about('The idempotency key.', text),
    check: about("The dispatcher's check, a shell command.", text),
    check_host: about('The host that recorded it. An import drops this, and `log` leaves it out.', text),
    check_seal: about('In a database, the proof of which workspace recorded it. Dropped likewise.', text),
    sent_back: about(
      'A rejected report goes back to be mended, in the same attempt.',
      z.optional(z.literal(true)),
    ),
    admission: z.optional(admission),
    waiting: z.optional(waiting),
    retry: about('`retry` made it, so the last result was not taken.', z.optional(z.object({ note: text }))),
    diagnosis: about(
      "Nobody has started this task. It is to find out why that series' source is empty.",
      z.optional(z.object({ series: z.string(), last_task_id: taskId, source: z.optional(emptyScope) })),
    ),
    ...attemptStart,
  }),
);

const reopen = about(
  'Starts the next attempt with the same fields.',
  z.object({
    type: z.literal('reopen'),
    ...ofAttempt,
    note: text,
    awaits_worker: about('No launch was named with it.', z.optional(z.literal(true))),
    ...attemptStart,
  }),
);

const launch = about(
  '`run` has started the worker of the attempt.',
  z.object({ type: z.literal('launch'), ...ofAttempt, process: recordedProcess, log: path }),
);

export const bulletin = about(
  'What other hosts need besides the observation, since they cannot look at the files.',
  z.object({
    read_path: z.optional(path),
    pr_url: text,
    heartbeat_at: about('Renewed only as often as it takes to put off a stall.', z.optional(time)),
    warnings: z.optional(z.array(z.string())),
  }),
);

const amount = z.optional(z.number().check(z.nonnegative()));

export const usage = z.object({
  cost_usd: amount,
  input_tokens: about('Cached ones included.', amount),
  output_tokens: amount,
  model: text,
});

export const workerRun = about(
  "What an agent client's output showed of one run under `run`.",
  z.object({
    client: z.string(),
    session: about("The client's own id for it.", text),
    usage: z.optional(usage),
    summary: about('One line of its answer.', text),
    files: about('Those that its tools wrote, as it named them.', z.array(z.string())),
    commands: about('How many shell commands it ran.', count),
    denials: about('The tools that it was refused.', z.array(z.string())),
    verification: about(
      'Its last test run, or with none its last build or lint.',
      z.optional(
        z.object({
          command: z.string(),
          kind: about('`test` or `build`.', z.string()),
          result: about('`green`, `red` or `unknown`.', z.string()),
          detail: text,
        }),
      ),
    ),
  }),
);

const asked = about(
  'A question that the worker has put. It stands until an `answer`, or until the task has a new worker.',
  z.object({
    text: z.string(),
    asker: about('The `ask` that waits for the answer.', z.optional(recordedProcess)),
    in_terminal: about(
      "It is a prompt of the worker's client, and is answered there.",
      z.optional(z.literal(true)),
    ),
    transcript: about("That client's transcript, which grows once it goes on.", z.optional(path)),
  }),
);

const observe = about(
  'What `watch` saw, or `run` when its worker ended. It outlasts the files.',
  z.object({
    type: z.literal('observe'),
    ...ofAttempt,
    seen: observation,
    bulletin: z.optional(bulletin),
    worker: z.optional(workerRun),
    asked: z.optional(asked),
    answer: about('To the question that stood. Empty if it was settled in another way.', text),
    waiting: z.optional(waiting),
    left_by_earlier_worker: about(
      'That worker has ended, and these files do not count.',
      z.optional(z.array(leftover)),
    ),
    ...ofBranch,
  }),
);

const receipt = about(
  '`step` has run a command for the attempt.',
  z.object({
    type: z.literal('receipt'),
    ...ofAttempt,
    command: about('As a shell would read it. It is never run again.', z.string()),
    exit_code: z.int(),
    ok_exit: about('The codes that were declared no failure beforehand.', z.optional(z.array(z.int()))),
    duration_ms: z.int().check(z.nonnegative()),
    output_tail: text,
  }),
);

const verdict = about(
  'What `adjudicate` made of the attempt.',
  z.object({
    type: z.literal('verdict'),
    ...ofAttempt,
    verdict: z.enum(VERDICTS),
    basis: about('The strongest thing that it rests on: `check`, `observed` or `claimed`.', text),
    reasons: remarks,
    cautions: z.optional(remarks),
    work: ofBranch.work,
    artifacts: z.array(z.object({ path, sha256: text })),
    marker_at: about('When the newest of the judged markers was written.', z.optional(time)),
  }),
);

const close = about(
  "Closes the attempt, or amends the attempt's earlier close.",
  z.object({
    type: z.literal('close'),
    ...ofAttempt,
    status: z.enum(CLOSE_STATUSES),
    kind: z.optional(z.enum(FAILURE_KINDS)),
    cause,
    note: text,
    verified: about("Whether the gate's verdict bore the status out.", z.optional(z.boolean())),
    override: about('Why the gate was not asked.', text),
    seen: z.optional(observation),
    source: z.optional(emptyScope),
    diagnosis: about("The diagnosis task of the series' empty-source hold.", z.optional(taskId)),
    ...ofBranch,
  }),
);

const reset = about(
  "The breakers forget the agent's or the series' failures and empty sources so far.",
  z.object({ type: z.literal('reset'), ...envelope, agent: text, series: text, note: z.string() }),
);

const repair = about(
  'Acknowledges damage earlier in the ledger, which is then no longer reported.',
  z.object({
    type: z.literal('repair'),
    ...envelope,
    cause: z.enum(['unfinished_write', 'doctor']),
    damage: z.array(z.object({ id: z.string(), line: ordinal })),
  }),
);

export const EVENT_SCHEMAS = { dispatch, reopen, launch, observe, receipt, verdict, close, reset, repair };
export const eventSchema = z.discriminatedUnion('type', [
  dispatch,
  reopen,
  launch,
  observe,
  receipt,
  verdict,
  close,
  reset,
  repair,
]);

export const parseEvent = bulkParser(eventSchema);
