import { posix } from 'node:path';
import { constants, createContext, runInContext, Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import type { openWriter, Writer } from './writer.js';

/** All that the product can learn of the world. */
export interface System {
  readonly fs: object;
  readonly process: { pid: number; platform: string; kill(pid: number): void };
  now(): number;
  random(): number;
  setTimer(delayMs: number, wake: () => void): void;
}

const NOTHING = new Script('');

/**
 * A JavaScript world that holds the bundle, for one process at a time. It has its own queue of promise jobs, which
 * runs only when asked. That lets one writer do asynchronous work while another stands inside a synchronous call.
 */
export class Realm {
  readonly #global = createContext(constants.DONT_CONTEXTIFY, { microtaskMode: 'afterEvaluate' });
  readonly #fs = {};
  readonly #timers = {};
  readonly #crypto: { randomBytes?(length: number): Buffer } = {};
  readonly #bundle: string;
  #openWriter: typeof openWriter | undefined;

  constructor(bundle: string) {
    this.#bundle = bundle;
    // Most of a run's time would go into the stacks of errors that were planned.
    this.#global.Error.stackTraceLimit = 0;
  }

  boot({ fs, process, now, random, setTimer }: System, ledgerPath: string): Writer {
    const global = this.#global;
    const sleep = (delayMs = 0) => new global.Promise((wake: () => void) => setTimer(delayMs, wake));

    Object.assign(this.#fs, fs);
    this.#crypto.randomBytes = (length) => Buffer.from(Array.from({ length }, () => random() * 256));
    Object.assign(this.#timers, { setTimeout: sleep, setImmediate: sleep });
    Object.assign(global, {
      AbortSignal,
      Buffer,
      TextDecoder,
      TextEncoder,
      performance: { now },
      process: { ...process, uptime: () => now() / 1000 },
      setImmediate: (wake: () => void) => setTimer(0, wake),
    });
    global.Date.now = now;
    global.Math.random = random;
    this.#openWriter ??= this.#load();
    return this.#openWriter(ledgerPath);
  }

  /** Runs until the process has finished its work or waits for a timer. */
  runJobs(): void {
    NOTHING.runInContext(this.#global);
  }

  /** One that passes the product's `instanceof Error`. */
  newError(message: string): Error {
    return new this.#global.Error(message);
  }

  #load(): typeof openWriter {
    const load = runInContext(`(require, module) => {${this.#bundle}\nreturn module.exports}`, this.#global);
    return load(this.#require, {}).openWriter;
  }

  readonly #require = (name: string): object => {
    const modules: Record<string, object> = {
      'node:fs': this.#fs,
      'node:timers/promises': this.#timers,
      'node:path': posix,
      'node:crypto': this.#crypto,
      'node:zlib': { crc32 },
    };
    if (!modules[name]) throw new Error(`the product now imports ${name}; give it a fake in realm.ts`);
    return modules[name];
  };
}
