import { basename, dirname, resolve } from 'node:path';
import { causeOf } from '../domain/errors.js';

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
  const wanted = new WantedPaths();
  const folders = wanted.replace(paths);
  const { watch } = await import('chokidar');
  if (until.aborted) return { follow: () => {} };

  const watcher = watch(folders, {
    ignoreInitial: true,
    atomic: false,
    ignored: (path) => !wanted.has(resolve(path)),
  });
  watcher.on('all', (_event, path) => wake(path.normalize('NFC')));
  watcher.on('error', (error) => onWarning?.(`file notifications failed (${causeOf(error)}); sweeps go on`));
  await new Promise<void>((proceed) => {
    until.addEventListener('abort', () => watcher.close().then(proceed, proceed), { once: true });
    if (folders.length === 0) proceed();
    else watcher.once('ready', proceed).once('error', () => proceed());
  });
  return {
    follow(paths) {
      const added = wanted.replace(paths);
      if (added.length > 0 && !until.aborted) watcher.add(added);
    },
  };
}

/** Every other name is ignored: one that is not makes chokidar read its whole folder again. */
class WantedPaths {
  #files = new Set<string>();
  readonly #folders = new Set<string>();

  /** Returns the folders that are new. */
  replace(files: readonly string[]): string[] {
    this.#files = new Set(files.map((path) => path.normalize('NFC')));
    const added = [...new Set(files.map(dirname))].filter((folder) => !this.#folders.has(folder));
    for (const folder of added) this.#folders.add(folder);
    return added;
  }

  has(path: string): boolean {
    if (this.#files.has(path.normalize('NFC')) || this.#folders.has(path)) return true;
    // Linux reports a folder's deletion as a child with the folder's own name. Without it chokidar goes deaf.
    return this.#folders.has(dirname(path)) && basename(path) === basename(dirname(path));
  }
}
