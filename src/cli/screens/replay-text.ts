import type { Refusals } from '../../domain/replay/replay.js';
import type { ReplayReport } from '../../index.js';
import { plural } from '../../views/text.js';
import { type Column, table, wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';

type Row = [name: string, refusals: Refusals];

const NAMED = 10;

const COLUMNS: Column<Row>[] = [
  { heading: 'RULE', text: ([name]) => name },
  { heading: 'REFUSED', text: ([, { blocked }]) => String(blocked) },
  { heading: 'FAILURES SAVED', text: ([, { failures_saved }]) => String(failures_saved) },
  { heading: 'SUCCESSES BLOCKED', text: ([, { successes_blocked }]) => String(successes_blocked) },
  {
    heading: 'EMPTY RUNS SAVED',
    text: ([, { empty_runs_saved }]) => String(empty_runs_saved),
    shrinksTo: 16,
  },
];

export function replayText(report: ReplayReport, screen: Screen): string[] {
  const { attempts, blocked, rules, blocked_successes, recorded } = report;
  const firstOf = (tasks: readonly { task_id: string }[]): string =>
    tasks
      .slice(0, NAMED)
      .map(({ task_id }) => task_id)
      .join(', ') + (tasks.length > NAMED ? ', …' : '');
  const notes = [
    `This policy would have refused ${blocked} of ${plural(attempts, 'attempt')}.`,
    blocked_successes.length > 0 && `Successes that it would have blocked: ${firstOf(blocked_successes)}.`,
    recorded.admissions > 0 &&
      `It agrees with ${recorded.agreed} of ${plural(recorded.admissions, 'recorded admission')}${recorded.disagreed.length > 0 ? `, but not on ${firstOf(recorded.disagreed)}` : ''}.`,
  ];
  const rows: Row[] = [...Object.entries(rules), ['any rule', report]];
  return [...table(COLUMNS, rows, screen), '', ...notes.flatMap((note) => (note ? wrap(note, screen) : []))];
}
