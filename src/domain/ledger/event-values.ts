import * as z from 'zod/mini';
import { isTaskId, TASK_ID_RULE } from '../input/names.js';
import { about } from '../input/schema-tools.js';
import { CHECK_PLACES, DETECTED_STATUSES, OUTCOMES, SIGNALS } from './vocabulary.js';

// The values that events are made of.

export const text = z.optional(z.string());
export const ordinal = z.int().check(z.positive());
export const time = z.iso.datetime({ precision: 3 });
export const taskId = about(`A task id: ${TASK_ID_RULE}.`, z.string().check(z.refine(isTaskId)));
export const path = about(
  'Relative to the workspace if inside it, else absolute.',
  z.string().check(z.minLength(1)),
);
export const commit = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
export const count = z.int().check(z.nonnegative());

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

export const remarks = z.array(z.object({ code: z.string(), message: z.string() }));

export const checkCommand = z.object({
  command: z.string(),
  folder: about('Where it runs, from the top of the checkout.', z.string()),
  source: about('`gate.check`, the `--check` of the task, or the set-up.', z.enum(['gate', 'task', 'setup'])),
});

export const checkRun = z.object({
  place: z.enum(CHECK_PLACES),
  ...checkCommand.shape,
  result: z.enum(['passed', 'failed', 'timed_out', 'not_run']),
  detail: about('How it ended, and the lines that tell why.', z.string()),
  tests: about('How many tests ran, if the runner said.', z.optional(count)),
  skipped: about('About how many were skipped, if any.', z.optional(count)),
  failing_tests: z.array(z.string()),
  kept: about("It is an earlier run's result on the same tree.", z.optional(z.literal(true))),
});

const TRIAL_FINDINGS = [
  'passed',
  'not_run',
  'check_failed',
  'fails_with_base',
  'base_failing',
  'flaky_check',
  'passes_only_in_worktree',
  'tests_changed',
  'fewer_tests',
] as const;

export const trial = about(
  'What was checked, and how each run went. The commands are a record, and are never run from here.',
  z.object({
    finding: about('What the runs show.', z.enum(TRIAL_FINDINGS)),
    commands: z.array(checkCommand),
    code: about(
      "Of a branch: its tip, its base's commit, and the tree of their merge.",
      z.optional(z.object({ tip: commit, base: commit, tree: commit })),
    ),
    test_files: about("The changed files that are tests or the runner's settings.", z.array(z.string())),
    ignored: about(
      'What a worktree that alone passes has besides its commits.',
      z.optional(z.array(z.string())),
    ),
    runs: z.array(checkRun),
  }),
);

export const cause = about(
  'Why the attempt ended badly, such as `usage_limit`. Later releases add values.',
  text,
);

export const failure = about(
  'What the failure envelope said. A crash marker gives only `cause` and `retry_at`.',
  z.object({
    kind: text,
    kind_from_cause: about("The kind is not the worker's own word.", z.optional(z.literal(true))),
    reason: text,
    exit_code: z.optional(z.int()),
    cause,
    retry_at: about('When the provider said to come back.', z.optional(time)),
  }),
);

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
    failure: z.optional(failure),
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

export const admission = about(
  'The breakers were asked. These are their answer and the facts about files that they used.',
  z.object({
    probe: z.boolean(),
    open: z.array(attemptFact),
    at_work: about(
      "The agent's other running tasks, if it has a `max_running`.",
      z.optional(z.array(taskId)),
    ),
    all_at_work: about('The same of all agents, if they have one together.', z.optional(z.array(taskId))),
    arrival_at: about('When the file came that released an empty-source hold.', z.optional(time)),
    override: about('Why it was let in although a breaker refused it.', text),
  }),
);

export const waiting = about(
  'What a queued worker waits for.',
  z.object({
    reason: about("A hold's cause or rule, `probe` or `turn`.", z.string()),
    until: about('When that is to end, if it is known.', z.optional(time)),
    not_before: about(
      'The reset of its own usage limit, which it awaits whatever the breakers say.',
      z.optional(time),
    ),
  }),
);

export const turn = about(
  'Its place in line, when it gets in.',
  z.object({
    place: about('The `seq` at which it first did. A usage limit or a restart leaves it as it is.', ordinal),
    listed: about('It came in a list, which runs a few at a time.', z.optional(z.literal(true))),
  }),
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
