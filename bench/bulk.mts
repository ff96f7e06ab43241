// The commands that go through a whole history, beside a bare pass that only reads and parses its lines.

import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LONG_HISTORY, machine, rounded, target } from './figures.mjs';
import { writeHistory } from './history.mjs';
import { type Contender, inTemporaryFolder, medianMs, peakMegabytes, watcher } from './processes.mjs';

const ROUNDS = 3;

await inTemporaryFolder((folder) => {
  const [workspace, copy, log] = [join(folder, 'old'), join(folder, 'copy'), join(folder, 'log.jsonl')];
  writeHistory(workspace, LONG_HISTORY);
  const output = openSync(log, 'w');
  spawnSync(process.execPath, watcher(workspace, 'log', '--json').args, {
    stdio: ['ignore', output, 'inherit'],
  });
  closeSync(output);

  const contenders = {
    bare: () => ({
      args: [resolve('bench/programs/read-and-parse.cjs'), join(workspace, 'ledger', 'delegations.jsonl')],
    }),
    'rebuilding the cache': () => {
      rmSync(join(workspace, 'ledger', '.cache'), { recursive: true, force: true });
      return watcher(workspace, 'status');
    },
    doctor: () => watcher(workspace, 'doctor'),
    import: () => {
      rmSync(copy, { recursive: true, force: true });
      mkdirSync(copy);
      return watcher(copy, 'import', log);
    },
  } satisfies Record<string, Contender>;
  const streaming = {
    log: () => watcher(workspace, 'log', '--json'),
    stats: () => watcher(workspace, 'stats'),
    replay: () => watcher(workspace, 'replay'),
  } satisfies Record<string, Contender>;
  const ms: Record<string, number> = { ...medianMs(contenders, ROUNDS), ...medianMs(streaming, 1) };
  const ratio = (name: string): number => rounded((ms[name] ?? 0) / (ms.bare ?? 0));

  console.log(
    `${LONG_HISTORY.events} events, medians of ${ROUNDS} rounds (one for the last three); ${machine()}`,
  );
  const rows = Object.entries({ ...contenders, ...streaming }).map(([command, call]) => ({
    command,
    s: rounded((ms[command] ?? 0) / 1000),
    '× bare': ratio(command),
    'peak MB': Math.round(peakMegabytes(call())),
  }));
  console.table(rows);
  target('rebuilding the cache within 3 times the bare pass', ratio('rebuilding the cache') <= 3);
  target('doctor within 3 times', ratio('doctor') <= 3);
  target('import within 10 times', ratio('import') <= 10);
  target(
    'stats in under 200 MB',
    rows.some((row) => row.command === 'stats' && row['peak MB'] < 200),
  );
  target(
    'each in under 400 MB',
    rows.every((row) => row['peak MB'] < 400),
  );
});
