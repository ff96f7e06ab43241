import { bundleWriter } from './bundle.js';
import { type DiskKind, FAULTS, type Fault, type Plan, randomPlan } from './faults.js';
import { History } from './history.js';
import type { Mutation } from './mutations.js';
import { Random } from './random.js';
import { Realm } from './realm.js';
import type { Command } from './writer.js';

const WRITERS = 3;

/** Plays histories on one build of the product, and keeps count. */
export class Simulation {
  readonly faults = new Map<string, number>(FAULTS.map((fault: Fault) => [fault, 0]));
  histories = 0;
  acknowledged = 0;
  displaced = 0;
  readonly #realms: readonly Realm[];

  static async create(mutation?: Mutation): Promise<Simulation> {
    return new Simulation(await bundleWriter(mutation));
  }

  private constructor(bundle: string) {
    this.#realms = Array.from({ length: WRITERS }, () => new Realm(bundle));
  }

  get totalFaults(): number {
    return [...this.faults.values()].reduce((sum, count) => sum + count);
  }

  /** Each history has the next seed, and depends on nothing else. */
  playAtRandom(faults: number, firstSeed: number, disk: DiskKind = {}): void {
    for (let seed = firstSeed; this.totalFaults < faults; seed++) {
      const random = new Random(seed);
      try {
        this.play(randomCommands(random), randomPlan(random, disk), random);
      } catch (error) {
        const rerun = `npm run simulate -- --faults 1 --seed ${seed}`;
        throw new Error(`seed ${seed}: ${(error as Error).message}\nRun it again with: ${rerun}`);
      }
    }
  }

  play(commands: readonly Command[], plan: Plan, random: Random): History {
    const history = new History(this.#realms, random);
    history.play(commands, plan);
    this.histories += 1;
    this.acknowledged += history.acknowledged;
    this.displaced += history.displaced;
    for (const { what } of history.incidents) {
      const count = this.faults.get(what);
      if (count !== undefined) this.faults.set(what, count + 1);
    }
    return history;
  }
}

function randomCommands(random: Random): Command[] {
  return Array.from({ length: random.between(2, 7) }, (_, command) => ({
    ids: Array.from({ length: random.pick([1, 1, 2, 3]) }, (_, event) => `c${command}e${event}`),
    mode: random.pick(['whole', 'whole', 'each']),
  }));
}
