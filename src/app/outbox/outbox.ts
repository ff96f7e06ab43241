import { existsSync, readdirSync } from 'node:fs';
import { JSONL } from '../../domain/config/store.js';
import { causeOf, hasCode } from '../../domain/errors.js';
import type { Context } from '../context.js';
import type { UpdateOptions } from '../ledger/ledger.js';
import type { KeptRecord } from './files.js';

/** Best-effort records that the store could not take, on local disk. Most workspaces never have one. */
export class Outbox {
  /** Of what the last delivery left behind. */
  warnings: readonly string[] = [];
  readonly #context: Context;
  readonly #ledger: string;

  constructor(context: Context) {
    this.#context = context;
    this.#ledger = context.store.shared?.name ?? JSONL;
  }

  /** Returns its file. */
  async keep(command: KeptRecord['command']): Promise<string> {
    return (await import('./files.js')).keep(this.#context.workspace, { ledger: this.#ledger, command });
  }

  /** Throws only if the store is unavailable. */
  async deliver(options: UpdateOptions = {}): Promise<void> {
    const { outboxDir } = this.#context.workspace;
    try {
      const hasFiles = existsSync(outboxDir) && readdirSync(outboxDir).length > 0;
      this.warnings = hasFiles
        ? await (await import('./deliver.js')).deliver(this.#context, this.#ledger, options)
        : [];
    } catch (error) {
      this.warnings = [`the records in ${outboxDir} could not be delivered: ${causeOf(error)}`];
      if (hasCode(error, 'store_unavailable')) throw error;
    }
  }

  /** Before a command that will itself say what is wrong with the store. */
  tryToDeliver(options?: UpdateOptions): Promise<void> {
    return this.deliver(options).catch(() => {});
  }
}
