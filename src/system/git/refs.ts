import { join } from 'node:path';
import { orUndefined } from '../debug.js';
import { findCheckout, firstLine, isBare } from './checkout.js';
import { Git } from './git.js';

export interface Ref {
  /** As a person writes it: `main`, or `origin/main`. */
  readonly name: string;
  readonly commit: string;
}

const USUAL_TRUNKS = ['main', 'master', 'trunk', 'develop', 'dev'];

let lastListed: { folder: string; stamp: string | undefined; lines: string[] } | undefined;

/** A repository's branches, local and fetched, at one moment. */
export class Refs {
  readonly #git: Git;
  /** By the branch's name without its remote. The local one comes first. */
  readonly #byBranch = new Map<string, Ref[]>();
  /** Of the bases that are no branch. */
  readonly #commits = new Map<string, string | undefined>();
  readonly #remoteDefaults: string[] = [];
  readonly #checkedOut: string | undefined;

  /** `git` has to be in the main checkout. `stamp` is its `refsStamp`. */
  constructor(git: Git, stamp?: string) {
    this.#git = git;
    for (const line of listRefs(git, stamp)) {
      const [commit = '', ref = '', pointsAt, head] = line.split(' ');
      const branch = branchOf(ref);
      const name = ref.replace(/^refs\/\w+\//, '');
      if (head === '*') this.#checkedOut = branch;
      if (pointsAt) this.#remoteDefaults.push(branchOf(pointsAt));
      else this.#byBranch.set(branch, [...this.copiesOf(branch), { name, commit }]);
    }
  }

  /** The local branch of that name, and each remote's. */
  copiesOf(branch: string): Ref[] {
    return this.#byBranch.get(branch) ?? [];
  }

  hasLocal(branch: string): boolean {
    return this.copiesOf(branch)[0]?.name === branch;
  }

  /** Every ref that a merge into this base may have reached. A base that is no branch stands for its one commit. */
  basesFor(base: string): Ref[] {
    const short = base.replace(/^refs\/(heads|remotes)\//, '');
    if (this.copiesOf(short).length > 0) return this.copiesOf(short);
    // As in `origin/main`, whose siblings are `main` and `upstream/main`.
    const siblings = this.copiesOf(short.slice(short.indexOf('/') + 1));
    const named = siblings.find(({ name }) => name === short);
    if (named) return [named, ...siblings.filter((ref) => ref !== named)];
    if (!this.#commits.has(base)) this.#commits.set(base, this.#git.commitOf(base));
    const commit = this.#commits.get(base);
    return commit ? [{ name: base, commit }] : [];
  }

  /** The branch that the main checkout has, else the remote's default. */
  defaultBaseFor(branch: string): string | undefined {
    return [this.#checkedOut, ...this.#remoteDefaults].find((name) => name !== undefined && name !== branch);
  }

  isTrunk(branch: string): boolean {
    return this.#remoteDefaults.includes(branch) || USUAL_TRUNKS.includes(branch);
  }

  /** For a branch that was given no base: all that may be one. A trunk has none. */
  likelyBasesFor(branch: string): Ref[] {
    if (this.isTrunk(branch)) return [];
    return [...new Set([this.defaultBaseFor(branch), ...this.#remoteDefaults, ...USUAL_TRUNKS])].flatMap(
      (name) => (name ? this.copiesOf(name) : []),
    );
  }
}

/** Checking a list asks three times for each of its tasks, so the last answer is kept while no ref moves. */
function listRefs(git: Git, stamp: string | undefined): string[] {
  if (stamp === undefined || lastListed?.stamp !== stamp || lastListed.folder !== git.folder) {
    const format = '--format=%(objectname) %(refname) %(symref) %(HEAD)';
    lastListed = {
      folder: git.folder,
      stamp,
      lines: git.lines('for-each-ref', format, 'refs/heads', 'refs/remotes'),
    };
  }
  return lastListed.lines;
}

function branchOf(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
}

/** Undefined if HEAD is detached. Its file saves a process, except with reftable, where that names no real branch. */
export function currentBranch(git: Git): string | undefined {
  const checkout = findCheckout(git.folder);
  const inFile =
    checkout && firstLine(join(checkout.gitDir, 'HEAD'))?.match(/^ref: refs\/heads\/([^.].*)/)?.[1];
  return inFile ?? git.find('symbolic-ref', '--quiet', 'HEAD')?.replace('refs/heads/', '');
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

/** The folder with the owner's own files. In a bare layout that is the worktree of the default branch, if it has one. */
export function mainFolderOf(repo: string): string {
  if (!isBare(repo)) return repo;
  const git = new Git(repo);
  const inWorktree = orUndefined(() => {
    const trunk = git.find('symbolic-ref', '--quiet', '--short', 'HEAD');
    return worktreesByBranch(git, repo).find(([branch]) => branch === trunk)?.[1];
  });
  return inWorktree ?? repo;
}

function branchBeingRebased(folder: string): string | undefined {
  const checkout = findCheckout(folder);
  if (checkout?.root !== folder) return undefined;
  const names = ['rebase-merge', 'rebase-apply'].map((kind) =>
    firstLine(join(checkout.gitDir, kind, 'head-name')),
  );
  return names.find(Boolean)?.replace('refs/heads/', '');
}
