// The commands that look at the last day must not slow down as the history before it grows.
import { workspaceWith } from './everyday.mjs';
import { LONG_HISTORY, machine, rounded, target } from './figures.mjs';
import { inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = 20;
const COMMANDS = ['status --since 12h', 'stats --since 24h'];

await inTemporaryFolder((folder) => {
  // At half the usual pace, 1,000 events reach back beyond a day, so both ledgers have the same one.
  const day = { open: 100, tasksADay: 250, endMs: Date.now() };
  const young = workspaceWith(folder, { ...day, events: 1000 });
  const old = workspaceWith(folder, { ...day, events: LONG_HISTORY.events });
  console.log(`1,000 and ${LONG_HISTORY.events} events, medians of ${ROUNDS} rounds; ${machine()}`);
  for (const command of COMMANDS) {
    const call = (workspace: string, ...more: string[]) => watcher(workspace, ...command.split(' '), ...more);
    const [few, many] = [young, old].map(
      (each) => JSON.parse(run(call(each, '--json')).stdout).total.attempts,
    );
    // One may leave the period between the two calls.
    target(`${command} counts the same attempts (${few} and ${many})`, Math.abs(few - many) <= 1);
    const ms = medianMs({ young: () => call(young), old: () => call(old) }, ROUNDS);
    target(
      `${command}: ${rounded(ms.young)} and ${rounded(ms.old)} ms, within a quarter`,
      ms.old <= ms.young * 1.25,
    );
  }
});
