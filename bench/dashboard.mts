// The dashboard in Chromium, with a long history and with none, in turn. Each round has a new server and a new tab.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchChromium, startDashboard } from '../scripts/programs.mjs';
import { machine, percentile, rounded, target } from './figures.mjs';
import { writeHistory } from './history.mjs';
import { env } from './processes.mjs';

const ROUNDS = 15;
const SHAPE = { events: 1_000_000, open: 1000 };
const STAGES = ['the server listens', 'the tasks are shown', 'the charts are shown'] as const;

const newFolder = (): string => mkdtempSync(join(tmpdir(), 'watcher-bench-'));
const [empty, long] = [newFolder(), newFolder()];
const browser = await launchChromium();

/** By the page's own clock, from the start of the navigation to the frame after the element has appeared. */
function shownAtMs(selector: string): string {
  return `new Promise((resolve) => {
    const look = () => document.querySelector('${selector}')
      ? requestAnimationFrame(() => resolve(performance.now()))
      : requestAnimationFrame(look);
    look();
  })`;
}

async function stagesMs(workspace: string, selectors: readonly string[]): Promise<number[]> {
  const page = await browser.newPage();
  await page.addInitScript(`shown = Promise.all([${selectors.map(shownAtMs)}])`);
  const startMs = performance.now();
  const dashboard = await startDashboard(workspace, [], env);
  const listensMs = performance.now() - startMs;
  try {
    await page.goto(dashboard.url, { waitUntil: 'commit' });
    return [listensMs, ...(await page.evaluate<number[]>('shown'))];
  } finally {
    await page.close();
    await dashboard.stop();
  }
}

try {
  writeHistory(long, SHAPE);
  // A ledger that grew by use has its cache.
  execFileSync(process.execPath, ['bin/watcher.js', 'status', '-C', long, '--limit', '0']);

  const rounds: { empty: number[]; long: number[] }[] = [];
  while (rounds.length < ROUNDS) {
    rounds.push({
      empty: await stagesMs(empty, ['.first-steps', '.first-steps']),
      long: await stagesMs(long, ['.task', '.timeline']),
    });
  }
  const medianMs = (ledger: 'empty' | 'long', stage: number): number =>
    percentile(
      rounds.map((round) => round[ledger][stage] ?? 0),
      0.5,
    );
  const rows = STAGES.map((name, stage) => {
    const [emptyMs, longMs] = [medianMs('empty', stage), medianMs('long', stage)];
    return { name, emptyMs, longMs, ratio: longMs / emptyMs };
  });

  console.log(`The dashboard, medians of ${ROUNDS} rounds; ${machine()}, Chromium ${browser.version()}`);
  console.table(
    Object.fromEntries(
      rows.map(({ name, emptyMs, longMs, ratio }) => [
        name,
        { 'empty, ms': rounded(emptyMs), '1,000,000 events, ms': rounded(longMs), ratio: rounded(ratio) },
      ]),
    ),
  );
  target(
    'each stage within 10 times that of an empty ledger',
    rows.every(({ ratio }) => ratio <= 10),
  );
} finally {
  await browser.close();
  for (const folder of [empty, long]) rmSync(folder, { recursive: true });
}
