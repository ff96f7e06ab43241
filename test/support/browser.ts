import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { findChromium, launchChromium } from '../../scripts/programs.mjs';

/** A suite that is given the function with which to open a dashboard's page. Without Chromium it is skipped. */
export function inChromium(name: string, suite: (visit) => void) {
  describe.skipIf(!findChromium())(name, () => {
    let browser: Browser;
    beforeAll(async () => {
      browser = await launchChromium();
    }, 120_000);
    afterAll(() => browser.close());
    suite((box, path = '', options = {}) => open(browser, box.url, path, options));
  });
}

/** `complaints` gathers the console's errors and warnings, and each request that leaves the dashboard. */
async function open(browser: Browser, url: string, path: string, options: object) {
  const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'], ...options });
  onTestFinished(() => page.close());
  const complaints: string[] = [];
  page.on('console', (message) => /error|warning/.test(message.type()) && complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
  await page.goto(url + path);
  return {
    page,
    complaints,
    shows: (selector: string) => expect.poll(() => page.locator(selector).allInnerTexts()),
    /** The text of the card with that title, in one line. */
    card: (name: string) =>
      expect.poll(async () =>
        (await page.getByRole('region', { name, exact: true }).allInnerTexts()).join().replace(/\s+/g, ' '),
      ),
    follow: (name: string | RegExp) => page.getByRole('link', { name, exact: true }).click(),
  };
}
