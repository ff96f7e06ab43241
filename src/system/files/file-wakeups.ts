import { basename, dirname, resolve } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { causeOf } from '../../domain/errors.js';

export interface FileWakeups {
  /** Replaces the files of interest. They and their folders need not exist yet. */
  follow(paths: readonly string[]): void;
}

/**
 * Calls `wake` with the composed (NFC) path of a file that may have changed. Notifications get lost, so this
 * is only ever a hint: callers look at the disk themselves, and sweep.
 */
export async function watchFiles(
  paths: readonly string[],
  wake: (path: string) => void,
  until: AbortSignal,
  onWarning?: (message: string) => void,
): Promise<FileWakeups> {
  const { watch } = await import('chokidar');
  // One for each folder, because closing it gives back all that it holds, which `unwatch` does not.
  const watchers = new Map<string, FSWatcher>();
  let wanted = new Set<string>();

  const watchFolder = (folder: string): FSWatcher => {
    // Linux reports a folder's deletion as a child with the folder's own name. Without it chokidar goes deaf.
    const ownNames = [folder, resolve(folder, basename(folder))];
    // Every other name is ignored: one that is not makes chokidar read its whole folder again.
    const isWanted = (path: string): boolean =>
      ownNames.includes(path) || (dirname(path) === folder && wanted.has(path.normalize('NFC')));
    const ignored = (path: string): boolean => !isWanted(resolve(path));
    // Left to choose, chokidar watches the whole tree on macOS and Windows, and the folder may be a project's top.
    return watch(folder, { backend: 'native', ignoreInitial: true, atomic: false, ignored })
      .on('all', (_event, path) => wake(path.normalize('NFC')))
      .on('error', (error) => onWarning?.(`file notifications failed (${causeOf(error)}); sweeps go on`));
  };

  const follow = (files: readonly string[]): void => {
    wanted = new Set(files.map((path) => path.normalize('NFC')));
    const folders = new Set(until.aborted ? [] : files.map(dirname));
    for (const [folder, watcher] of watchers) {
      if (folders.has(folder)) continue;
      watchers.delete(folder);
      watcher.close().catch(() => {});
    }
    for (const folder of folders) if (!watchers.has(folder)) watchers.set(folder, watchFolder(folder));
  };

  follow(paths);
  await new Promise<void>((proceed) => {
    const stop = (): void => {
      follow([]);
      proceed();
    };
    until.addEventListener('abort', stop, { once: true });
    Promise.all([...watchers.values()].map(readiness)).then(() => proceed());
  });
  return { follow };
}

function readiness(watcher: FSWatcher): Promise<void> {
  return new Promise((proceed) => watcher.once('ready', proceed).once('error', () => proceed()));
}
