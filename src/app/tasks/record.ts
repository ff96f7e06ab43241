import * as z from 'zod/mini';
import type { Admission } from '../../domain/admission/admit.js';
import { causeOf, hasCode, isStoresFault, messageOf, WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { withoutPasswords } from '../../domain/secrets.js';
import { decideRecord, type RecordCommand } from '../../domain/tasks/decide-attempt.js';
import { isoTime } from '../../domain/time.js';
import { randomId } from '../../store/random-id.js';
import { debug } from '../../system/debug.js';
import { findCheckout } from '../../system/git/checkout.js';
import { identifyProcess } from '../../system/processes/process.js';
import type { Context } from '../context.js';
import type { UpdateOptions } from '../ledger/ledger.js';
import type { KeptRecord } from '../outbox/files.js';
import { dispatch } from './dispatch.js';
import { type WriteReport, writeReport } from './write-report.js';

export interface RecordRequest {
  task_id: string;
  agent?: string;
  team?: string;
  branch?: string;
  title?: string;
  /** Ties together the tasks that try the same thing. */
  series?: string;
  /** The task that handed this one on. */
  parent?: string;
  /** Artifacts, or markers in place of the default ones. */
  expect?: readonly string[];
  /** A duration such as `45m`, after which a pending task is stalled. */
  deadline?: string;
  /** The worker's process. If it ends while the task is pending, the task has crashed. */
  pid?: number;
  /** When the worker was launched. Files written since then are its own. */
  at?: string | Date;
  /** The machine that has its files and its process. The default is `WATCHER_HOST`, else this one. */
  host?: string;
  /** The work folder. */
  dir?: string;
  /** A shell command that the gate runs in the work folder. If it passes, no report is needed. */
  check?: string;
  /** A repeated key writes nothing. */
  key?: string;
  /** Asks the breakers first, and rejects with `not_admitted` if they refuse. For a worker not yet launched. */
  if_admitted?: boolean;
  /** Settles within 2 s, and any failure but `not_admitted` becomes a warning. */
  best_effort?: boolean;
}

/** With `if_admitted`, it has the breakers' answer too. */
export interface RecordReport extends WriteReport, Partial<Admission> {
  /** With `best_effort`: the store was unavailable, so the record is on local disk for a later call to deliver. */
  kept?: true;
}

const MAX_PID = 2 ** 31 - 1;
// Each leaves room, within the promised 2 s, for the process to start and for the write itself.
const BEST_EFFORT_LOCK_MS = 900;
const BEST_EFFORT_READ_MS = 1100;
const BEST_EFFORT_SERVER_MS = 1300;

/** Those that `run` takes too. */
export const recordFields = {
  task_id: field.taskId,
  agent: field.name,
  team: field.name,
  branch: field.name,
  title: field.title,
  series: field.name,
  parent: z.optional(field.taskId),
  expect: z.optional(field.paths),
  deadline: z.optional(field.duration),
  at: field.moment,
  host: field.name,
  dir: z.optional(field.path),
  key: field.name,
  check: z.optional(field.shellCommand),
  if_admitted: field.flag,
  best_effort: field.flag,
};

const requestSchema = z.strictObject(
  { ...recordFields, pid: z.optional(field.wholeNumber(1, MAX_PID)) },
  field.expecting('an object with a task_id'),
);

export async function record(context: Context, request: RecordRequest): Promise<RecordReport> {
  if (request?.best_effort === true) {
    return recordOrKeep(context, request).catch((error: unknown) => {
      if (hasCode(error, 'not_admitted')) throw error;
      debug('recording', error);
      return notRecorded(messageOf(error));
    });
  }
  const fields = field.validate(requestSchema, request);
  await context.outbox.tryToDeliver();
  return recordWith(context, await recordCommand(context, fields), fields.if_admitted, {});
}

export function notRecorded(cause: string): WriteReport {
  return { events: [], tasks: [], warnings: [`not recorded: ${cause}`] };
}

async function recordOrKeep(context: Context, request: RecordRequest): Promise<RecordReport> {
  const startMs = Date.now();
  const fields = field.validate(requestSchema, request);
  // With a key from the start, a write that seemed to fail but has counted is not made again.
  const command = { ...(await recordCommand(context, fields)), key: fields.key ?? randomId() };
  const options = { lockTimeoutMs: BEST_EFFORT_LOCK_MS, untilMs: startMs + BEST_EFFORT_READ_MS };
  const recording = context.outbox
    .deliver(options)
    .then(() => recordWith(context, command, fields.if_admitted, options));
  try {
    return await (context.store.shared ? inTime(recording, context.store.location) : recording);
  } catch (error) {
    if (!isStoresFault(error)) throw error;
    return keep(context, { ...command, at: command.at ?? isoTime(startMs) }, error.message);
  }
}

async function keep(
  { outbox, host }: Context,
  command: KeptRecord['command'],
  cause: string,
): Promise<RecordReport> {
  try {
    if (host.signsTasks) host.rememberName();
    const file = await outbox.keep({ ...command, made_on: host.signsTasks ? host.name() : undefined });
    return { ...notRecorded(`${cause}. It is kept in ${file}, and a later command delivers it`), kept: true };
  } catch (error) {
    return notRecorded(`${cause}. Nor could it be kept on disk: ${causeOf(error)}`);
  }
}

/** A server can be silent for longer than we have. The work goes on, and its key keeps it from counting twice. */
function inTime<Result>(work: Promise<Result>, location: string): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void =>
      reject(new WatcherError('store_unavailable', `the ledger ${location} did not answer in time`));
    const timer = setTimeout(giveUp, BEST_EFFORT_SERVER_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function recordWith(
  context: Context,
  command: RecordCommand,
  ifAdmitted: boolean | undefined,
  options: UpdateOptions,
): Promise<RecordReport> {
  const { events, task, admission } = await dispatch(context, command, {
    ...options,
    decide: decideRecord,
    askBreakers: ifAdmitted === true,
  });
  const report = { ...admission, ...(await writeReport(context, events, [task])) };
  if (task.id !== command.task_id) {
    report.warnings.push(`"${command.task_id}" was not recorded: its key already belongs to "${task.id}"`);
  }
  return report;
}

export async function recordCommand(
  context: Context,
  fields: z.infer<typeof requestSchema>,
): Promise<RecordCommand> {
  const { expect, deadline, pid, dir, best_effort: _, if_admitted: __, ...plain } = fields;
  const { task_id, check, host } = plain;
  assertKeepsPassword(check, context.workspace.databaseUrl);
  const isHere = host === undefined || context.host.is(host);
  if (check !== undefined) context.host.rememberName();
  const checkout = isHere ? findCheckout(context.cwd) : undefined;
  return {
    ...plain,
    expect: expect && [...new Set(expect.map((path) => context.stored(path)))],
    deadline_ms: deadline,
    check_host: check && context.host.name(),
    check_seal:
      check &&
      context.store.shared &&
      (await import('../../system/gate/seal.js')).sealCheck(context.workspace, task_id, check),
    process: pid === undefined ? undefined : isHere ? identifyProcess(pid) : { pid },
    dir: dir && context.stored(dir),
    worktree: checkout?.linked ? context.stored(checkout.root) : undefined,
  };
}

/** In double quotes, the shell has put the address in the variable's place. */
function assertKeepsPassword(check: string | undefined, url: string | undefined): void {
  if (!url || !check?.includes(url) || withoutPasswords(url) === url) return;
  throw new WatcherError(
    'bad_input',
    "check: it holds the store's password, and would be stored; put $WATCHER_STORE in single quotes",
  );
}
