import { type Call, MISHAPS_AT, type Mishap } from './faults.js';
import { Random } from './random.js';
import type { Simulation } from './simulation.js';
import type { Command } from './writer.js';

/** A mishap at the nth I/O call of a history, whichever process makes it. */
export interface Strike {
  readonly index: number;
  readonly call: Call;
  readonly mishap: Mishap;
}

/** Plays one seed's history again and again, each time with a mishap at another call. */
export class Sweep {
  readonly #simulation: Simulation;
  readonly #commands: readonly Command[];
  readonly #seed: number;

  constructor(simulation: Simulation, commands: readonly Command[], seed: number) {
    this.#simulation = simulation;
    this.#commands = commands;
    this.#seed = seed;
  }

  /** Plays these strikes, and gives every strike that could follow the last of them. */
  play(strikes: readonly Strike[]): Strike[] {
    const calls: Call[] = [];
    const plan = (call: Call) => {
      const reached = calls.push(call) - 1;
      return strikes.find(({ index }) => index === reached)?.mishap;
    };
    try {
      this.#simulation.play(this.#commands, plan, new Random(this.#seed));
    } catch (error) {
      throw new Error(`seed ${this.#seed}, with ${JSON.stringify(strikes)}: ${(error as Error).message}`);
    }
    return calls
      .flatMap((call, index) => MISHAPS_AT[call].map((mishap) => ({ index, call, mishap })))
      .filter(({ index }) => index > (strikes.at(-1)?.index ?? -1));
  }
}
