import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path';
import {
  CONFIG_FILE,
  DEFAULT_LEDGER_PATH,
  type ParsedConfig,
  parseConfig,
} from '../../domain/config/config.js';
import { JSONL, storeAddress } from '../../domain/config/setting.js';
import { errnoOf, WatcherError } from '../../domain/errors.js';
import { validate } from '../../domain/input/fields.js';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../debug.js';
import { readText } from '../files/read.js';
import { findCheckout, foldersUpFrom, inMainCheckout, mainCheckoutOf } from '../git/checkout.js';

export interface Workspace extends ParsedConfig {
  readonly root: string;
  /** Of the PostgreSQL store, if that is in use. It may hold a password. */
  readonly databaseUrl: string | undefined;
  readonly ledgerPath: string;
  readonly eventsDir: string;
  readonly cacheDir: string;
  readonly logsDir: string;
  /** What only this workspace has, and unlike the cache cannot be made again. */
  readonly localDir: string;
  /** Best-effort records that the store could not take yet. */
  readonly outboxDir: string;
  /** With a database, `watch` writes this file at each change. */
  readonly newsPath: string;
  /** In a git repository, the folder inside `.git` that has copies of the ledger and of `localDir`. */
  readonly copyDir: string | undefined;
}

const LOCAL_DIR = 'ledger/.local';

/** The search starts from the same place in the main checkout, so that all worktrees share one ledger. */
export function findWorkspaceRoot(cwd: string): string {
  const checkout = findCheckout(cwd);
  if (!checkout) return [...foldersUpFrom(cwd)].find(isWorkspace) ?? cwd;
  const { root, commonDir, linked } = checkout;
  // A ledger that was begun in a git folder, or in a worktree's submodule, stays in use.
  const ownRoot = linked ? commonDir : root;
  const ownFolders = [...foldersUpFrom(join(ownRoot, relative(root, cwd)))];
  const isPlain = basename(commonDir) === '.git';
  const shared = foldersUpFrom(inMainCheckout(cwd, checkout));
  const places = isPlain
    ? shared
    : new Set([...ownFolders.slice(0, ownFolders.indexOf(ownRoot) + 1), ...shared, ...ownFolders, commonDir]);
  return [...places].find(isWorkspace) ?? inMainCheckout(root, checkout);
}

/** Where the output of a task's worker and of its check are kept. */
export function logPathsOf({ logsDir }: Workspace, taskId: string): { worker: string; check: string } {
  return { worker: join(logsDir, `${taskId}.log`), check: join(logsDir, 'checks', `${taskId}.log`) };
}

/** Whether a command that is typed in `cwd` finds this workspace with no `-C`. */
export function isFoundFrom(cwd: string, root: string): boolean {
  // The variable may have been set for one command only, so the search has to agree with it.
  return resolve(cwd, process.env.WATCHER_WORKSPACE || root) === root && findWorkspaceRoot(cwd) === root;
}

export function isWorkspace(folder: string): boolean {
  const signs = [CONFIG_FILE, DEFAULT_LEDGER_PATH, ...(environmentNamesDatabase() ? [LOCAL_DIR] : [])];
  return signs.some((sign) => mayExist(join(folder, sign))) || hasCopy(folder);
}

/** Cleaning the checkout can take every other sign of a workspace, and its folder too. */
function hasCopy(root: string): boolean {
  const copyDir = copyDirOf(root);
  return copyDir !== undefined && orUndefined(() => readdirSync(copyDir).length > 0) === true;
}

/** It goes by the workspace's place in the checkout, so it still fits when the repository is moved. */
function copyDirOf(root: string): string | undefined {
  const checkout = findCheckout(root);
  if (!checkout || !existsSync(join(checkout.commonDir, 'HEAD'))) return undefined;
  return join(checkout.commonDir, 'watcher', shortPath(mainCheckoutOf(checkout), root), 'ledger');
}

export function environmentNamesDatabase(): boolean {
  return (storeInEnvironment() ?? JSONL) !== JSONL;
}

function storeInEnvironment(): string | undefined {
  return process.env.WATCHER_STORE?.trim() || undefined;
}

/** A ledger that may not be looked at must end the search, or it would pass for no ledger. */
function mayExist(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return errnoOf(error) !== 'ENOTDIR';
  }
}

export function loadWorkspace(root: string): Workspace {
  if (existsSync(root) && !statSync(root).isDirectory()) {
    throw new WatcherError(
      'bad_input',
      `the workspace ${root} is not a folder; name the folder that holds the ledger`,
    );
  }
  const file = join(root, CONFIG_FILE);
  const { text = '', problem } = readText(file, LIMITS.settingsBytes) ?? {};
  if (problem && !existsSync(file)) {
    throw new WatcherError(
      'store_unavailable',
      `cannot read the ledger's workspace ${root}; check its permissions`,
    );
  }
  if (problem) throw new WatcherError('bad_config', `${file} ${problem}; correct it or delete it`);
  const parsed = parseConfig(text, file);
  const { config } = parsed;
  const store = validate(storeAddress, storeInEnvironment() ?? config.store, 'WATCHER_STORE: ', 'bad_config');
  return {
    ...parsed,
    root,
    databaseUrl: store === JSONL ? undefined : store,
    ledgerPath: resolve(root, config.ledger_path),
    eventsDir: resolve(root, config.events_dir),
    cacheDir: join(root, 'ledger', '.cache'),
    logsDir: join(root, 'ledger', 'logs'),
    localDir: join(root, LOCAL_DIR),
    outboxDir: join(root, LOCAL_DIR, 'outbox'),
    newsPath: join(root, LOCAL_DIR, 'news'),
    copyDir: copyDirOf(root),
  };
}

/** A config that was named, and so must exist. */
export function loadConfigFile(file: string): ParsedConfig {
  const { text, problem = 'does not exist' } = readText(file, LIMITS.settingsBytes) ?? {};
  if (text === undefined) throw new WatcherError('bad_input', `${file} ${problem}; name a config file`);
  return parseConfig(text, file);
}

/** A mistyped workspace must not look like one with nothing pending. */
export function assertWorkspaceExists({ root }: Workspace): void {
  try {
    if (statSync(root, { throwIfNoEntry: false }) || hasCopy(root)) return;
  } catch {
    return; // It may exist. Reading the ledger will say what is wrong.
  }
  throw new WatcherError('bad_input', `the workspace ${root} does not exist; check -C and WATCHER_WORKSPACE`);
}

/** Relative with `/` if inside `root`, else absolute. In this form a workspace's ledger can be moved with it. */
export function shortPath(root: string, absolutePath: string): string {
  const inside = relative(root, absolutePath).split(sep).join('/');
  return inside === '..' || inside.startsWith('../') || isAbsolute(inside) ? absolutePath : inside || '.';
}
