import type { Hold } from '../../index.js';
import { holdEnd, whyHeld } from '../../views/holds.js';
import { oneLine, shorten } from '../../views/text.js';
import { type Column, table } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';

const TASKS_NAMED = 3;

export function holdTable(holds: readonly Hold[], screen: Screen): string[] {
  const nowMs = Date.now();
  const name = ({ agent, series, title }: Hold): string =>
    `${agent === null ? 'series' : 'agent'} ${shorten(oneLine(agent ?? title ?? series ?? ''), 60)}`;
  const why = (hold: Hold): string =>
    `${whyHeld(hold)}: ${hold.task_ids.slice(-TASKS_NAMED).join(', ')}${hold.diagnosis_task_id ? `; see ${hold.diagnosis_task_id}` : ''}`;
  const columns: Column<Hold>[] = [
    { heading: 'HELD', text: name, shrinksTo: 20 },
    { heading: 'RULE', text: ({ rule }) => rule, colour: () => 'red' },
    { heading: 'HOW LONG', text: (hold) => holdEnd(hold, nowMs) },
    { heading: 'AFTER', text: why, shrinksTo: 12 },
  ];
  return table(columns, holds, screen);
}
