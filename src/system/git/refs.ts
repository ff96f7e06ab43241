import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { FILE_CLOCK_TICK_MS } from '../../domain/detection/leftovers.js';
import { findCheckout, firstLine } from './checkout.js';
import type { Git } from './git.js';

export interface Ref {
  /** As a person writes it: `main`, or `origin/main`. */
  readonly name: string;
  readonly commit: string;
}

const USUAL_TRUNKS = ['main', 'master', 'trunk', 'develop', 'dev'];

/** A repository's branches, local and fetched, at one moment. */
export class Refs {
  readonly #git: Git;
  /** By the branch's name without its remote. The local one comes first. */
  readonly #byBranch = new Map<string, Ref[]>();
  readonly #remoteDefaults: string[] = [];
  readonly #checkedOut: string | undefined;

  /** `git` has to be in the main checkout. */
  constructor(git: Git) {
    this.#git = git;
    for (const line of git.lines(
      'for-each-ref',
      '--format=%(objectname) %(refname) %(symref) %(HEAD)',
      'refs/heads',
      'refs/remotes',
    )) {
      const [commit = '', ref = '', target, head] = line.split(' ');
      const branch = branchOf(ref);
      if (head === '*') this.#checkedOut = branch;
      if (target) this.#remoteDefaults.push(branchOf(target));
      else
        this.#byBranch.set(branch, [
          ...this.copiesOf(branch),
          { name: ref.replace(/^refs\/\w+\//, ''), commit },
        ]);
    }
  }

  /** The local branch of that name, and each remote's. */
  copiesOf(branch: string): Ref[] {
    return this.#byBranch.get(branch) ?? [];
  }

  /** Every ref that a merge into this base may have reached. A base that is no branch stands for its one commit. */
  basesFor(base: string): Ref[] {
    const short = base.replace(/^refs\/(heads|remotes)\//, '');
    if (this.copiesOf(short).length > 0) return this.copiesOf(short);
    const siblings = this.copiesOf(short.slice(short.indexOf('/') + 1));
    const named = siblings.find(({ name }) => name === short);
    if (named) return [named, ...siblings.filter((ref) => ref !== named)];
    const commit = this.#git.commitOf(base);
    return commit ? [{ name: base, commit }] : [];
  }

  /** The branch that the main checkout has, else the remote's default. */
  defaultBaseFor(branch: string): string | undefined {
    return [this.#checkedOut, ...this.#remoteDefaults].find((name) => name !== undefined && name !== branch);
  }

  /** For a branch that was given no base: all that may be one. A trunk has none. */
  likelyBasesFor(branch: string): Ref[] {
    const trunks = [...this.#remoteDefaults, ...USUAL_TRUNKS];
    if (trunks.includes(branch)) return [];
    return [...new Set([this.defaultBaseFor(branch), ...trunks])].flatMap((name) =>
      name ? this.copiesOf(name) : [],
    );
  }
}

function branchOf(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
}

/** The folders that have a branch checked out, by that branch. One in mid-rebase is detached, and still counts. */
export function worktreesByBranch(git: Git, mainCheckout: string): [branch: string, folder: string][] {
  return git
    .text('worktree', 'list', '--porcelain')
    .split('\n\n')
    .flatMap((entry, index): [string, string][] => {
      // With a separate git folder, git names that folder in the main checkout's place.
      const folder = index === 0 ? mainCheckout : /^worktree (.*)/.exec(entry)?.[1];
      if (folder === undefined) return [];
      const branch = /^branch refs\/heads\/(.*)/m.exec(entry)?.[1] ?? branchBeingRebased(folder);
      return branch === undefined ? [] : [[branch, folder]];
    });
}

function branchBeingRebased(folder: string): string | undefined {
  const checkout = findCheckout(folder);
  if (checkout?.root !== folder) return undefined;
  const names = ['rebase-merge', 'rebase-apply'].map((kind) =>
    firstLine(join(checkout.gitDir, kind, 'head-name')),
  );
  return names.find(Boolean)?.replace('refs/heads/', '');
}

/**
 * Changes whenever a branch, a HEAD or a worktree may have, and costs no process: git replaces a ref by renaming, which
 * dates its folder. Undefined just after a change, when a second one could still get the same date.
 */
export function refsStamp(commonDir: string): string | undefined {
  const inside = (folder: string): string[] => {
    const path = join(commonDir, folder);
    const entries = existsSync(path) ? readdirSync(path, { withFileTypes: true }) : [];
    return entries.flatMap((entry) => (entry.isDirectory() ? `${folder}/${entry.name}` : []));
  };
  const folders = ['refs/heads', 'refs/remotes'];
  for (const folder of folders) folders.push(...inside(folder));
  const heads = inside('worktrees').flatMap((folder) => [`${folder}/HEAD`, `${folder}/gitdir`]);
  const tables = existsSync(join(commonDir, 'reftable'))
    ? inside('worktrees').map((folder) => `${folder}/reftable`)
    : [];
  const times = ['HEAD', 'packed-refs', 'reftable', 'worktrees', ...folders, ...heads, ...tables].map(
    (name) => statSync(`${commonDir}/${name}`, { throwIfNoEntry: false })?.mtimeMs ?? 0,
  );
  const isSettled = times.every((ms) => Math.abs(Date.now() - ms) > 2 * FILE_CLOCK_TICK_MS);
  return isSettled ? String(crc32(times.join())) : undefined;
}
