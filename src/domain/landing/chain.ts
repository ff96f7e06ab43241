import { assert } from '../errors.js';
import { isSameCheckAs } from '../gate/trial.js';
import type { CheckCommand } from '../ledger/events.js';

// Finds a chain of merges on which the checks pass, and says why each other task is not in it.

/** A task that waits to be merged. */
export interface Entry {
  readonly id: string;
  readonly tip: string;
  /** Where its own work begins. */
  readonly fork: string;
  /** The tasks that it is stacked on, and that are not in the base yet. */
  readonly parents: readonly string[];
  readonly checks: readonly CheckCommand[];
  /** When its checks last passed, if they have. */
  readonly passedAt?: string;
}

export interface Failure {
  readonly check: CheckCommand;
  readonly detail: string;
  readonly failing_tests?: string[];
}

/** Why a task is not in the chain. `after` are the tasks that were merged before it. */
export type Obstacle =
  | { readonly reason: 'conflict'; readonly files: readonly string[]; readonly after: readonly string[] }
  | { readonly reason: 'base_busy'; readonly why: string }
  /** With no `parent`, it stands on commits that are no task's, and that the base does not have. */
  | { readonly reason: 'parent_not_landed'; readonly parent?: string }
  | ({ readonly reason: 'fails_with_base' | 'flaky_check'; readonly after: readonly string[] } & Failure)
  | ({ readonly reason: 'base_failing' } & Failure);

export interface Link<Task extends Entry> {
  readonly entry: Task;
  readonly commit: string;
}

/** A commit to check. */
export interface Subject<Task extends Entry> {
  readonly commit: string;
  /** For a person. */
  readonly name: string;
  /** The tasks whose work it has. */
  readonly holds: readonly Task[];
}

/** What the search needs done. */
export interface Trials<Task extends Entry> {
  /** Gives the new commit. `after` are the tasks that `onto` has. */
  merge(onto: string, entry: Task, after: readonly string[]): string | Obstacle;
  /** Stops at the first that fails. The output goes to the log of `entry`. */
  check(subject: Subject<Task>, checks: readonly CheckCommand[], entry: Task): Promise<Failure | undefined>;
}

export interface Chain<Task extends Entry> {
  /** Every check of these tasks has passed on the last commit. */
  readonly links: readonly Link<Task>[];
  readonly left: ReadonlyMap<string, Obstacle>;
}

export function findChain<Task extends Entry>(
  base: string,
  queue: readonly Task[],
  trials: Trials<Task>,
): Promise<Chain<Task>> {
  return new Search(base, queue, trials).run();
}

class Search<Task extends Entry> {
  readonly #base: string;
  readonly #trials: Trials<Task>;
  #queue: readonly Task[];
  readonly #dropped = new Map<string, Obstacle>();
  /** So that a chain which is built again begins with the very commits that were checked. */
  readonly #merges = new Map<string, string | Obstacle>();
  readonly #passed = new Set<string>();
  #hasTriedToMend = false;

  constructor(base: string, queue: readonly Task[], trials: Trials<Task>) {
    this.#base = base;
    this.#queue = queue;
    this.#trials = trials;
  }

  /** The chain is built afresh after each drop, as a task may have conflicted only with the one that was dropped. */
  async run(): Promise<Chain<Task>> {
    for (;;) {
      const chain = this.#build(this.#queue);
      const failure = await this.#check(chain.links);
      if (!failure) return chain;
      await this.#dropFirstToFail(chain.links, failure);
    }
  }

  #build(queue: readonly Task[]): Chain<Task> {
    const links: Link<Task>[] = [];
    const left = new Map(this.#dropped);
    for (const entry of withParentsFirst(queue, this.#queue).filter(({ id }) => !left.has(id))) {
      const merged = this.#merge(links, entry);
      if (typeof merged === 'string') links.push({ entry, commit: merged });
      else left.set(entry.id, merged);
    }
    return { links, left };
  }

  #merge(links: readonly Link<Task>[], entry: Task): string | Obstacle {
    const [onto, after] = [links.at(-1)?.commit ?? this.#base, idsOf(links)];
    const parent = entry.parents.find((id) => !after.includes(id));
    if (parent !== undefined) return { reason: 'parent_not_landed', parent };
    const key = `${onto} ${entry.id}`;
    const merged = this.#merges.get(key) ?? this.#trials.merge(onto, entry, after);
    this.#merges.set(key, merged);
    return merged;
  }

  #subject(links: readonly Link<Task>[]): Subject<Task> {
    return {
      commit: links.at(-1)?.commit ?? this.#base,
      name: nameOf(links),
      holds: links.map(({ entry }) => entry),
    };
  }

