import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { causeOf } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { prepareIgnoredFolder } from '../workspace/ignored-folder.js';

const CUT_NOTE = '[watcher: earlier output was dropped]\n';

/** A log file that keeps only the end of what is written to it. A failure to write never reaches the worker. */
export class BoundedLog {
  /** Why it stopped, if it did. */
  problem: string | undefined;
  #path: string;
  #waiting = Buffer.alloc(0);

  constructor(path: string) {
    this.#path = path;
  }

  /** While its folder is gone the output waits: the worker may have stashed it, and a new file would block the pop. */
  write(output: string | Buffer): void {
    this.#waiting = Buffer.concat([this.#waiting, Buffer.from(output)]).subarray(-LIMITS.logBytes / 2);
    if (existsSync(dirname(this.#path))) this.#flush();
  }

  /** Writes what is still waiting. Call it once the worker has ended, with the file's new path if that has moved. */
  end(path = this.#path): void {
    this.#path = path;
    if (this.#waiting.length > 0) this.#flush();
  }

  #flush(): void {
    const chunk = this.#waiting;
    this.#waiting = Buffer.alloc(0);
    if (this.problem) return;
    try {
      const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
      if (size === 0) prepareIgnoredFolder(dirname(this.#path));
      if (size + chunk.length <= LIMITS.logBytes) {
        appendFileSync(this.#path, chunk);
        return;
      }
      // Down to half, so that the cost of cutting is spread over many writes.
      const kept = Buffer.concat([readFileSync(this.#path), chunk]).subarray(-LIMITS.logBytes / 2);
      const wholeLines = kept.subarray(kept.subarray(0, LIMITS.logBytes / 8).indexOf('\n') + 1);
      writeFileSync(this.#path, Buffer.concat([Buffer.from(CUT_NOTE), wholeLines]));
    } catch (error) {
      this.problem = `the log ${this.#path} is incomplete: ${causeOf(error)}`;
    }
  }
}
