// The program that each simulated process runs: the one file here that is bundled with the product.
import { Ledger } from '../../src/app/ledger/ledger.js';
import type { Damage } from '../../src/domain/ledger/damage.js';
import type { Draft, LedgerEvent } from '../../src/domain/ledger/events.js';
import type { LedgerState } from '../../src/domain/state/state.js';
import { jsonlStore } from '../../src/store/jsonl/jsonl-store.js';
import type { AppendMode } from '../../src/store/store.js';

/** Records these tasks without looking whether they are there, so that nothing hides a doubled write. */
export interface Command {
  readonly ids: readonly string[];
  readonly mode: AppendMode;
}

export type Written = readonly LedgerEvent[];

export interface View {
  readonly events: readonly LedgerEvent[];
  readonly damage: readonly Damage[];
}

export type Outcome<Value> = { readonly value: Value } | { readonly error: unknown };

/** A callback, because a promise's handler from outside the realm would wait for the outer event loop. */
export type Settle<Value> = (outcome: Outcome<Value>) => void;

export interface Writer {
  write(command: Command, settle: Settle<Written>): void;
  read(settle: Settle<View>): void;
}

export function openWriter(path: string): Writer {
  let events: LedgerEvent[] = [];
  const store = jsonlStore(path);
  const ledger = new Ledger(store, () => {}, {
    listener: { onEvent: (event) => events.push(event), onRestart: () => (events = []) },
  });

  const write = async ({ ids, mode }: Command) =>
    (await ledger.update((state) => decide(state, ids), { mode })).events;
  const read = async () => {
    await ledger.read();
    return { events: [...events], damage: ledger.damage() };
  };
  return {
    write: (command, settle) => report(write(command), settle),
    read: (settle) => report(read(), settle),
  };
}

/** The title says how many tasks its writer knew of. It has letters of several bytes, for a cut to fall into. */
function decide(state: LedgerState, ids: readonly string[]): Draft[] {
  const known = [...state.openTasks()].length;
  const at = '2026-01-05T09:00:00.000Z';
  return ids.map((task_id, index) => ({
    // As after an import from an earlier release, the ledger holds lines of both versions.
    v: (known + index) % 3 === 0 ? 1 : 2,
    type: 'dispatch',
    at,
    task_id,
    attempt: 1,
    title: `${known + index} 작업`,
  }));
}

function report<Value>(work: Promise<Value>, settle: Settle<Value>): void {
  work.then(
    (value) => settle({ value }),
    (error: unknown) => settle({ error }),
  );
}
