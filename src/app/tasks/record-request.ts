import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { ownSession } from '../../clients/own-session.js';
import type { RecordCommand } from '../../domain/attempts/decide-attempt.js';
import * as field from '../../domain/input/fields.js';
import { findCheckout } from '../../system/git/checkout.js';
import { identifyProcess } from '../../system/processes/process.js';
import { gitFields } from '../branch/git-fields.js';
import type { Context } from '../context.js';

export interface RecordRequest {
  task_id: string;
  agent?: string;
  team?: string;
  branch?: string;
  /** What the branch started from and is to be merged into. It makes the branch the task's deliverable. */
  base?: string;
  /** Patterns, as in a `.gitignore`, of the paths that the work must leave alone. */
  protect?: readonly string[];
  /** Patterns of the only paths that it may change. */
  only?: readonly string[];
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

const MAX_PID = 2 ** 31 - 1;

/** The fields that `record` and `run` share. */
export const recordFields = {
  task_id: field.taskId,
  agent: field.name,
  team: field.name,
  branch: field.name,
  base: field.name,
  protect: z.optional(field.globs),
  only: z.optional(field.globs),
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

export const recordRequestSchema = z.strictObject(
  { ...recordFields, pid: z.optional(field.wholeNumber(1, MAX_PID)) },
  field.expecting('an object with a task_id'),
);

export async function recordCommand(
  context: Context,
  fields: z.infer<typeof recordRequestSchema>,
): Promise<RecordCommand> {
  const {
    expect,
    deadline,
    pid,
    dir,
    best_effort: _,
    if_admitted: __,
    ...plain
  } = context.secrets.screen(fields);
  const { task_id, check, host } = plain;
  const isHere = host === undefined || context.env.host.is(host);
  // A branch task may be given the project's check, which needs the same proof of origin as its own would.
  const mayBeChecked = (check ?? plain.base) !== undefined;
  if (mayBeChecked) context.env.host.rememberName();
  const checkout = isHere ? findCheckout(context.options.cwd) : undefined;
  return {
    ...plain,
    ...(isHere && gitFields(context, fields, resolve(context.options.cwd, dir ?? '.'))),
    expect: expect && [...new Set(expect.map((path) => context.paths.stored(path)))],
    deadline_ms: deadline,
    owner: ownSession(),
    check_host: mayBeChecked ? context.env.host.name() : undefined,
    check_seal:
      mayBeChecked && context.store.shared
        ? (await import('../../system/gate/seal.js')).sealCheck(context.workspace, task_id, check)
        : undefined,
    process: pid === undefined ? undefined : isHere ? identifyProcess(pid) : { pid },
    dir: dir && context.paths.stored(dir),
    worktree: checkout?.linked ? context.paths.stored(checkout.root) : undefined,
  };
}
