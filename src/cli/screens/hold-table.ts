import { heldName } from '../../domain/admission/hold.js';
import type { Hold } from '../../index.js';
import { holdEnd, kindHeld, whyHeld } from '../../views/holds.js';
import { capitalised, oneLine, shorten } from '../../views/text.js';
import { type Column, table, wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';

const TASKS_NAMED = 3;

export function holdTable(holds: readonly Hold[], screen: Screen): string[] {
  const nowMs = Date.now();
  const name = (hold: Hold): string =>
    `${kindHeld(hold)} ${shorten(oneLine(hold.title ?? heldName(hold)), 60)}`;
  const why = (hold: Hold): string =>
    `${whyHeld(hold)}: ${hold.task_ids.slice(-TASKS_NAMED).join(', ')}${hold.diagnosis_task_id ? `; see ${hold.diagnosis_task_id}` : ''}`;
  const columns: Column<Hold>[] = [
    { heading: 'HELD', text: name, shrinksTo: 20 },
    { heading: 'RULE', text: ({ rule }) => rule, colour: () => 'red' },
    { heading: 'HOW LONG', text: (hold) => holdEnd(hold, nowMs) },
    { heading: 'AFTER', text: why, shrinksTo: 12 },
  ];
  const budgets = holds.flatMap(({ rule, message }) =>
    rule === 'max_cost' ? wrap(`${capitalised(oneLine(message))}.`, screen) : [],
  );
  return [...table(columns, holds, screen), ...budgets];
}
