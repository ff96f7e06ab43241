import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { causeOf } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { prepareIgnoredFolder } from '../workspace/ignored-folder.js';

const CUT_NOTE = '[watcher: earlier output was dropped]\n';

/** A file that keeps the end of what is written to it. FailureSummary with it never reaches the worker. */
export class BoundedLog {
  /** Why it stopped, if it did. */
  problem: string | undefined;
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  write(chunk: string | Buffer): void {
    if (this.problem) return;
    try {
      const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
      // The worker itself may have cleaned the folder away.
      if (size === 0) prepareIgnoredFolder(dirname(this.#path));
      if (size + Buffer.byteLength(chunk) <= LIMITS.logBytes) {
        appendFileSync(this.#path, chunk);
        return;
      }
      // Down to half, so that the cost of cutting is spread over many writes.
      const kept = Buffer.concat([readFileSync(this.#path), Buffer.from(chunk)]).subarray(
        -LIMITS.logBytes / 2,
      );
      writeFileSync(this.#path, Buffer.concat([Buffer.from(CUT_NOTE), kept]));
    } catch (error) {
      this.problem = `the log ${this.#path} is incomplete: ${causeOf(error)}`;
    }
  }
}
