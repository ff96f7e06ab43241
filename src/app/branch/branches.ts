import { resolve } from 'node:path';
import { type RepoSettings, settingsOf } from '../../domain/config/repo-settings.js';
import { WatcherError } from '../../domain/errors.js';
import type { Task } from '../../domain/tasks/task.js';
import { type BranchState, isBranchTask, type Tips } from '../../domain/tasks/work.js';
import { forAMoment } from '../../system/for-a-moment.js';
import { repositoryAround } from '../../system/git/checkout.js';
import { Git, gitProblemIn } from '../../system/git/git.js';
import { Repository } from '../../system/git/repository.js';
import type { Workspace } from '../../system/workspace/workspace.js';

/** How long one report may spend on git, for all its tasks. What is not reached is asked by the next. */
const REPORT_MS = 2000;

/** The tasks' repositories and branches, as they are on this machine now. */
export class Branches {
  readonly #workspace: Workspace;
  readonly #listed: () => Task[];
  readonly #repositories = forAMoment(() => ({
    untilMs: Date.now() + REPORT_MS,
    byFolder: new Map<string, Repository>(),
  }));
  readonly #mainCheckouts = forAMoment(() => new Map<string, string | undefined>());

  /** `listed` are the tasks that a report is likely to ask about. */
  constructor(workspace: Workspace, listed: () => Task[]) {
    this.#workspace = workspace;
    this.#listed = listed;
  }

  /** The main checkout. Of a task that was recorded without one, that of the folder where it works. */
  folderOf({ assignment: { repo, dir, worktree } }: Task): string | undefined {
    const { root } = this.#workspace;
    if (repo !== undefined) return resolve(root, repo);
    const known = this.#mainCheckouts();
    const folder = resolve(root, dir ?? worktree ?? '.');
    if (!known.has(folder)) known.set(folder, repositoryAround(folder));
    return known.get(folder);
  }

  /** The config's `gate` and `worktree`, as they are for the task's repository. */
  settingsOf(task: Task): RepoSettings {
    const { config } = this.#workspace;
    return settingsOf(config, Object.keys(config.repos).length > 0 ? this.folderOf(task) : undefined);
  }

  /** For a caller with a time limit of its own. It holds until the running code next waits. */
  answerBy(untilMs: number | undefined): void {
    if (untilMs !== undefined) this.#repositories().untilMs = untilMs;
  }

  /** For the gate and the other commands that need an answer, however long git takes. */
  patientRepository(folder: string): Repository {
    return new Repository(this.#workspace, new Git(folder));
  }

  /** Undefined if the task has no branch in a repository. It never throws. */
  stateOf(task: Task): BranchState | undefined {
    return this.#ask(
      task,
      (repository, branch) => repository.stateOf(task, branch),
      (problem) => ({ exists: true, work: task.work, problem }),
    );
  }

  worktreeOf(task: Task): string | undefined {
    return this.#ask(task, (repository, branch) => repository.worktreeOf(branch));
  }

  /** Where its branch and its bases stand. */
  tipsOf(task: Task): Tips | undefined {
    return this.#ask(task, (repository, branch) => ({
      branch: repository.refs.copiesOf(branch)[0]?.commit,
      bases: [...new Set(repository.basesOf(task, branch).map(({ commit }) => commit))],
    }));
  }

  #ask<Answer>(
    task: Task,
    ask: (repository: Repository, branch: string) => Answer,
    otherwise?: (problem: string) => Answer,
  ): Answer | undefined {
    const { branch } = task.assignment;
    const folder = branch && this.folderOf(task);
    if (!branch || !folder)
      return isBranchTask(task) ? otherwise?.('it was not recorded in a git repository') : undefined;
    const { untilMs, byFolder } = this.#repositories();
    const expected = (): Task[] =>
      this.#listed().filter((each) => each.assignment.branch && this.folderOf(each) === folder);
    const repository =
      byFolder.get(folder) ?? new Repository(this.#workspace, new Git(folder, untilMs), expected);
    byFolder.set(folder, repository);
    try {
      return ask(repository, branch);
    } catch (error) {
      const problem = gitProblemIn(error);
      return otherwise?.(problem);
    }
  }
}

/** For a command that cannot do without the task's branch. */
export function requireBranch(branches: Branches, task: Task): { repository: Repository; name: string } {
  const name = task.assignment.branch;
  const folder = branches.folderOf(task);
  if (name === undefined)
    throw new WatcherError(
      'bad_input',
      `"${task.id}" has no branch; record it with --branch, or run it with --worktree`,
    );
  if (folder === undefined)
    throw new WatcherError(
      'git_unavailable',
      `"${task.id}" was not recorded in a git repository; record it again with --dir`,
    );
  return { repository: branches.patientRepository(folder), name };
}
