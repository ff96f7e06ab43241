import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { policyOf } from '../../domain/config/config.js';
import * as field from '../../domain/input/fields.js';
import { type Hindsight, Replay, type ReplayTotals } from '../../domain/replay/replay.js';
import { Table } from '../../domain/state/key-value-store.js';
import { withScratch } from '../../store/cache/scratch.js';
import { loadConfigFile } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { eachAttempt, readWhole } from '../ledger/whole-history.js';

export interface ReplayOptions {
  /** A config file whose policy is tried. The default is the workspace's own. */
  config?: string;
}

export interface ReplayReport extends ReplayTotals {
  warnings: string[];
}

const optionsSchema = z.strictObject({ config: z.optional(field.path) });

/** In two passes, because how an attempt ended is known only further on in the ledger. */
export async function replay(context: Context, options: ReplayOptions = {}): Promise<ReplayReport> {
  const given = field.validate(optionsSchema, options);
  const tried = given.config ? loadConfigFile(resolve(context.options.cwd, given.config)) : context.workspace;
  const env = { policy: policyOf(tried), stallAfterMs: tried.config.stall_after };

  return withScratch(async (scratch) => {
    const noHindsight = (): Table<Hindsight> => new Table(scratch.newStore(), 'attempt');
    let hindsight = noHindsight();
    await eachAttempt(context, {
      onAttempt: ({ task, ending }) =>
        hindsight.set(String(task.attempt.startSeq), { outcome: ending?.outcome, seen: task.worker.seen }),
      onRestart: () => (hindsight = noHindsight()),
    });

    const start = (): Replay =>
      new Replay(scratch.newStore(), (startSeq) => hindsight.get(String(startSeq)), env);
    let run = start();
    const { warnings } = await readWhole(context, {
      onEvent: (event, state) => run.onEvent(event, state),
      onRestart: () => (run = start()),
    });

    return { ...run.totals, warnings: [...new Set([...tried.configWarnings, ...warnings])] };
  });
}
