import type { File } from './disk.js';
import { NO_MISHAPS, type Plan } from './faults.js';
import { checkHoledLedger, checkLedger, insist, type Promises, uncounted } from './invariants.js';
import { type Incident, Machine } from './machine.js';
import { LEDGER_PATH, type Process } from './process.js';
import type { Random } from './random.js';
import type { Realm } from './realm.js';
import type { Command, Outcome, Settle, View, Written } from './writer.js';

const NEXT_WRITE: Command = { ids: ['next'], mode: 'whole' };

/** One ledger's life, from an empty disk: commands under a plan of mishaps, and then the checks. */
export class History {
  /** Acknowledged events that are named as damage instead of counting. Only a ledger with holes may have any. */
  displaced = 0;
  readonly #machine: Machine;
  readonly #promises: Promises = { commands: [], acknowledged: [] };

  constructor(realms: readonly Realm[], random: Random) {
    this.#machine = new Machine(realms, random);
  }

  get incidents(): readonly Incident[] {
    return this.#machine.incidents;
  }

  get acknowledged(): number {
    return this.#promises.acknowledged.length;
  }

  /** Throws at the first invariant that does not hold, with all that led to it. */
  play(commands: readonly Command[], plan: Plan): void {
    try {
      this.#storm(commands, plan);
      this.#recover();
      // Nothing may depend on bytes that only happen to be there.
      this.#machine.cutPower();
      this.#readAfresh();
    } catch (error) {
      throw new Error(`${(error as Error).message}\n\n${this.#story()}`, { cause: error });
    }
  }

  #storm(commands: readonly Command[], plan: Plan): void {
    const errors: { code?: string }[] = [];
    const jobs = commands.map((command) => (process: Process) => {
      process.write(command, (outcome) => {
        if ('error' in outcome) errors.push(Object(outcome.error));
        else this.#promises.acknowledged.push(...outcome.value);
      });
    });
    this.#promises.commands.push(...commands);
    this.#machine.run(jobs, plan);
    for (const error of errors) insist(error.code === 'store_unavailable', `a write failed with ${error}`);
  }

  #recover(): void {
    const survivorViews = this.#machine.survivors().map((process) => this.#read(process));
    const before = this.#readAfresh();
    for (const view of survivorViews) {
      insist(
        idsOf(view) === idsOf(before),
        'a writer that lived through it reads other events than a new one',
      );
    }

    const writer = this.#machine.random.pick(this.#machine.survivors());
    const events = this.#finish<Written>('the next write', (settle) => writer.write(NEXT_WRITE, settle));
    this.#promises.acknowledged.push(...events);
    const known = new Set(before.damage.map(({ id }) => id));
    const added = this.#read(writer).damage.find(({ id }) => !known.has(id));
    insist(!added, `the next write left line ${added?.line} as damage`);
  }

  #readAfresh(): View {
    const view = this.#read(this.#machine.spawn());
    const ledger = this.#ledger();
    this.displaced = uncounted(view, this.#promises).length;
    if (ledger?.hasHoles) checkHoledLedger(view, this.#promises, ledger.content.toString());
    else checkLedger(view, this.#promises);
    return view;
  }

  #read(process: Process): View {
    return this.#finish<View>('a read', (settle) => process.read(settle));
  }

  /** With no more mishaps, work has to succeed. */
  #finish<Value>(what: string, begin: (settle: Settle<Value>) => void): Value {
    let outcome = { error: 'it never ended' } as Outcome<Value>;
    begin((settled) => (outcome = settled));
    this.#machine.run([], NO_MISHAPS);
    if ('error' in outcome) throw new Error(`${what} failed: ${outcome.error}`);
    return outcome.value;
  }

  #ledger(): File | undefined {
    return this.#machine.disk.find(LEDGER_PATH) as File | undefined;
  }

  #story(): string {
    const ledger = this.#ledger();
    return [
      ...this.incidents.map(({ pid, what, call }) => `process ${pid}, at ${call}: ${what}`),
      ledger
        ? `The ledger:\n${ledger.content}`.replace(/\0+/g, ({ length }) => `<${length} zeros>`)
        : 'There is no ledger.',
    ].join('\n');
  }
}

function idsOf({ events }: View): string {
  return events.map(({ event_id }) => event_id).join();
}
