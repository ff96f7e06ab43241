import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { DAY_MS } from '../../domain/time.js';
import type { Entry } from './belongings.js';
import type { Git } from './git.js';
import { notesFolderOf } from './worktrees.js';

const FOLDER = 'watcher-saved';
const REFS = 'refs/watcher/saved';
const OWNER_ONLY = 0o700;
const SAVED_DAYS = 30;

/** What `clean` has saved in a repository: plain files and refs, whose names begin with the day. */
export class Saved {
  readonly #git: Git;
  readonly #folder: string;

  constructor(git: Git) {
    this.#git = git;
    this.#folder = join(dirname(notesFolderOf(git)), FOLDER);
  }

  refFor(taskId: string, commit: string): string {
    return `${REFS}/${nameFor(taskId)}-${commit.slice(0, 12)}`;
  }

  /** One that does not exist yet. */
  folderFor(taskId: string): string {
    const first = join(this.#folder, nameFor(taskId));
    let folder = first;
    for (let count = 2; existsSync(folder); count++) folder = `${first}.${count}`;
    return folder;
  }

  addCommit(ref: string, commit: string): void {
    this.#git.run(['update-ref', ref, commit]);
  }

  /** All of them, or none. */
  addFiles(folder: string, worktree: string, entries: readonly Entry[]): void {
    try {
      for (const entry of entries) copyForOwner(worktree, folder, entry);
    } catch (error) {
      this.remove(folder);
      throw error;
    }
  }

  /** The folders and refs that have had their time. */
  expired(): string[] {
    const folders = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    const refs = this.#git.lines('for-each-ref', '--format=%(refname:lstrip=3)', REFS);
    return [
      ...folders.filter(isExpired).map((name) => join(this.#folder, name)),
      ...refs.filter(isExpired).map((name) => `${REFS}/${name}`),
    ];
  }

  remove(place: string): void {
    if (place.startsWith(REFS)) this.#git.run(['update-ref', '--no-deref', '-d', place]);
    else rmSync(place, { recursive: true, force: true });
  }
}

/** Ignored files are where secrets are kept. A link stays a link. */
function copyForOwner(worktree: string, folder: string, { path, stats }: Entry): void {
  const [from, to] = [join(worktree, path), join(folder, path)];
  mkdirSync(stats.isDirectory() ? to : dirname(to), { recursive: true, mode: OWNER_ONLY });
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  if (!stats.isFile()) return;
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  chmodSync(to, (stats.mode & OWNER_ONLY) | constants.S_IRUSR);
}

/** Fit for a file and for a ref. */
function nameFor(taskId: string): string {
  return `${new Date().toISOString().slice(0, 10)}-${taskId.replace(/[^\p{L}\p{N}-]/gu, '_')}`;
}

/** The days count from the end of the one in its name. A name without one is not ours. */
function isExpired(name: string): boolean {
  const day = /^\d{4}-\d\d-\d\d(?=-)/.exec(name)?.[0];
  return day !== undefined && Date.now() > Date.parse(day) + (SAVED_DAYS + 1) * DAY_MS;
}
