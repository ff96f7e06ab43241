import type { LedgerEvent } from '../../src/domain/ledger/events.js';
import type { Command, View } from './writer.js';

/** What the writers were asked to do, and what they said that they had stored. */
export interface Promises {
  readonly commands: Command[];
  readonly acknowledged: LedgerEvent[];
}

export function insist(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

/** `view` is what a new process reads from the disk. */
export function checkLedger(view: View, promises: Promises): void {
  const [lost] = uncounted(view, promises);
  insist(!lost, `acknowledged event ${lost?.seq} is lost`);
  checkNoneDoubled(view);
  checkOrder(view, promises);
}

/**
 * What still holds once the disk has lost lines that later writers had read. A write that lost to such a line
 * counts after all, and may take the `seq` of an acknowledged one. But nothing goes missing in silence.
 */
export function checkHoledLedger(view: View, promises: Promises, content: string): void {
  const lines = content.split('\n');
  for (const { seq, event_id } of uncounted(view, promises)) {
    const isNamed = view.damage.some(({ line }) => lines[line - 1]?.includes(event_id));
    insist(isNamed, `acknowledged event ${seq} is lost, and its line is not named as damage`);
  }
  checkNoneDoubled(view);
  const hasGap = view.events.some(({ seq }, index) => seq !== index + 1);
  insist(!hasGap || view.damage.length > 0, 'seq has a gap, and no damage is named');
}

export function uncounted({ events }: View, { acknowledged }: Promises): LedgerEvent[] {
  return acknowledged.filter(
    ({ seq, event_id }) => !events.some((event) => event.seq === seq && event.event_id === event_id),
  );
}

function checkNoneDoubled({ events }: View): void {
  const ids = tasksIn(events).map(({ task_id }) => task_id);
  for (const [index, id] of ids.entries()) insist(ids.indexOf(id) === index, `task ${id} is doubled`);
}

/** The ledger is what some order of the commands would give, one at a time. */
function checkOrder({ events }: View, { commands }: Promises): void {
  const tasks = tasksIn(events);
  for (const [index, { seq }] of events.entries()) insist(seq === index + 1, `seq has a gap before ${seq}`);
  for (const { ids, mode } of commands) {
    const stored = ids.filter((id) => tasks.some(({ task_id }) => task_id === id));
    const isWhole = stored.length === 0 || stored.length === ids.length;
    const isStart = stored.every((id, index) => id === ids[index]);
    insist(mode === 'whole' ? isWhole : isStart, `only ${stored} of the batch ${ids} counts`);
  }
  for (const [index, { task_id, title }] of tasks.entries()) {
    insist(Number.parseInt(title ?? '', 10) === index, `task ${task_id} was decided on another history`);
  }
}

function tasksIn(events: readonly LedgerEvent[]) {
  return events.filter((event) => event.type === 'dispatch');
}
