import * as z from 'zod/mini';
import { findProjectDir, findWirings, type Wiring } from '../clients/wiring.js';
import { type Damage, repairDrafts } from '../domain/damage.js';
import * as field from '../domain/fields.js';
import { accessProblems } from '../probe/access.js';
import { assertWorkspaceExists } from '../probe/workspace.js';
import type { Context } from './context.js';

export interface DoctorOptions {
  /** Acknowledges the damage by appending. Nothing is rewritten or removed. */
  repair?: boolean;
}

export interface DoctorReport {
  /** No damage is left unacknowledged. */
  ok: boolean;
  workspace: string;
  ledger: string;
  events_dir: string;
  counts: { events: number; open: number };
  /** The agent clients whose settings, in this project or the user's own, have our hooks. */
  clients: Wiring[];
  damage: Damage[];
  /** The damage that this call acknowledged. */
  repaired: Damage[];
  warnings: string[];
}

const optionsSchema = z.strictObject({ repair: field.flag });

export async function doctor(context: Context, options: DoctorOptions = {}): Promise<DoctorReport> {
  const { repair } = field.validate(optionsSchema, options);
  const { workspace } = context;
  assertWorkspaceExists(workspace);
  if (workspace.policyError) throw workspace.policyError;
  let events = 0;
  let repaired: Damage[] = [];
  // A ledger of its own, so that every line is read now, whatever this process has read before.
  const ledger = context.wholeLedger({ onEvent: () => events++, onRestart: () => (events = 0) });
  const { state } = await ledger.update(
    () => {
      repaired = repair ? ledger.damage() : [];
      return repairDrafts(repaired, 'doctor', context.now());
    },
    { mode: 'each' },
  );

  const { clients, warnings: wiringWarnings } = findWirings(findProjectDir(context.cwd));
  const open = context.statusOf([...state.openTasks()]);
  const unfinished = ledger
    .unfinished()
    .map(
      ({ line }) =>
        `ledger line ${line} is an unfinished write; it does not count, and the next write sets it aside`,
    );
  return {
    ok: ledger.damage().length === 0,
    workspace: workspace.root,
    ledger: context.store.location,
    events_dir: workspace.eventsDir,
    counts: { events, open: open.length },
    clients,
    damage: ledger.damage(),
    repaired,
    warnings: [
      ...workspace.configWarnings,
      ...unfinished,
      ...wiringWarnings,
      ...accessProblems(workspace),
      ...open.flatMap(({ task_id, warnings }) => warnings.map((warning) => `${task_id}: ${warning}`)),
    ],
  };
}
