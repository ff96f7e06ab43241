import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod/mini';
import { decideRecord, isOvertaken, type RecordCommand } from '../../domain/attempts/decide-attempt.js';
import type { DecisionEnv } from '../../domain/decision-env.js';
import { causeOf, hasCode, isStoresFault, WatcherError } from '../../domain/errors.js';
import { EVENT_SCHEMAS, orders } from '../../domain/ledger/event-schemas.js';
import { readJson } from '../../system/files/read.js';
import { writeJsonFile } from '../../system/files/write.js';
import { randomId } from '../../system/ids.js';
import { copyLocalFile, removeLocalFile } from '../../system/workspace/copy-folder.js';
import { prepareLocalFolder } from '../../system/workspace/prepare-workspace.js';
import type { Workspace } from '../../system/workspace/workspace.js';
import { plural } from '../../views/text.js';
import type { Ledger, UpdateOptions } from './ledger.js';

/** A record that waits for its ledger. Its key is what makes it count once, however often it is delivered. */
export interface KeptRecord {
  readonly ledger: string;
  readonly command: RecordCommand & { at: string; key: string };
}

const keptSchema = z.lazy(() => {
  const { at, task_id } = EVENT_SCHEMAS.dispatch.shape;
  const command = z.object({
    ...orders,
    at,
    task_id,
    key: z.string(),
    made_on: z.optional(z.string()),
    branch_here: z.optional(z.string()),
  });
  return z.object({ ledger: z.string(), command });
});

/** Best-effort records that the store could not take, on local disk. Most workspaces never have one. */
export class Outbox {
  /** About the records that the last delivery left behind. */
  warnings: readonly string[] = [];
  readonly #workspace: Workspace;
  readonly #ledgerName: string;
  readonly #ledger: Ledger;
  readonly #env: DecisionEnv;

  constructor(workspace: Workspace, ledgerName: string, ledger: Ledger, env: DecisionEnv) {
    this.#workspace = workspace;
    this.#ledgerName = ledgerName;
    this.#ledger = ledger;
    this.#env = env;
  }

  /** Returns the file's path. The names sort by time, because two records of one task must arrive in order. */
  keep(command: KeptRecord['command']): string {
    const { localDir, outboxDir } = this.#workspace;
    const microseconds = Math.round((performance.timeOrigin + performance.now()) * 1000);
    const file = join(outboxDir, `${microseconds}-${randomId()}.json`);
    prepareLocalFolder(this.#workspace);
    writeJsonFile(file, { ledger: this.#ledgerName, command } satisfies KeptRecord);
    copyLocalFile(this.#workspace, relative(localDir, file));
    return file;
  }

  /** Records what was kept, oldest first. If the store is unavailable it throws, so that no later record overtakes these. */
  async deliver(options: UpdateOptions = {}): Promise<void> {
    const { outboxDir } = this.#workspace;
    try {
      this.warnings = existsSync(outboxDir) ? await this.#deliverAll(options) : [];
    } catch (error) {
      this.warnings = [`the records in ${outboxDir} could not be delivered: ${causeOf(error)}`];
      if (hasCode(error, 'store_unavailable')) throw error;
    }
  }

  /** Ignores an unavailable store, which the command that follows will report itself. */
  tryToDeliver(options?: UpdateOptions): Promise<void> {
    return this.deliver(options).catch(() => {});
  }

  async #deliverAll(options: UpdateOptions): Promise<string[]> {
    const warnings: string[] = [];
    const forOthers = new Map<string, number>();
    const { outboxDir } = this.#workspace;
    const names = readdirSync(outboxDir).filter((name) => name.endsWith('.json'));
    for (const file of names.sort().map((name) => join(outboxDir, name))) {
      const kept = readJson(file, keptSchema);
      // If it is gone, another process has just delivered it.
      if (!kept && !existsSync(file)) continue;
      if (!kept) warnings.push(`${file} cannot be read as a record; record its task again, and delete it`);
      else if (kept.ledger !== this.#ledgerName)
        forOthers.set(kept.ledger, (forOthers.get(kept.ledger) ?? 0) + 1);
      else warnings.push(...(await this.#deliverOne(file, kept, options)));
    }
    for (const [other, count] of forOthers) {
      warnings.push(
        `${outboxDir} holds ${plural(count, 'record')} for another ledger, ${other}; any command on that one delivers them`,
      );
    }
    return warnings;
  }

  /** No breaker is asked, because this dispatch has happened. */
  async #deliverOne(file: string, { command }: KeptRecord, options: UpdateOptions): Promise<string[]> {
    if (Date.now() >= (options.untilMs ?? Number.POSITIVE_INFINITY))
      throw new WatcherError('store_unavailable', 'earlier records are still being delivered');
    const name = `the kept record of "${command.task_id}"`;
    try {
      let isLate = false;
      await this.#ledger.update((state) => {
        const drafts = decideRecord(state, command, this.#env);
        isLate = drafts.some((draft) => isOvertaken(draft, state.task(command.task_id)));
        return isLate ? [] : drafts;
      }, options);
      removeLocalFile(this.#workspace, relative(this.#workspace.localDir, file));
      return isLate ? [`${name} was dropped: the task has been recorded since`] : [];
    } catch (error) {
      if (isStoresFault(error)) throw error;
      return [`${name} stays in ${file}: ${causeOf(error)}`];
    }
  }
}
