import { fakeFs } from './fake-fs.js';
import type { Call, Mishap } from './faults.js';
import type { Machine } from './machine.js';
import type { Realm } from './realm.js';
import type { Command, Settle, View, Writer, Written } from './writer.js';

export const LEDGER_PATH = '/ledger.jsonl';

/** One life of a writer. It keeps its `Ledger` from command to command, as `watch` and a library's caller do. */
export class Process implements Writer {
  readonly pid: number;
  readonly machine: Machine;
  alive = true;
  /** It is on the call stack: at work, or paused inside an I/O call. */
  running = false;
  timer: { dueMs: number; wake: () => void } | undefined;
  readonly #realm: Realm;
  readonly #writer: Writer;

  constructor(pid: number, machine: Machine, realm: Realm) {
    this.pid = pid;
    this.machine = machine;
    this.#realm = realm;
    // From another PID namespace, every other process looks dead.
    const seesOthers = machine.random.chance(0.7);
    const kill = (other: number) => {
      if (other !== pid && !(seesOthers && machine.isAlive(other))) throw this.systemError('ESRCH', 'kill');
    };
    this.#writer = realm.boot(
      {
        fs: fakeFs(this),
        process: { pid, platform: 'linux', kill },
        now: () => machine.nowMs,
        random: () => machine.random.fraction(),
        setTimer: (delayMs, wake) => {
          if (this.alive) this.timer = { dueMs: machine.nowMs + delayMs, wake };
        },
      },
      LEDGER_PATH,
    );
  }

  /** The dead acknowledge nothing. */
  write(command: Command, settle: Settle<Written>): void {
    this.#run(() => this.#writer.write(command, (outcome) => this.alive && settle(outcome)));
  }

  read(settle: Settle<View>): void {
    this.#run(() => this.#writer.read(settle));
  }

  wake(): void {
    const timer = this.timer;
    this.timer = undefined;
    this.#run(() => timer?.wake());
  }

  die(): void {
    this.alive = false;
    this.timer = undefined;
  }

  mishapAt(call: Call): Mishap | undefined {
    this.#requireLife();
    return this.machine.plan(call);
  }

  suffer(mishap: Mishap | undefined, call: Call): void {
    if (mishap === undefined) return;
    this.machine.note(this, mishap, call);
    if (['failed sync', 'dropped pages', 'I/O error'].includes(mishap)) throw this.systemError('EIO', call);
    if (mishap === 'kill') this.die();
    if (mishap === 'power cut') this.machine.cutPower();
    if (mishap === 'full disk') this.machine.fillDisk();
    if (mishap === 'pause' || mishap === 'slow write') this.machine.letOthersRun();
    this.#requireLife();
  }

  systemError(code: string, syscall: string): Error {
    return Object.assign(this.#realm.newError(`${code}, ${syscall}`), { code, syscall });
  }

  /** A dead process unwinds through its `catch` and `finally` blocks, but none of their calls reaches the disk. */
  #requireLife(): void {
    if (!this.alive) throw this.#realm.newError('the process is dead');
  }

  #run(start: () => void): void {
    this.running = true;
    start();
    this.#realm.runJobs();
    this.running = false;
  }
}
