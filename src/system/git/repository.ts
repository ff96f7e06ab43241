import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod/mini';
import type { BranchState } from '../../domain/branch/work.js';
import { WatcherError } from '../../domain/errors.js';
import type { Work } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import { debug } from '../debug.js';
import { readCacheFile, writeCacheFile } from '../workspace/cache-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { findCheckout } from './checkout.js';
import type { Git } from './git.js';
import type { Ref } from './refs.js';
import { Refs, refsStamp, worktreesByBranch } from './refs.js';
import { surveyBranch } from './survey.js';

/** What git last answered about one task's branch. */
interface Answer {
  /** The repository's `refsStamp` at the time, and the task's side of the question. */
  readonly asOf: string;
  /** The whole question. When other refs have moved and this is the same, the answer still holds. */
  readonly question: number;
  readonly state: BranchState;
  /** The last work with changes, which outlasts the branch. */
  readonly lastWork?: Work;
}

interface Remembered {
  worktrees?: { asOf: string; list: [branch: string, folder: string][] };
  answers: [subject: string, answer: Answer][];
}

const MOST_ANSWERS = 2000;

/**
 * One repository at one moment. Git's files only tell whether a ref has moved. If one has, git answers; if none has,
 * the cache does, and no process is started.
 */
export class Repository {
  readonly git: Git;
  readonly #workspace: Workspace;
  readonly #cacheFile: string;
  readonly #stamp: string | undefined;
  readonly #answers: Map<string, Answer>;
  #worktrees: Remembered['worktrees'];
  #refs: Refs | undefined;
  #hasListedWorktrees = false;
  #isSavePending = false;

  constructor(workspace: Workspace, git: Git) {
    this.git = git;
    this.#workspace = workspace;
    this.#cacheFile = `git-${crc32(git.folder).toString(16)}.json`;
    this.#stamp = stampOf(git.folder);
    const file = readCacheFile(workspace, this.#cacheFile, z.tuple([z.number(), z.string()]));
    const known: Remembered = file && file[0] === crc32(file[1]) ? JSON.parse(file[1]) : { answers: [] };
    this.#answers = new Map(known.answers);
    this.#worktrees = known.worktrees;
  }

  get refs(): Refs {
    this.#refs ??= new Refs(this.git);
    return this.#refs;
  }

  worktreeOf(branch: string): string | undefined {
    if (!this.#hasListedWorktrees && (this.#stamp === undefined || this.#worktrees?.asOf !== this.#stamp)) {
      this.#worktrees = { asOf: this.#stamp ?? '', list: worktreesByBranch(this.git, this.git.folder) };
      this.#hasListedWorktrees = true;
      this.#saveSoon();
    }
    return this.#worktrees?.list.find(
      ([name, folder]) => name === branch && existsSync(`${folder}/.git`),
    )?.[1];
  }

  basesOf({ assignment: { base } }: Task, branch: string): Ref[] {
    const bases = base === undefined ? this.refs.likelyBasesFor(branch) : this.refs.basesFor(base);
    return bases.filter(({ name }) => name !== branch);
  }

  stateOf(task: Task, branch: string): BranchState {
    const { base, baseTips = [] } = task.assignment;
    const subject = `${task.id} ${branch} ${base}`;
    const asOf = `${this.#stamp} ${baseTips} ${task.work?.tip}`;
    const last = this.#answers.get(subject);
    if (last?.asOf === asOf && this.#stamp !== undefined) return last.state;

    const [copies, bases] = [this.refs.copiesOf(branch), this.basesOf(task, branch)];
    const question = crc32(JSON.stringify([copies, bases, baseTips, task.work?.tip]));
    const seen = [last?.lastWork, task.work].flatMap((work) => work ?? []);
    let state = last?.question === question ? last.state : undefined;
    if (bases[0])
      state ??= surveyBranch(this.git, {
        branch,
        base: base ?? bases[0].name,
        copies,
        bases,
        basesAtStart: baseTips,
        countsEmptyCommits: base === undefined,
        seen,
      });
    else if (base === undefined) state = { exists: copies.length > 0 };
    else
      throw new WatcherError(
        'git_unavailable',
        `the base ${base} is not in ${this.git.folder}; fetch it, or record the task with another --base`,
      );

    this.#answers.delete(subject);
    this.#answers.set(subject, {
      asOf,
      question,
      state,
      lastWork: state.work?.files ? state.work : last?.lastWork,
    });
    this.#saveSoon();
    return state;
  }

  /** Once for all the tasks of a report. */
  #saveSoon(): void {
    if (this.#isSavePending) return;
    this.#isSavePending = true;
    queueMicrotask(() => {
      this.#isSavePending = false;
      const known: Remembered = {
        worktrees: this.#worktrees,
        answers: [...this.#answers].slice(-MOST_ANSWERS),
      };
      const json = JSON.stringify(known);
      try {
        writeCacheFile(this.#workspace, this.#cacheFile, [crc32(json), json]);
      } catch (error) {
        debug("remembering git's answers", error);
      }
    });
  }
}

function stampOf(folder: string): string | undefined {
  try {
    const checkout = findCheckout(folder);
    // A bare repository is its own git folder.
    const commonDir = checkout?.root === folder ? checkout.commonDir : folder;
    return existsSync(join(commonDir, 'HEAD')) ? refsStamp(commonDir) : undefined;
  } catch {
    return undefined; // Git will say what is wrong.
  }
}
