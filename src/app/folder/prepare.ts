import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findIn } from '../../clients/settings/launcher.js';
import { relativeHooksPath } from '../../system/folder/included.js';
import { frozenInstallsIn } from '../../system/folder/lock-files.js';
import { Git } from '../../system/git/git.js';
import { mainFolderOf } from '../../system/git/refs.js';
import type { WorkerSpec } from '../../system/processes/worker.js';
import type { Context } from '../context.js';
import { type Content, checkOut } from './check-out.js';
import { folderEnv } from './environment.js';
import { type Place, Site, type SiteOptions, type StepFailure } from './site.js';

export interface SetupFailure {
  readonly command: string;
  /** Whether `worktree.setup` names it. Otherwise we chose it, by the lock file. */
  readonly isOwners: boolean;
  /** How it ended, and the lines that tell why. */
  readonly detail: string;
  readonly log: string;
}

export interface Prepared {
  readonly warnings: readonly string[];
  readonly failure?: SetupFailure;
}

/**
 * Makes a worktree ready to work in, from wherever an earlier try stopped. One that is ready stays as it is.
 * With `until`, it stops before that stage.
 */
export async function prepareWorktree(
  context: Context,
  wanted: Place & Extract<Content, { branch: string }>,
  options: SiteOptions & { readonly until?: 'setup' } = {},
): Promise<Prepared> {
  const site = new Site(context, wanted, options);
  try {
    await checkOut(site, wanted);
    if (site.stage !== 'setup' || options.until === 'setup') return { warnings: site.warnings };
    const command = setupOf(site);
    const failure = await setUp(site, command);
    if (command) warnOfChanges(site);
    warnOfMissingHooks(site);
    // After a set-up of our own choosing a worker starts anyway, and no later install may undo what it did.
    if (!failure?.isOwners) site.finish();
    return { warnings: site.warnings, failure };
  } finally {
    site.release();
  }
}

export async function setUp(site: Site, command = setupOf(site)): Promise<SetupFailure | undefined> {
  if (!command) return undefined;
  const { setup, timeout: timeoutMs } = site.settings;
  const { logPath: log, options } = site;
  options.say?.(`setting up with \`${command}\`; its output is in ${log}`);
  const started = async (pid: number): Promise<void> => options.onSetUp?.({ command, pid, log, timeoutMs });
  const failure = await runInFolder(site, `set-up: ${command}`, command, started);
  return failure && { command, isOwners: setup !== undefined, detail: failure.detail, log };
}

/** Runs `worktree.teardown`, before a folder is removed. Gives what went wrong, if anything did. */
export async function tearDown(site: Site): Promise<string | undefined> {
  const command = site.settings.teardown?.trim();
  if (!command || !existsSync(site.place.folder)) return undefined;
  const failure = await runInFolder(site, `teardown: ${command}`, command);
  return failure && `the teardown \`${command}\` ${failure.detail}; its output is in ${site.logPath}`;
}

/** Empty if there is none. */
function setupOf({ place, settings, warnings }: Site): string {
  if (settings.setup !== undefined) return settings.setup.trim();
  const path = process.env.PATH?.split(delimiter) ?? [];
  const commands = frozenInstallsIn(place.folder).flatMap(({ program, command }) => {
    if (findIn(path, program)) return command;
    warnings.push(
      `\`${command}\` was not run in ${place.folder}, as ${program} is not on PATH; install it, or set worktree.setup`,
    );
    return [];
  });
  return commands.join(' && ');
}

async function runInFolder(
  site: Site,
  step: string,
  command: string,
  onSpawn?: WorkerSpec['onSpawn'],
): Promise<StepFailure | undefined> {
  const { folder, task_id } = site.place;
  const env = {
    WATCHER_TASK_ID: task_id,
    WATCHER_WORKSPACE: site.context.workspace.root,
    ...(await folderEnv(folder)),
    ...site.options.env,
  };
  return site.run(step, ['sh', '-c', command], {
    cwd: folder,
    env,
    timeoutMs: site.settings.timeout,
    onSpawn,
  });
}

/** They would pass for the worker's. */
function warnOfChanges({ place: { folder }, warnings }: Site): void {
  const [first, ...more] = new Git(folder).lines('status', '--porcelain', '--untracked-files=normal');
  if (first)
    warnings.push(
      `in ${folder} the set-up has changed ${first.slice(3)}${more.length > 0 ? ` and ${more.length} more` : ''}, which will count as the worker's; have git ignore that, or mend worktree.setup`,
    );
}

/** Git passes over a hooks folder that is not there, without a word. */
function warnOfMissingHooks({ place: { repo, folder }, warnings }: Site): void {
  const main = mainFolderOf(repo);
  const hooks = relativeHooksPath(main);
  if (hooks && existsSync(join(main, hooks)) && !existsSync(join(folder, hooks)))
    warnings.push(
      `git's hooks will not run in ${folder}, which has no ${hooks}; commit that folder, or make core.hooksPath absolute`,
    );
}
