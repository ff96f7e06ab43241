import * as z from 'zod/mini';
import { findProjectDir, findWirings, type Wiring, type Wirings } from '../clients/settings/wiring.js';
import * as field from '../domain/input/fields.js';
import { type Damage, repairDrafts } from '../domain/ledger/damage.js';
import { pagesOf } from '../store/store.js';
import { platformWarnings } from '../system/platform.js';
import { accessProblems } from '../system/workspace/access.js';
import { assertWorkspaceExists } from '../system/workspace/workspace.js';
import type { Context } from './context.js';
import { settingsWarnings } from './hosts/shared-settings.js';
import type { Ledger } from './ledger/ledger.js';
import { lossesOf, lossWarnings } from './ledger/losses.js';
import { type Restored, restore, setLossesAside } from './ledger/restore.js';
import { unmergedTasks } from './tasks/merges.js';
import { silencesOf, statusesOf, withItsFiles } from './tasks/statuses.js';

export interface DoctorOptions {
  /** Acknowledges the damage by appending, and sets the copy of what was lost aside. Nothing is rewritten or deleted. */
  repair?: boolean;
  /** Brings back what the workspace has lost, from the copy in `.git`. */
  restore?: boolean;
}

export interface DoctorReport {
  /** No damage or loss is left unacknowledged. */
  ok: boolean;
  workspace: string;
  ledger: string;
  events_dir: string;
  /** Where the copy is kept. Null outside a git repository. */
  copy_dir: string | null;
  counts: { events: number; open: number };
  /** The agent clients whose settings, in this project or the user's own, have our hooks. */
  clients: Wiring[];
  /** When each client last called a hook in this workspace. One that never has is left out. */
  last_called: Wirings['last_called'];
  damage: Damage[];
  /** The damage that this call acknowledged. */
  repaired: Damage[];
  /** The files in `copy_dir` that hold what the workspace has lost. */
  lost: string[];
  /** With `restore`, what came back. */
  restored: Restored | null;
  /** With `repair`, where the copies of what was lost now are. */
  set_aside: string[];
  warnings: string[];
}

const optionsSchema = z.strictObject({ repair: field.flag, restore: field.flag });

export async function doctor(context: Context, options: DoctorOptions = {}): Promise<DoctorReport> {
  const { repair, restore: shouldRestore } = field.validate(optionsSchema, options);
  const { workspace } = context;
  assertWorkspaceExists(workspace);
  if (workspace.policyError) throw workspace.policyError;
  const restored = shouldRestore ? await restore(context) : null;
  if (restored) await context.outbox.tryToDeliver();
  const set_aside = repair ? setLossesAside(workspace) : [];
  const losses = lossesOf(workspace);
  const lost = [...losses.ledgers, ...losses.localFiles].map(({ path }) => path);

  const { ledger, events } = await readEveryLine(context);
  let repaired: Damage[] = [];
  const { state, events: repairs } = await ledger
    .update(
      () => {
        repaired = repair ? ledger.damage() : [];
        return repairDrafts(repaired, 'doctor', context.env.now());
      },
      { mode: 'each' },
    )
    .finally(() => ledger.close());

  const wirings = findWirings(findProjectDir(context.options.cwd), workspace.root);
  const open = statusesOf(context, [...state.openTasks()]);
  const unmerged = unmergedTasks(context, state, (task) => withItsFiles(context, task));
  return {
    ok: ledger.damage().length + lost.length === 0,
    workspace: workspace.root,
    ledger: context.store.location,
    events_dir: workspace.eventsDir,
    copy_dir: workspace.copyDir ?? null,
    counts: { events: events + repairs.length, open: open.length },
    ...wirings,
    damage: ledger.damage(),
    repaired,
    lost,
    restored,
    set_aside,
    warnings: [
      ...lossWarnings(losses, context.options.program),
      ...workspace.configWarnings,
      ...context.outbox.warnings,
      ...ledger.unfinished().map(unfinishedWarning),
      ...wirings.warnings,
      ...accessProblems(workspace),
      ...platformWarnings(),
      ...(await silencesOf(context, open)).warnings,
      ...(await settingsWarnings(context)),
      ...[...open, ...unmerged].flatMap(({ task_id, warnings }) =>
        warnings.map((warning) => `${task_id}: ${warning}`),
      ),
    ],
  };
}

/** Rebuilds the cache only if the lines contradict it: checking them takes a third as long as folding them. */
async function readEveryLine(context: Context): Promise<{ ledger: Ledger; events: number }> {
  let events = 0;
  const counter = { onEvent: () => events++, onRestart: () => (events = 0) };
  const cached = context.newLedger({ listener: counter });
  if ((await cached.read().finally(() => cached.close())).headSeq === events)
    return { ledger: cached, events };

  const cursor = context.store.cursor();
  events = 0;
  for await (const page of pagesOf(cursor)) {
    events = (page.restarted ? 0 : events) + page.events.length;
    context.options.onProgress?.({ step: 'checking the ledger', share: page.progress });
  }
  const isCacheWrong = JSON.stringify(cursor.damage()) !== JSON.stringify(cached.damage());
  return { ledger: isCacheWrong ? context.newLedger({ fromStart: true }) : cached, events };
}

function unfinishedWarning({ line }: Damage): string {
  return `ledger line ${line} is an unfinished write; it does not count, and the next write sets it aside`;
}
