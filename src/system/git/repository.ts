import { existsSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import type { Work } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import type { BranchState } from '../../domain/tasks/work.js';
import { despiteFailure, orUndefined } from '../debug.js';
import { readCacheFile, writeCacheFile } from '../workspace/cache-file.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Git } from './git.js';
import { type Ref, Refs, worktreesByBranch } from './refs.js';
import { refsStamp } from './refs-stamp.js';
import type { BranchQuestion } from './survey.js';
import { Surveys } from './surveys.js';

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
/** `Remembered` as JSON, behind its checksum, which is quicker to test than its shape. */
const cacheSchema = z.tuple([z.number(), z.string()]);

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
  readonly #surveys: Surveys;
  #worktrees: Remembered['worktrees'];
  #refs: Refs | undefined;
  #hasListedWorktrees = false;
  #isSavePending = false;

  /** `expected` are the tasks that may be asked about next, in their order. */
  constructor(workspace: Workspace, git: Git, expected: () => Task[] = () => []) {
    this.git = git;
    this.#surveys = new Surveys(git, () => expected().flatMap((task) => this.#unanswered(task) ?? []));
    this.#workspace = workspace;
    this.#cacheFile = `git-${crc32(git.folder).toString(16)}.json`;
    // If its files cannot be read, git will say what is wrong.
    this.#stamp = orUndefined(() => refsStamp(git.folder));
    const [checksum, json = ''] = readCacheFile(workspace, this.#cacheFile, cacheSchema) ?? [];
    const known: Remembered = checksum === crc32(json) ? JSON.parse(json) : { answers: [] };
    this.#answers = new Map(known.answers);
    this.#worktrees = known.worktrees;
  }

  get refs(): Refs {
    this.#refs ??= new Refs(this.git, this.#stamp);
    return this.#refs;
  }

  worktreeOf(branch: string): string | undefined {
    const isCurrent = this.#hasListedWorktrees || (this.#stamp && this.#worktrees?.asOf === this.#stamp);
    if (!isCurrent) {
      this.#worktrees = { asOf: this.#stamp ?? '', list: worktreesByBranch(this.git, this.git.folder) };
      this.#hasListedWorktrees = true;
      this.#saveSoon();
    }
    return this.#worktrees?.list.find(
      ([name, folder]) => name === branch && existsSync(`${folder}/.git`),
    )?.[1];
  }

  basesOf(task: Task, branch: string): Ref[] {
    const base = this.#baseNow(task, branch);
    const bases = base === undefined ? this.refs.likelyBasesFor(branch) : this.refs.basesFor(base);
    return bases.filter(({ name }) => name !== branch);
  }

  stateOf(task: Task, branch: string): BranchState {
    const subject = subjectOf(task, branch);
    const asOf = `${this.#stamp} ${task.assignment.baseTips ?? []} ${task.work?.tip}`;
    const last = this.#answers.get(subject);
    if (last?.asOf === asOf && this.#stamp !== undefined) return last.state;

    const question = this.#checksumOf(task, branch);
    const state = last?.question === question ? last.state : this.#survey(task, branch);
    const lastWork = state.work?.files ? state.work : last?.lastWork;
    // Deleted first, so that the latest answers come last, and are the ones to be kept.
    this.#answers.delete(subject);
    this.#answers.set(subject, { asOf, question, state, lastWork });
    this.#saveSoon();
    return state;
  }

  /** A base that was there and is gone, as a stacked branch's is after its merge, gives way to the default one. */
  #baseNow({ assignment: { base, baseTips = [] } }: Task, branch: string): string | undefined {
    const isGone = base !== undefined && baseTips.length > 0 && this.refs.basesFor(base).length === 0;
    return isGone ? (this.refs.defaultBaseFor(branch) ?? base) : base;
  }

  #checksumOf(task: Task, branch: string): number {
    const refs = [this.refs.copiesOf(branch), this.basesOf(task, branch)];
    return crc32(JSON.stringify([refs, task.assignment.baseTips ?? [], task.work?.tip]));
  }

  #unanswered(task: Task): BranchQuestion | undefined {
    const { branch } = task.assignment;
    if (!branch || this.#answers.get(subjectOf(task, branch))?.question === this.#checksumOf(task, branch))
      return undefined;
    return this.#questionOf(task, branch);
  }

  /** Undefined if it has no base here. */
  #questionOf(task: Task, branch: string): BranchQuestion | undefined {
    const base = this.#baseNow(task, branch);
    const bases = this.basesOf(task, branch);
    if (!bases[0]) return undefined;
    const seen = [this.#answers.get(subjectOf(task, branch))?.lastWork, task.work].flatMap(
      (work) => work ?? [],
    );
    // Of a base that is gone, the forks that were seen are the latest trace.
    const traces = base === task.assignment.base ? [] : seen.map(({ fork }) => fork);
    return {
      branch,
      base: base ?? bases[0].name,
      isBare: base === undefined,
      copies: this.refs.copiesOf(branch),
      bases,
      basesAtStart: [...(task.assignment.baseTips ?? []), ...traces],
      seen,
    };
  }

  #survey(task: Task, branch: string): BranchState {
    const question = this.#questionOf(task, branch);
    if (question) {
      const isLocal = this.refs.hasLocal(question.bases[0]?.name ?? '');
      return { ...this.#surveys.of(question), hasForeignBase: !isLocal };
    }
    const base = this.#baseNow(task, branch);
    if (base === undefined) return { exists: this.refs.copiesOf(branch).length > 0 };
    throw new WatcherError(
      'git_unavailable',
      `the base ${base} is not in ${this.git.folder}; fetch it, or record the task with another --base`,
    );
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
      despiteFailure("remembering git's answers", () =>
        writeCacheFile(this.#workspace, this.#cacheFile, [crc32(json), json]),
      );
    });
  }
}

function subjectOf({ id, assignment }: Task, branch: string): string {
  return `${id} ${branch} ${assignment.base}`;
}
