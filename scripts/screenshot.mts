// Renews the README's picture from the built dashboard.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchChromium, startDashboard } from './programs.mjs';
import { writeSampleDay } from './sample-day.mjs';

const folder = mkdtempSync(join(tmpdir(), 'watcher-screenshot-'));
const workspace = join(folder, 'web-shop');
mkdirSync(workspace);
await writeSampleDay(workspace);
const browser = await launchChromium();
const dashboard = await startDashboard(workspace);
try {
  const page = await browser.newPage({ viewport: { width: 1320, height: 900 } });
  await page.goto(dashboard.url);
  await page.locator('.timeline').waitFor();
  await page.screenshot({ path: 'docs/dashboard.png', fullPage: true });
} finally {
  await Promise.all([browser.close(), dashboard.stop()]);
  rmSync(folder, { recursive: true });
}
