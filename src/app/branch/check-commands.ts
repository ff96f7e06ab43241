import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { CheckCommand } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { sealCheck } from '../../system/gate/seal.js';
import type { TestRules } from '../../system/git/changed-tests.js';
import { findCheckout } from '../../system/git/checkout.js';
import type { Context } from '../context.js';

/** A branch task's `gate.check`, which runs at the top, and then the task's own, which runs in its package. */
export function commandsOf(context: Context, task: Task): CheckCommand[] {
  const own = task.assignment.check?.command;
  if (!isBranchTask(task)) return own ? [{ command: own, folder: '', source: 'task' }] : [];
  const { check } = context.branches.settingsOf(task).gate;
  const folder = own ? subfolderOf(context, task) : '';
  const commands: CheckCommand[] = check ? [{ command: check, folder: '', source: 'gate' }] : [];
  return own && (own !== check || folder)
    ? [...commands, { command: own, folder, source: 'task' }]
    : commands;
}

/** From the top of its checkout. Of a worktree that is gone, the last verdict or its default name tells. */
function subfolderOf(context: Context, task: Task): string {
  const workDir = context.paths.workDirOf(task);
  if (existsSync(workDir)) return relative(findCheckout(workDir)?.root ?? workDir, workDir);
  const known = task.review?.trial?.commands.find(({ source }) => source === 'task')?.folder;
  return known ?? workDir.split(`/${task.id}/`)[1] ?? '';
}

/** Why a command of the task must not run here, if so. Write access to a ledger must not run commands on every machine. */
export function objectionTo(context: Context, task: Task, { command }: CheckCommand): string | undefined {
  const { check, origin } = task.assignment;
  const { host, seal } = check ?? origin ?? {};
  if (host === undefined) return 'it came with an import';
  const { allowed_checks } = context.branches.settingsOf(task).gate;
  if (allowed_checks.includes('*') || allowed_checks.includes(command)) return undefined;
  const notAllowed = 'and gate.allowed_checks here does not list it';
  if (!context.env.host.is(host)) return `it was recorded on ${host}, ${notAllowed}`;
  const isOurs =
    !context.store.shared ||
    (seal !== undefined && seal === sealCheck(context.workspace, task.id, check?.command));
  return isOurs ? undefined : `it was not recorded in this workspace, ${notAllowed}`;
}

export function testRulesOf(context: Context, task: Task): TestRules {
  return { patterns: context.branches.settingsOf(task).gate.tests, commands: commandsOf(context, task) };
}
