import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod/mini';
import { readSettings, writeSettings } from '../../clients/settings/settings-file.js';
import { CONFIG_FILE } from '../../domain/config/names.js';
import { repoKeyOf } from '../../domain/config/repo-settings.js';
import * as field from '../../domain/input/fields.js';
import { INCLUDE_FILE } from '../../system/folder/included.js';
import { toolchainsIn } from '../../system/folder/project.js';
import { realPathOf } from '../../system/gate/roots.js';
import { repositoryAround } from '../../system/git/checkout.js';
import { Git } from '../../system/git/git.js';
import { mainFolderOf } from '../../system/git/refs.js';
import { loadWorkspace } from '../../system/workspace/workspace.js';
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
  check: InitSetting;
  setup: InitSetting;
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
  // Read again, because this process may have written it since it opened the workspace.
  const { root, config, configWarnings } = loadWorkspace(context.workspace.root);
  const repo = repositoryAround(context.options.cwd);
  const top = repo ? mainFolderOf(repo) : context.options.cwd;
  const git = repo ? new Git(top) : undefined;
  const toolchains = toolchainsIn(top, git?.names('ls-files', '-z'));

  const isAmongOthers = repo && realPathOf(repo) !== realPathOf(repositoryAround(root) ?? root);
  const name = repo && (repoKeyOf(config, repo) ?? (isAmongOthers ? basename(repo) : undefined));
  const own = name ? config.repos[name] : config;
  const file = readSettings(join(root, CONFIG_FILE));
  let { text } = file;
  const settle = (section: string, key: 'check' | 'setup', given: string | undefined): InitSetting => {
    const path = [...(name ? ['repos', name] : []), section, key];
    const sources = given === undefined ? toolchains.filter((toolchain) => toolchain[key]) : [];
    const found = sources.map((toolchain) => toolchain[key]).join(' && ');
    if (found) text = withValue(text, path, found);
    return {
      key: path.join('.'),
      command: given ?? (found || null),
      found_in: sources.map(({ file }) => file),
    };
  };
  const check = settle('gate', 'check', own?.gate?.check);
  const setup = settle('worktree', 'setup', own?.worktree?.setup);
  const included = git && !existsSync(join(top, INCLUDE_FILE)) ? envFilesIn(git) : [];

  if (!dry_run && text !== file.text) writeSettings(file, text);
  if (!dry_run && included.length > 0)
    writeSettings(readSettings(join(top, INCLUDE_FILE)), included.map((path) => `/${path}\n`).join(''));
  const outsideGit = repo ? [] : [`${top} is in no git repository, and only branch tasks use these settings`];
  return {
    dry_run,
    config_path: file.path,
    check,
    setup,
    included,
    next_command: `${context.options.program} run ID --worktree --verify -- COMMAND`,
    warnings: [...configWarnings, ...outsideGit],
  };
}

/** The rest of the file stays as it was typed. */
function withValue(text: string, path: string[], value: string): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  const json = text.trim() ? text : '{}\n';
  return applyEdits(json, modify(json, path, value, { formattingOptions }));
}

function envFilesIn(git: Git): string[] {
  return git
    .names('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory')
    .filter((path) => ENV_FILE.test(path));
}
