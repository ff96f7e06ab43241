import { Disk } from './disk.js';
import { type Call, type Fault, type Mishap, NO_MISHAPS, type Plan } from './faults.js';
import { Process } from './process.js';
import type { Random } from './random.js';
import type { Realm } from './realm.js';

export type Job = (process: Process) => void;

export interface Incident {
  readonly pid: number;
  readonly what: Mishap | Fault;
  readonly call: Call;
}

/** A busy machine wakes a sleeper late, so a stuck lock times out in a few steps. */
const MAX_OVERSLEEP_MS = 500;
const MAX_FULL_MS = 1000;
const MAX_STEPS = 10_000;

/** A disk, a clock and a scheduler. It runs one process for each realm, and replaces those that die. */
export class Machine {
  readonly disk = new Disk();
  readonly random: Random;
  readonly incidents: Incident[] = [];
  nowMs = 0;
  plan: Plan = NO_MISHAPS;
  readonly #realms: readonly Realm[];
  readonly #processes = new Map<Realm, Process>();
  #jobs: Job[] = [];
  #jobsEnded = 0;
  #steps = 0;
  #lastPid = 0;

  constructor(realms: readonly Realm[], random: Random) {
    this.#realms = realms;
    this.random = random;
  }

  /** Hands each job to whichever process is free, and returns when all have ended. */
  run(jobs: readonly Job[], plan: Plan): void {
    this.#jobs = [...jobs];
    this.plan = plan;
    while (this.#step());
    this.plan = NO_MISHAPS;
    this.disk.fullUntilMs = 0;
  }

  /** While the caller stands still, the others get through a job or two, and may leave more half done. */
  letOthersRun(): void {
    const enough = this.#jobsEnded + this.random.between(1, 2);
    while (this.#jobsEnded < enough && this.#step());
  }

  survivors(): Process[] {
    return [...this.#processes.values()].filter(({ alive }) => alive);
  }

  /** Ends the process that has the realm. */
  spawn(realm = this.random.pick(this.#realms)): Process {
    this.#processes.get(realm)?.die();
    const process = new Process(++this.#lastPid, this, realm);
    this.#processes.set(realm, process);
    return process;
  }

  isAlive(pid: number): boolean {
    return this.survivors().some((process) => process.pid === pid);
  }

  cutPower(): void {
    for (const process of this.survivors()) process.die();
    this.disk.root.losePower(this.random);
  }

  fillDisk(): void {
    this.disk.fullUntilMs = this.nowMs + this.random.between(1, MAX_FULL_MS);
  }

  note({ pid }: Process, what: Incident['what'], call: Call): void {
    this.incidents.push({ pid, what, call });
  }

  /** False if no process can move. */
  #step(): boolean {
    const ready = this.#realms.filter((realm) => {
      const process = this.#processes.get(realm);
      return !process?.running && (process?.timer || this.#jobs.length > 0);
    });
    if (ready.length === 0) return false;
    if (++this.#steps > MAX_STEPS) throw new Error('the writers never finish');

    const realm = this.random.pick(ready);
    const last = this.#processes.get(realm);
    const process = last?.alive ? last : this.spawn(realm);
    this.nowMs = Math.max(this.nowMs, process.timer?.dueMs ?? 0) + this.random.between(0, MAX_OVERSLEEP_MS);
    if (process.timer) process.wake();
    else this.#jobs.shift()?.(process);
    if (!process.timer) this.#jobsEnded += 1;
    return true;
  }
}
