import type { Work } from '../../domain/ledger/events.js';
import { taskAfter } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import type { BranchState } from '../../domain/tasks/work.js';
import { isBranchTask, isUnmerged } from '../../domain/tasks/work.js';
import { gitProblemIn } from '../../system/git/git.js';
import type { Repository } from '../../system/git/repository.js';
import type { Context } from '../context.js';
import { readWhole } from '../ledger/whole-history.js';

// A task is stacked on another if its base is that one's branch, or if its branch has that one's tip.

export interface Stacking {
  /** The base of the task at the bottom of its stack. */
  readonly base: string;
  /** The tasks under it that are not in that base yet. */
  readonly parents: string[];
  /** The commits under its own work, which the base has only as a squash if at all. */
  readonly footing: string[];
}

/** The branch tasks of one repository, and which of them stand on which. */
export class Stacks {
  readonly #repository: Repository;
  readonly #live: readonly Task[];
  readonly #byBranch: ReadonlyMap<string | undefined, Task>;

  private constructor(repository: Repository, live: readonly Task[], past: readonly Task[]) {
    this.#repository = repository;
    this.#live = live;
    this.#byBranch = new Map([...past, ...live].map((task) => [task.assignment.branch, task]));
  }

  /** `live` are those that are open or unmerged. The whole ledger is read only for a base that may be an older task's. */
  static async of(context: Context, repository: Repository, live: readonly Task[]): Promise<Stacks> {
    const isKnown = (base: string): boolean =>
      repository.refs.isTrunk(base) || live.some(({ assignment }) => assignment.branch === base);
    const past = new Map<string, Task>();
    if (!live.every((task) => isKnown(baseOf(task))))
      await readWhole(context, {
        onEvent(event, before) {
          const task =
            event.type === 'close' || event.type === 'restack' ? taskAfter(before, event) : undefined;
          if (task && isBranchTask(task) && context.branches.folderOf(task) === repository.git.folder)
            past.set(task.id, task);
        },
        onRestart: () => past.clear(),
      });
    return new Stacks(repository, live, [...past.values()]);
  }

  /** `work` is the task's own, if it has any. */
  stackingOf(task: Task, work: Work | undefined): Stacking {
    const under = this.#tasksUnder(task);
    const bottom = under.at(-1) ?? task;
    // Git's answer knows what has taken the place of a base that was deleted.
    const { exists, work: seen } = this.#stateOf(bottom);
    const base = shortName((exists && seen?.base) || baseOf(bottom));
    const [named] = under;
    const contained = work ? this.#containedIn(work, task) : [];
    return {
      base,
      parents: [...under.filter((each) => !this.#isMerged(each)), ...contained.map(({ task }) => task)].map(
        ({ id }) => id,
      ),
      footing: [...(named && work ? [work.fork] : []), ...contained.map(({ tip }) => tip)],
    };
  }

  /** The nearest first. */
  #tasksUnder(task: Task): Task[] {
    const stack = [task];
    for (;;) {
      const base = baseOf(stack.at(-1) ?? task);
      const parent = this.#repository.refs.isTrunk(base) ? undefined : this.#byBranch.get(base);
      if (!parent || stack.some(({ id }) => id === parent.id)) return stack.slice(1);
      stack.push(parent);
    }
  }

  #isMerged(task: Task): boolean {
    const { exists, work } = this.#stateOf(task);
    return exists ? work?.merged === true : work?.merged === true || task.closure?.status === 'merged';
  }

  /** The other tasks whose unmerged tips are among these commits. */
  #containedIn({ fork, tip }: Work, own: Task): { task: Task; tip: string }[] {
    const commits = new Set(this.#repository.git.lines('rev-list', `${tip}^@`, `^${fork}`, '--'));
    return this.#live.flatMap((task) => {
      const [ref] = this.#repository.refs.copiesOf(task.assignment.branch ?? '');
      // One that is stacked on this task starts at one of its commits.
      const isUnder =
        ref && commits.has(ref.commit) && !this.#tasksUnder(task).some(({ id }) => id === own.id);
      return isUnder && task.id !== own.id && isUnmerged(this.#stateOf(task))
        ? { task, tip: ref.commit }
        : [];
    });
  }

  #stateOf(task: Task): BranchState {
    return branchStateIn(this.#repository, task);
  }
}

/** A task whose base git does not know must not keep the others from landing. */
export function branchStateIn(repository: Repository, task: Task): BranchState {
  try {
    return repository.stateOf(task, task.assignment.branch ?? '');
  } catch (error) {
    return { exists: true, work: task.work, problem: gitProblemIn(error) };
  }
}

function baseOf({ assignment: { base = '' } }: Task): string {
  return shortName(base);
}

function shortName(base: string): string {
  return base.replace(/^refs\/heads\//, '');
}
