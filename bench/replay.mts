// How `replay` grows with the open tasks, which each dispatch could be made to go through.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { machine, rounded, target } from './figures.mjs';
import { AGENTS, writeHistory } from './history.mjs';
import { inTemporaryFolder, medianMs, watcher } from './processes.mjs';

const ROUNDS = 3;
const MOST_GROWTH = 15;

await inTemporaryFolder((folder) => {
  const [few, many, limits] = [join(folder, 'few'), join(folder, 'many'), join(folder, 'limits.json')];
  writeHistory(few, { events: 1000, open: 1000 });
  writeHistory(many, { events: 10_000, open: 10_000 });
  const agents = Object.fromEntries(AGENTS.map((agent) => [agent, { max_running: 8 }]));
  writeFileSync(limits, JSON.stringify({ breakers: { agents } }));

  console.log(`Medians of ${ROUNDS} rounds; ${machine()}`);
  for (const [policy, flags] of Object.entries({ default: [], max_running: ['--config', limits] })) {
    const ms = medianMs(
      { few: () => watcher(few, 'replay', ...flags), many: () => watcher(many, 'replay', ...flags) },
      ROUNDS,
    );
    const growth = ms.many / ms.few;
    console.table([
      { policy, '1,000 open, ms': Math.round(ms.few), '10,000': Math.round(ms.many), '×': rounded(growth) },
    ]);
    target(`replay grows at most ${MOST_GROWTH} times`, growth <= MOST_GROWTH);
  }
});
