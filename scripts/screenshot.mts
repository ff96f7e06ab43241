// Renews the manual's pictures from the built dashboard.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchChromium, startDashboard } from './programs.mjs';
import { writeSampleDay } from './sample-day.mjs';

const DESKTOP = { width: 1320, height: 900 };
const PHONE = { width: 390, height: 844 };
const PICTURES = [
  { name: 'dashboard', path: '', last: '.timeline >> nth=0', viewport: DESKTOP },
  { name: 'dashboard-task', path: 'tasks/coupons', last: '.diff >> nth=0', viewport: DESKTOP },
  { name: 'dashboard-phone', path: '', last: '.timeline >> nth=0', viewport: PHONE },
];

const folder = mkdtempSync(join(tmpdir(), 'watcher-'));
const workspace = join(folder, 'web-shop');
mkdirSync(workspace);
await writeSampleDay(workspace);
const browser = await launchChromium();
const dashboard = await startDashboard(workspace);
try {
  for (const { name, path, last, viewport } of PICTURES) {
    const page = await browser.newPage({ viewport });
    await page.goto(dashboard.url + path);
    await page.locator(last).waitFor();
    await page.screenshot({ path: `docs/${name}.png`, fullPage: viewport === DESKTOP });
  }
} finally {
  await Promise.all([browser.close(), dashboard.stop()]);
  rmSync(folder, { recursive: true });
}
