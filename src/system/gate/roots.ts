import { readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { causeOf, errnoOf } from '../../domain/errors.js';
import type { Found } from '../../domain/gate/findings.js';
import type { ClaimedPath } from '../../domain/report/report.js';
import { comparable } from '../../domain/report/words.js';

const MAX_PATH_DEPTH = 200;

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** With links resolved, as far as the path exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/** The folders that the gate may read. Every path that a worker has named is looked up through here. */
export class Roots {
  readonly #roots: readonly string[];
  readonly #workDirs: readonly [string, ...string[]];
  readonly #namesIn = new Map<string, Map<string, string>>();

  /** An expected path is a root as the dispatcher named it, not where a link in its place leads. */
  constructor(
    folders: readonly string[],
    expectedPaths: readonly string[],
    workDirs: readonly [string, ...string[]],
  ) {
    const expected = expectedPaths.map((path) => join(realPathOf(dirname(path)), basename(path)));
    this.#roots = [...folders.map(realPathOf), ...expected];
    this.#workDirs = workDirs;
  }

  /** Finds a path by the first of its spellings that exists. A folder gets its own time, and a size of 0. */
  find(claimed: ClaimedPath, folder?: string): Found {
    const [first, ...others] = folder === undefined ? this.#workDirs : [folder];
    // Both folders may have the file, and then the worker has written the newer one.
    return others
      .map((other) => this.#findIn(other, claimed))
      .reduce(
        (best, found) =>
          found.state === 'present' && (best.state !== 'present' || found.mtimeMs > best.mtimeMs)
            ? found
            : best,
        this.#findIn(first, claimed),
      );
  }

  #findIn(folder: string, { path, spellings }: ClaimedPath): Found {
    for (const spelling of new Set(spellings)) {
      const found = this.#look(spelling, folder);
      if (found.state === 'present') return found;
    }
    return this.#look(path, folder);
  }

  #look(path: string, folder: string): Found {
    const absolute = resolve(folder, path.replace(/^~(?=\/)/, homedir()));
    if (absolute.split(sep).length > MAX_PATH_DEPTH) return { path, state: 'absent' };
    const realPath = this.#resolve(absolute);
    if (!this.#holds(realPath)) return { path, state: 'outside' };
    try {
      const stats = statSync(realPath);
      return {
        path,
        state: 'present',
        realPath,
        mtimeMs: stats.mtimeMs,
        size: stats.isFile() ? stats.size : 0,
      };
    } catch (error) {
      const isAbsent = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(errnoOf(error) ?? '');
      return {
        path,
        state: 'absent',
        problem: isAbsent ? undefined : `cannot be checked (${causeOf(error)})`,
      };
    }
  }

  /** A name that is not there as typed may be there decomposed, in another case, or with full-width punctuation. */
  #resolve(path: string): string {
    try {
      return realpathSync.native(path);
    } catch {
      const parent = this.#resolve(dirname(path));
      const name = this.#holds(parent) ? this.#names(parent).get(comparable(basename(path))) : undefined;
      return name === undefined ? join(parent, basename(path)) : realPathOf(join(parent, name));
    }
  }

  #names(folder: string): Map<string, string> {
    let names = this.#namesIn.get(folder);
    if (!names) {
      names = new Map();
      this.#namesIn.set(folder, names);
      try {
        for (const name of readdirSync(folder).sort()) names.set(comparable(name), name);
      } catch {
        // Then nothing is in it by any spelling, and the look at the path itself says why.
      }
    }
    return names;
  }

  #holds(realPath: string): boolean {
    return this.#roots.some((root) => isWithin(realPath, root));
  }
}
