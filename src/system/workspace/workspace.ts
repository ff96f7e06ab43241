import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type ParsedConfig, parseConfig } from '../../domain/config/config.js';
import { CONFIG_FILE, JSONL } from '../../domain/config/names.js';
import { storeAddress } from '../../domain/config/setting.js';
import { WatcherError } from '../../domain/errors.js';
import { validate } from '../../domain/input/fields.js';
import { LIMITS } from '../../domain/limits.js';
import { readText } from '../files/read.js';
import { worktreesOfBare } from '../git/checkout.js';
import { CACHE_DIR, copyDirOf, hasCopy, LOCAL_DIR, storeInEnvironment } from './find-workspace.js';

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
  /** Landings that the ledger may not have yet. The folder is there only while there are any. */
  readonly landingsDir: string;
  /** With a database, `watch` writes this file at each change. */
  readonly newsPath: string;
  /** In a git repository, the folder inside `.git` that has copies of the ledger and of `localDir`. */
  readonly copyDir: string | undefined;
}

/** Where the output of a task's worker, of its check and of preparing its folders are kept. */
export function logPathsOf(
  { logsDir }: Workspace,
  taskId: string,
): Record<'worker' | 'check' | 'setup', string> {
  const inFolder = (folder: string): string => join(logsDir, folder, `${taskId}.log`);
  return { worker: inFolder('.'), check: inFolder('checks'), setup: inFolder('setup') };
}

export function loadWorkspace(root: string): Workspace {
  if (existsSync(root) && !statSync(root).isDirectory()) {
    throw new WatcherError(
      'bad_input',
      `the workspace ${root} is not a folder; name the folder that holds the ledger`,
    );
  }
  const file = join(root, CONFIG_FILE);
  const found = readText(file, LIMITS.settingsBytes);
  const { text = '', problem } = found ?? {};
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
    configWarnings: found ? parsed.configWarnings : configPassedOver(root),
    root,
    databaseUrl: store === JSONL ? undefined : store,
    ledgerPath: resolve(root, config.ledger_path),
    eventsDir: resolve(root, config.events_dir),
    cacheDir: join(root, CACHE_DIR),
    logsDir: join(root, 'ledger', 'logs'),
    localDir: join(root, LOCAL_DIR),
    outboxDir: join(root, LOCAL_DIR, 'outbox'),
    landingsDir: join(root, LOCAL_DIR, 'landings'),
    newsPath: join(root, LOCAL_DIR, 'news'),
    copyDir: copyDirOf(root),
  };
}

/** A bare repository is its own workspace, and a config that is committed lies only in its worktrees. */
function configPassedOver(root: string): string[] {
  const configs = worktreesOfBare(root).map((folder) => join(folder, CONFIG_FILE));
  const file = configs.find(existsSync);
  return file
    ? [`${file} is not read, as the workspace of a bare repository is ${root}; link or copy it there`]
    : [];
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
