import { existsSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod/mini';
import { readSettings, writeSettings } from '../../clients/settings/settings-file.js';
import { CONFIG_FILE } from '../../domain/config/names.js';
import { repoKeyOf } from '../../domain/config/repo-settings.js';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { listFolder } from '../../system/files/read.js';
import { INCLUDE_FILE } from '../../system/folder/included.js';
import { toolchainsIn } from '../../system/folder/project.js';
import { realPathOf } from '../../system/gate/roots.js';
import { repositoryAround } from '../../system/git/checkout.js';
import { Git } from '../../system/git/git.js';
import { mainFolderOf } from '../../system/git/refs.js';
import { loadWorkspace, type Workspace } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';

export interface InitOptions {
  /** Says what it would write, and writes nothing. */
  dry_run?: boolean;
}

export interface InitSetting {
  /** As in `gate.check`, or `repos.api.gate.check`. */
  key: string;
  /** Null if the config has none, and none was found. */
  command: string | null;
  /** The files that it was found in. Empty if the config had it already. */
  found_in: string[];
}

export interface InitReport {
  dry_run: boolean;
  config_path: string;
  /** The check and the set-up of each repository. */
  settings: InitSetting[];
  /** The ignored `.env` files that a new `.worktreeinclude` names. */
  included: string[];
  next_command: string;
  warnings: string[];
}

/** Never those for production, which a worker has no business with. */
const ENV_FILE = /^([\w.@-]+\/)*\.env(\.(development|test))?(\.local)?$/;
const optionsSchema = z.strictObject({ dry_run: field.flag });

export async function init(context: Context, options: InitOptions = {}): Promise<InitReport> {
  const { dry_run = false } = field.validate(optionsSchema, options);
  const { cwd, program } = context.options;
  // Read again, because this process may have written it since it opened the workspace.
  const workspace = loadWorkspace(context.workspace.root);
  const around = repositoryAround(cwd);
  const repos = around ? [around] : repositoriesIn(cwd);
  const settings = repos.flatMap((repo) => settingsFor(workspace, repo));

  const file = readSettings(join(workspace.root, CONFIG_FILE));
  let { text } = file;
  for (const { path, command, found_in } of settings)
    if (command && found_in.length > 0) text = withValue(text, path, command);
  if (!dry_run && text !== file.text) writeSettings(file, text);
  const included = repos.map(mainFolderOf).flatMap((top) => {
    const paths = includeEnvFiles(top, dry_run);
    return around ? paths : paths.map((path) => relative(cwd, join(top, path)));
  });

  return {
    dry_run,
    config_path: file.path,
    settings: settings.map(({ path, ...found }) => ({ key: path.join('.'), ...found })),
    included,
    next_command: `${program} run ID ${around ? '' : '--dir REPO '}--worktree --verify -- COMMAND`,
    warnings: [...workspace.configWarnings],
  };
}

/** Its own folders that are repositories, as in a workspace of several. */
function repositoriesIn(folder: string): string[] {
  const repos = listFolder(folder)
    .sort()
    .map((name) => join(folder, name))
    .filter(
      (path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() && repositoryAround(path) === path,
    );
  if (repos.length > 0) return repos;
  throw new WatcherError(
    'bad_input',
    `${folder} is in no git repository, and holds none; run \`git init\` first`,
  );
}

/** The check and the set-up, each with its place in the config. */
function settingsFor(
  { root, config }: Workspace,
  repo: string,
): (Omit<InitSetting, 'key'> & { path: string[] })[] {
  const top = mainFolderOf(repo);
  const toolchains = toolchainsIn(top, new Git(top).names('ls-files', '-z'));
  const isAmongOthers = realPathOf(repo) !== realPathOf(repositoryAround(root) ?? root);
  const name = repoKeyOf(config, repo) ?? (isAmongOthers ? basename(repo) : undefined);
  const own = name ? config.repos[name] : config;
  const settle = (section: string, key: 'check' | 'setup', given: string | undefined) => {
    const sources = given === undefined ? toolchains.filter((toolchain) => toolchain[key]) : [];
    return {
      path: [...(name ? ['repos', name] : []), section, key],
      command: given ?? (sources.map((toolchain) => toolchain[key]).join(' && ') || null),
      found_in: sources.map(({ file }) => file),
    };
  };
  return [settle('gate', 'check', own?.gate?.check), settle('worktree', 'setup', own?.worktree?.setup)];
}

/** The rest of the file stays as it was typed. */
function withValue(text: string, path: string[], value: string): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  const json = text.trim() ? text : '{}\n';
  return applyEdits(json, modify(json, path, value, { formattingOptions }));
}

/** Names the ignored `.env` files in a `.worktreeinclude`, unless there is one. */
function includeEnvFiles(top: string, isDryRun: boolean): string[] {
  const file = join(top, INCLUDE_FILE);
  if (existsSync(file)) return [];
  const paths = new Git(top)
    .names('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory')
    .filter((path) => ENV_FILE.test(path));
  if (!isDryRun && paths.length > 0)
    writeSettings(readSettings(file), paths.map((path) => `/${path}\n`).join(''));
  return paths;
}
