import { COMMANDS, hookWithNoNews, NO_NEWS, withWarnings, workspaceWith } from './everyday.mjs';
import { LONG_HISTORY, machine, rounded, target } from './figures.mjs';
import { emptyProcess, inTemporaryFolder, medianMs, peakMegabytes } from './processes.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 40);
const TIMED: typeof COMMANDS = { [NO_NEWS]: hookWithNoNews, ...COMMANDS };

function timeAll(
  commands: typeof COMMANDS,
  workspaces: readonly string[],
  rounds: number,
): (command: string, workspace?: string) => number {
  const contenders = Object.entries(commands).flatMap(([command, call]) =>
    workspaces.map((workspace) => [`${command} ${workspace}`, (round: number) => call(workspace, round)]),
  );
  const times = medianMs<string>({ 'empty ': emptyProcess, ...Object.fromEntries(contenders) }, rounds);
  return (command, workspace = '') => times[`${command} ${workspace}`] ?? Number.NaN;
}

await inTemporaryFolder((folder) => {
  const young = workspaceWith(folder, { events: 1000, open: 100 });
  const old = workspaceWith(folder, LONG_HISTORY);
  const ms = timeAll(TIMED, [young, old], ROUNDS);
  const rows = Object.entries(TIMED).map(([command, call]) => ({
    command,
    ms: rounded(ms(command, old)),
    '× empty': rounded(ms(command, old) / ms('empty'), 2),
    '× at 1,000 events': rounded(ms(command, old) / ms(command, young), 2),
    'peak MB': Math.round(peakMegabytes(call(old, ROUNDS))),
  }));
  console.log(`${LONG_HISTORY.events} events and 100 open tasks, medians of ${ROUNDS} rounds; ${machine()}`);
  console.log(`An empty Node process takes ${rounded(ms('empty'))} ms.`);
  console.table(rows);
  for (const row of rows) {
    const most = row.command === NO_NEWS ? 1.3 : 2;
    target(`${row.command} within ${most} times the empty process`, row['× empty'] <= most);
  }
  target(
    'each within 15% of itself at 1,000 events',
    rows.every((row) => row['× at 1,000 events'] <= 1.15),
  );
  target(
    'each within 80 MB',
    rows.every((row) => row['peak MB'] <= 80),
  );
});

await inTemporaryFolder((folder) => {
  const warned = withWarnings(workspaceWith(folder, { events: 1000, open: 100 }));
  const ms = timeAll({ [NO_NEWS]: hookWithNoNews }, [warned], ROUNDS);
  const ratio = rounded(ms(NO_NEWS, warned) / ms('empty'), 2);
  target(`${NO_NEWS} takes ${ratio} times the empty process while warnings stand, within 1.3`, ratio <= 1.3);
});

await inTemporaryFolder((folder) => {
  const [some, many] = [1000, 10_000].map((open) => workspaceWith(folder, { events: open + 1000, open }));
  const ms = timeAll(COMMANDS, [some ?? '', many ?? ''], Math.min(ROUNDS, 7));
  const rows = Object.keys(COMMANDS).map((command) => ({
    command,
    '1,000 open, ms': rounded(ms(command, some)),
    '10,000 open, ms': rounded(ms(command, many)),
    'growth beyond the empty process': rounded(
      (ms(command, many) - ms('empty')) / (ms(command, some) - ms('empty')),
    ),
  }));
  console.table(rows);
  target(
    'ten times the open tasks cost at most ten times as much',
    rows.every((row) => row['growth beyond the empty process'] <= 10),
  );
});