  async #check(links: readonly Link<Task>[]): Promise<Failure | undefined> {
    const last = links.at(-1);
    if (!last || this.#passed.has(last.commit)) return undefined;
    const failure = await this.#trials.check(this.#subject(links), checksOf(links), last.entry);
    if (!failure) this.#passed.add(last.commit);
    return failure;
  }

  /** Halves a failing chain, down to a merge that fails where the one before it has passed. */
  async #dropFirstToFail(links: readonly Link<Task>[], failure: Failure): Promise<void> {
    let good = links.findLastIndex(({ commit }) => this.#passed.has(commit)) + 1;
    let bad = { length: links.length, failure };
    while (bad.length - good > 1) {
      const length = Math.floor((good + bad.length) / 2);
      const found = await this.#check(links.slice(0, length));
      if (found) bad = { length, failure: found };
      else good = length;
    }
    await this.#blameLast(links.slice(0, bad.length), bad.failure);
  }

  /** Blame rests on fresh runs alone, since what the check needs may have gone down meanwhile. */
  async #blameLast(links: readonly Link<Task>[], failure: Failure): Promise<void> {
    const { check } = failure;
    const [before, last] = [links.slice(0, -1), links.at(-1)];
    assert(last, 'a chain that fails has a merge');
    const { entry } = last;
    const run = (subject: Subject<Task>): Promise<Failure | undefined> =>
      this.#trials.check(subject, [check], entry);

    const previous = checksOf(before).some(isSameCheckAs(check)) ? before.at(-1) : undefined;
    const without = await run(this.#subject(previous ? before : []));
    if (without && previous) {
      this.#passed.delete(previous.commit);
      return this.#dropFirstToFail(before, without);
    }
    // A task's own check may well fail without the task. Then it failed where the work began, and passes on its tip.
    const start = { commit: entry.fork, name: `where ${entry.id} began`, holds: [] };
    const alone = { commit: entry.tip, name: `${entry.id} alone`, holds: [entry] };
    const isMeantToFail = async (): Promise<boolean> =>
      check.source === 'task' && (entry.fork === this.#base || !!(await run(start))) && !(await run(alone));
    if (without && !(await isMeantToFail())) return this.#faceRedBase(without, entry);

    const again = await run({ ...this.#subject(links), name: `${nameOf(links)}, once more` });
    const found = again ?? failure;
    this.#dropped.set(entry.id, {
      reason: again ? 'fails_with_base' : 'flaky_check',
      after: idsOf(before),
      ...found,
    });
  }

  /** A task that passed after the base went red mends it. So the last one to pass is tried first in the chain, once. */
  async #faceRedBase(failure: Failure, tried: Task): Promise<void> {
    const concerned = this.#build(this.#queue)
      .links.map(({ entry }) => entry)
      .filter(({ checks }) => checks.some(isSameCheckAs(failure.check)));
    const mender = concerned.reduce((a, b) => ((b.passedAt ?? '') > (a.passedAt ?? '') ? b : a));
    if (mender !== tried && !this.#hasTriedToMend) {
      this.#hasTriedToMend = true;
      const { links } = this.#build([mender]);
      if (idsOf(links).includes(mender.id) && !(await this.#check(links))) {
        this.#queue = [mender, ...this.#queue];
        return;
      }
    }
    for (const { id } of concerned) this.#dropped.set(id, { reason: 'base_failing', ...failure });
  }
}

/** Each once, and behind those of `all` that it is stacked on. */
function withParentsFirst<Task extends Entry>(wanted: readonly Task[], all: readonly Task[]): Task[] {
  const seen = new Set<Task>();
  const withParents = (entry: Task): Task[] => {
    if (seen.has(entry)) return [];
    seen.add(entry);
    return [...all.filter(({ id }) => entry.parents.includes(id)).flatMap(withParents), entry];
  };
  return wanted.flatMap(withParents);
}

function checksOf(links: readonly Link<Entry>[]): CheckCommand[] {
  const all = links.flatMap(({ entry }) => entry.checks);
  return all.filter((check, index) => all.findIndex(isSameCheckAs(check)) === index);
}

function idsOf(links: readonly Link<Entry>[]): string[] {
  return links.map(({ entry }) => entry.id);
}

function nameOf(links: readonly Link<Entry>[]): string {
  const ids = idsOf(links);
  if (ids.length === 0) return 'the base alone';
  return `the merge of ${ids.length > 3 ? `${ids.length} tasks, up to ${ids.at(-1)}` : ids.join(', ')}`;
}
