import { statSync } from 'node:fs';
import { relative } from 'node:path';
import picomatch from 'picomatch';
import { causeOf } from '../../domain/errors.js';
import type { Found, LogFinding, SourceFinding } from '../../domain/gate/findings.js';
import { LIMITS } from '../../domain/limits.js';
import type { CitedLog, ClaimedPath, EmptySource } from '../../domain/report/report.js';
import { readText } from '../files/read.js';
import { matcher, type WalkOptions, walkFiles } from '../files/walk.js';
import { isWithin, type Roots } from './roots.js';

type Present = Extract<Found, { state: 'present' }>;

/** Any table changes such a file. A folder has the size 0. */
function isDatabase(place: Found): boolean {
  return place.state === 'present' && place.size > 0 && /\.(db3?|sqlite3?|duckdb)$/i.test(place.realPath);
}

/** Finds the artifacts, logs and sources that a worker's report names. */
export class EvidenceFiles {
  readonly #roots: Roots;
  readonly #isOurs: (realPath: string) => boolean;
  readonly #texts = new Map<string, { text?: string; problem?: string }>();

  /** The ledger and the markers change with every task, so they are evidence of none. */
  constructor(roots: Roots, isOurs: (realPath: string) => boolean) {
    this.#roots = roots;
    this.#isOurs = isOurs;
  }

  /** Undefined for a file of our own. A folder or a pattern is as good as its best file. */
  artifact(claimed: ClaimedPath, sinceMs: number): Found | undefined {
    const literal = this.#roots.find(claimed);
    const { found, matches } =
      literal.state === 'absent'
        ? this.#pattern(claimed.path, literal)
        : { found: literal, matches: undefined };
    if (found.state !== 'present') return found;
    if (this.#isOurs(found.realPath)) return undefined;

    const best = { mtimeMs: 0, size: 0, any: false };
    const walked = this.#walk(
      found,
      (name) => name === '.git',
      (path, { mtimeMs, size }) => {
        if (matches && !matches(relative(found.realPath, path))) return false;
        const isBetter = mtimeMs >= sinceMs ? true : best.mtimeMs < sinceMs && size > 0;
        if (isBetter || !best.any) Object.assign(best, { mtimeMs, size, any: true });
        return mtimeMs >= sinceMs && size > 0;
      },
    );
    if (walked.state !== 'present') return walked;
    if (!best.any) return matches ? literal : found;
    return { ...found, path: matches ? claimed.path : found.path, mtimeMs: best.mtimeMs, size: best.size };
  }

  log(cited: CitedLog): LogFinding {
    const found = this.#roots.find(cited);
    if (found.state !== 'present') return { ...found, cited };
    if (this.#isOurs(found.realPath))
      return { path: found.path, state: 'absent', problem: 'is a marker or the ledger, not a log', cited };
    const { text, problem } = this.#textOf(found.realPath);
    return { ...found, cited, text, unread: problem };
  }

  source({ scope, pattern, latest }: EmptySource): SourceFinding {
    const matches = matcher(pattern);
    let newest: SourceFinding['newest'];
    const found = scope.map((claimed) => {
      const place = this.#roots.find(claimed);
      if (place.state !== 'present' || isDatabase(place)) return place;
      return this.#walk(
        place,
        (name) => name.startsWith('.'),
        (path, { mtimeMs }) => {
          const inside = relative(place.realPath, path);
          const shown = inside === '' ? place.path : `${place.path.replace(/\/$/, '')}/${inside}`;
          const isItem = inside === '' || matches(inside) || matches(shown);
          if (isItem && mtimeMs > (newest?.mtimeMs ?? Number.NEGATIVE_INFINITY))
            newest = { path: shown, mtimeMs };
          return false;
        },
      );
    });

    const folders = found.flatMap((place) => (place.state === 'present' ? place.realPath : []));
    const item =
      typeof latest === 'object'
        ? [undefined, ...folders].map((folder) => this.#roots.find(latest, folder))
        : [];
    const inScope = item.find(
      (each) => each.state === 'present' && folders.some((folder) => isWithin(each.realPath, folder)),
    );
    return { scope: found, isDatabase: found.length > 0 && found.every(isDatabase), latest: inScope, newest };
  }

  /** A report may cite one log a hundred times. */
  #textOf(realPath: string): { text?: string; problem?: string } {
    const content = this.#texts.get(realPath) ??
      readText(realPath, LIMITS.workerFileBytes) ?? { problem: 'is gone' };
    this.#texts.set(realPath, content);
    return content;
  }

  #pattern(path: string, literal: Found): { found: Found; matches?: (path: string) => boolean } {
    if (!/[*{]/.test(path)) return { found: literal };
    const { base, glob } = picomatch.scan(path);
    const found = this.#roots.find({ path: base || '.', spellings: [] });
    return { found: found.state === 'present' ? found : literal, matches: matcher(glob) };
  }

  /** Gives the place back, or why it could not be looked through. A file is walked as itself. */
  #walk(place: Present, skipName: (name: string) => boolean, visit: WalkOptions['visit']): Found {
    try {
      const stats = statSync(place.realPath);
      if (stats.isFile()) visit(place.realPath, stats);
      if (!stats.isDirectory()) return place;
      const skip = (path: string, name: string): boolean => skipName(name) || this.#isOurs(path);
      if (walkFiles(place.realPath, { maxEntries: LIMITS.folderEntries, skip, visit })) return place;
      return {
        path: place.path,
        state: 'absent',
        problem: `has over ${LIMITS.folderEntries} entries; name a smaller folder`,
      };
    } catch (error) {
      return { path: place.path, state: 'absent', problem: `cannot be looked through (${causeOf(error)})` };
    }
  }
}
