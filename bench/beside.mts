// The everyday commands beside those of another checkout, which BESIDE names and which must have been built.
import { join, resolve } from 'node:path';
import { COMMANDS, workspaceWith } from './everyday.mjs';
import { machine, rounded, target } from './figures.mjs';
import { type Call, inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 60);
const SHAPE = { events: 10_000, open: 100 };

const { BESIDE } = process.env;
if (!BESIDE) throw new Error('set BESIDE to the folder of another checkout');
const inOther = ({ args: [, ...args], ...call }: Call): Call => ({
  ...call,
  args: [resolve(BESIDE, 'bin/watcher.js'), ...args],
});

// It writes its own ledger, because it may not read today's format.
const other: typeof import('./history.mjs') = await import(resolve(BESIDE, 'bench/history.mts'));

await inTemporaryFolder((folder) => {
  const [ours, theirs] = [workspaceWith(folder, SHAPE), join(folder, 'theirs')];
  other.writeHistory(theirs, SHAPE);
  run(inOther(watcher(theirs, 'status')));
  const contenders = Object.entries(COMMANDS).flatMap(([command, call]) => [
    [`this ${command}`, (round: number) => call(ours, round)],
    [`other ${command}`, (round: number) => inOther(call(theirs, round))],
  ]);
  const ms = medianMs<string>(Object.fromEntries(contenders), ROUNDS);
  const rows = Object.keys(COMMANDS).map((command) => {
    const [here = Number.NaN, there = Number.NaN] = [ms[`this ${command}`], ms[`other ${command}`]];
    return { command, ms: rounded(here), 'other, ms': rounded(there), ratio: rounded(here / there, 2) };
  });
  console.log(
    `${SHAPE.events} events and ${SHAPE.open} open tasks, medians of ${ROUNDS} rounds; ${machine()}`,
  );
  console.table(rows);
  target(
    'none is slower than the other',
    rows.every(({ ratio }) => ratio <= 1),
  );
});
