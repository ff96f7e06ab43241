import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { recordedProcess } from '../../domain/ledger/event-values.js';
import { orUndefined } from '../debug.js';
import { listFolder, modifiedMs, readJson } from '../files/read.js';
import { writeJsonFile } from '../files/write.js';
import { identifyProcess, stateOfProcess } from '../processes/process.js';
import { ProcessTree } from '../processes/process-tree.js';

/** A holder that cannot be seen from here, as in a container, is gone once it has not touched its ticket for so long. */
const UNHEARD_MS = 120_000;

const ticketSchema = z.object({ holder: recordedProcess, child: z.optional(recordedProcess) });

/** A place in a queue of processes: a numbered file in the queue's folder. */
export class Ticket {
  readonly #queue: string;
  readonly #number: number;
  readonly #heartbeat: NodeJS.Timeout;

  /** Call it under a lock, so that no two draw the same number. */
  constructor(queue: string) {
    this.#queue = queue;
    this.#number = Math.max(0, ...numbersIn(queue)) + 1;
    this.noteChild(undefined);
    const touch = (): void => utimesSync(this.#fileOf(this.#number), new Date(), new Date());
    this.#heartbeat = setInterval(() => orUndefined(touch), UNHEARD_MS / 12).unref();
  }

  /** The program that the holder has started. It is ended by whoever finds the holder dead. */
  noteChild(pid: number | undefined): void {
    const child = pid === undefined ? undefined : identifyProcess(pid);
    writeJsonFile(this.#fileOf(this.#number), { holder: identifyProcess(process.pid), child });
  }

  /** Those of the dead are cleared away. */
  async countAhead(): Promise<number> {
    const earlier = numbersIn(this.#queue).filter((number) => number < this.#number);
    let ahead = 0;
    for (const file of earlier.map((number) => this.#fileOf(number))) {
      const ticket = readJson(file, ticketSchema);
      const state = ticket ? stateOfProcess(ticket.holder) : 'gone';
      const touchedMs = modifiedMs(file) ?? 0;
      if (state === 'alive' || (state === 'unknown' && Date.now() - touchedMs < UNHEARD_MS)) {
        ahead++;
        continue;
      }
      if (ticket?.child) await new ProcessTree({ worker: ticket.child }).end();
      rmSync(file, { force: true });
    }
    return ahead;
  }

  giveUp(): void {
    clearInterval(this.#heartbeat);
    rmSync(this.#fileOf(this.#number), { force: true });
  }

  #fileOf(number: number): string {
    return join(this.#queue, String(number));
  }
}

function numbersIn(queue: string): number[] {
  return listFolder(queue)
    .filter((name) => /^\d+$/.test(name))
    .map(Number);
}
