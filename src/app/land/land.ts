import { basename } from 'node:path';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import { decideVerdict } from '../../domain/gate/decide-adjudicate.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import type { Draft, TaskEvent } from '../../domain/ledger/events.js';
import type { LedgerState } from '../../domain/state/state.js';
import { evolveBy } from '../../domain/tasks/evolve.js';
import { lacksTrial } from '../../domain/tasks/landing.js';
import type { Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { gitProblemIn } from '../../system/git/git.js';
import type { LandReport } from '../../views/land-report.js';
import { commandFor } from '../../views/next-command.js';
import { requireBranch } from '../branch/branches.js';
import type { Context } from '../context.js';
import { hashedArtifacts, investigate } from '../gate/investigate.js';
import { inQueue } from '../gate/turn.js';
import { recordMerges } from '../tasks/merges.js';
import { warningsOf } from '../warnings.js';
import { type Batch, choose, wantedTasks } from './candidates.js';
import { landInBase } from './land-in-base.js';
import { tryToRecordLandings } from './notes.js';
import type { Errand } from './trials.js';

export interface LandOptions {
  /** The checks run, and no branch moves. */
  dry_run?: boolean;
  /** One commit for each task, in place of a merge. */
  squash?: boolean;
  /** Hears what is being checked or waited for, in a line for a person. */
  on_notice?: (line: string) => void;
  /** Ends the check, and rejects the call. */
  signal?: AbortSignal;
}

const optionsSchema = z.strictObject({
  dry_run: field.flag,
  squash: field.flag,
  on_notice: field.listener<string>(),
  signal: field.abortSignal,
});

export async function land(
  context: Context,
  given: string | readonly string[] = [],
  options: LandOptions = {},
): Promise<LandReport> {
  const { dry_run = false, squash = false, on_notice, signal } = field.validate(optionsSchema, options);
  const ids = [given].flat().length > 0 ? field.validate(field.taskIds, given) : [];
  if (process.env.WATCHER_TASK_ID)
    throw new WatcherError(
      'gate_refused',
      "only a task's owner lands it: commit your work, and leave the merge to them",
    );
  if (!context.options.runsChecks)
    throw new WatcherError('gate_refused', 'no check is run from here: run `watcher land` in a shell');
  const wanted = await context.view((state) => wantedTasks(context, state, ids));
  const repos = new Set(
    wanted.flatMap((task) =>
      ids.length > 0 ? repoOfNamed(context, task) : (context.branches.folderOf(task) ?? []),
    ),
  );

  const report: LandReport = {
    ok: true,
    dry_run,
    landed: [],
    left: [],
    passed_over: [],
    bases: [],
    checks_run: 0,
    warnings: [],
  };
  for (const repo of repos) {
    const say = (line: string): void => on_notice?.(repos.size > 1 ? `${basename(repo)}: ${line}` : line);
    const errand: Errand = { context, dry_run, squash, signal, say, report };
    const onWait = (): void => errand.say(`waiting for another \`land\` in ${repo}`);
    try {
      await inQueue(context, { repo, name: 'land', width: 1 }, { signal, onWait }, () =>
        landInRepo(errand, repo, ids),
      );
    } catch (error) {
      // What has landed has to be reported, and a repository that git cannot be asked about holds up no other.
      if (repos.size === 1 && report.landed.length === 0) throw error;
      const message = gitProblemIn(error);
      const told = [...report.landed, ...report.left, ...report.passed_over].map(({ task_id }) => task_id);
      for (const { id } of wanted.filter(
        (task) => context.branches.folderOf(task) === repo && !told.includes(task.id),
      ))
        report.left.push({
          task_id: id,
          reason: 'base_busy',
          message,
          next_command: commandFor('land', id, context.options.program),
        });
    }
  }
  return { ...report, ok: report.left.length === 0, warnings: [...warningsOf(context), ...report.warnings] };
}

function repoOfNamed(context: Context, task: Task): string {
  const host = otherHostOf(task, context.env.host);
  if (host)
    throw new WatcherError(
      'other_host',
      `"${task.id}" belongs to the host ${host}, which has its branch: land it there`,
    );
  if (!isBranchTask(task))
    throw new WatcherError(
      'bad_input',
      `"${task.id}" has no base to land in; only a task with --worktree or --base has one`,
    );
  return requireBranch(context.branches, task).repository.git.folder;
}

async function landInRepo(errand: Errand, repo: string, named: readonly string[]): Promise<void> {
  const { context, dry_run } = errand;
  await tryToRecordLandings(context);
  if (!dry_run) await recordMerges(context);
  // Looked up again, since another `land` may have had its turn.
  const tasks = await context.view((state) =>
    wantedTasks(context, state, named).filter((task) => context.branches.folderOf(task) === repo),
  );
  const batch = { repo, ids: tasks.map(({ id }) => id), areNamed: named.length > 0, judged: new Map() };
  const choices = await choose(context, batch);
  for (const choice of choices)
    if ('refusal' in choice && choice.refusal.reason === 'not_accepted' && lacksTrial(choice.task))
      await judgeAgain(errand, batch, choice.task);
  for (const base of new Set(choices.map(({ base }) => base))) await landInBase(errand, batch, base);
}

async function judgeAgain(
  { context, dry_run, signal, say, report }: Errand,
  { judged }: Batch,
  task: Task,
): Promise<void> {
  say(`${task.id}: its verdict is of an earlier release, so it is judged again`);
  const judgement = await investigate(context, task, { signal });
  report.checks_run += judgement.given.findings.trial?.runs.filter(({ kept }) => !kept).length ?? 0;
  const artifacts = await hashedArtifacts(context, judgement);
  const decide = (state: LedgerState): Draft<TaskEvent>[] =>
    decideVerdict(state, judgement, artifacts, context.env);
  if (dry_run) judged.set(task.id, evolveBy(task, await context.ledger.view(decide)));
  else await context.ledger.update(decide);
}
