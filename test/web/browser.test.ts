import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findChromium, launchChromium } from '../../scripts/programs.mjs';
import { writeSampleDay } from '../../scripts/sample-day.mjs';
import { dashboard } from '../support/dashboard.js';

describe.skipIf(!findChromium())('in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  }, 120_000);
  afterAll(() => browser.close());

  /** `complaints` gathers the console's errors and warnings, and each request that leaves the dashboard. */
  async function visit(box, path = '', options = {}) {
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'], ...options });
    onTestFinished(() => page.close());
    const complaints: string[] = [];
    page.on('console', (message) => /error|warning/.test(message.type()) && complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => request.url().startsWith(box.url) || complaints.push(request.url()));
    await page.goto(box.url + path);
    const shows = (selector: string) => expect.poll(() => page.locator(selector).allInnerTexts());
    return { page, complaints, shows };
  }

  test('the page says how to begin, then follows a task from its record to its close with no reload', async () => {
    const box = await dashboard();
    const { page, complaints, shows } = await visit(box);
    await page.evaluate('isSameDocument = true');
    await shows('h1').toEqual(['No tasks yet']);
    await shows('.command code').toContain('watcher run t1 --agent demo -- echo hello');

    await box.watcher.record({ task_id: 't1', agent: 'codex', title: '주간 보고서' });
    await shows('h1').toEqual(['No task needs attention']);
    box.marker('t1.done');
    await shows('h1').toEqual(['1 task needs attention']);
    await shows('.task :is(.name, .badge)').toEqual(['주간 보고서', 'done']);
    await box.watcher.close('t1', { status: 'done' });
    await shows('.legend li').toContainEqual(expect.stringMatching(/^1\ssucceeded$/));
    expect([await page.evaluate('isSameDocument'), complaints]).toEqual([true, []]);
  });

  test("a worker's text stays text, and only its whole web addresses become links", async () => {
    const box = await dashboard();
    const title = '<img src=x onerror="alert(1)"><b>bold</b>';
    const reason = '<i>see</i> javascript:alert(1) file:///notes https://example.com/log를 봐';
    await box.watcher.record({ task_id: '작업#1', agent: '<u>agent</u>', title });
    await box.watcher.record({ task_id: 't2' });
    box.marker('작업#1.failure-envelope.json', JSON.stringify({ reason }));
    box.marker(
      't2.failure-envelope.json',
      JSON.stringify({ reason: `https://example.com/${'a'.repeat(300)}` }),
    );
    const { page, complaints, shows } = await visit(box);
    const expectOnlyText = async () => {
      expect(await page.locator('main :is(img, b, i, u)').count()).toBe(0);
      await shows('main a:not([href^="/"], [href^="#"])').toEqual(['https://example.com/log']);
    };

    await shows('.task .name').toEqual([title, 't2']);
    await expectOnlyText();
    await page.getByRole('link', { name: title, exact: true }).click();
    await shows('h1').toEqual([title]);
    await shows('dd').toContain(reason);
    await expectOnlyText();
    expect(complaints).toEqual([]);
  });

  test('it says when the connection is lost, and recovers', async () => {
    const box = await dashboard();
    await box.watcher.record({ task_id: 't1' });
    const { shows } = await visit(box, '?show=open');
    await shows('[role=status]').toEqual(['Live']);
    await box.stop();
    await shows('[role=alert]').toEqual([expect.stringContaining('Connection lost')]);
    await shows('.task .badge').toEqual(['pending']);
    box.marker('t1.done');
    await box.serve('--port', String(box.port));
    await shows('.task .badge').toEqual(['done']);
    await shows('[role=alert]').toEqual([]);
  });

  test('the keyboard alone filters, copies a command, opens a task and comes back', async () => {
    const box = await dashboard();
    await writeSampleDay(box.root);
    const { page, complaints, shows } = await visit(box);
    const tabTo = async (selector: string) => {
      for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
        expect(presses, `presses of Tab to reach ${selector}`).toBeLessThan(30);
        await page.keyboard.press('Tab');
      }
    };
    await shows('.hold').toEqual([expect.stringMatching(/gemini\s+for \dm more/)]);
    await shows('.lane bdi').toEqual(['claude', 'codex', 'gemini']);

    await page.keyboard.type('/upgrade');
    await shows('.task .name').toEqual(['Write the upgrade guide']);
    await tabTo('.task button');
    await page.keyboard.press('Enter');
    await expect
      .poll(() => page.evaluate('navigator.clipboard.readText()'))
      .toBe('watcher adjudicate upgrade-guide');

    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('Enter');
    await shows('h2').toEqual(['Verdict', 'Evidence', 'History', 'Details', 'Files']);
    await shows('.reasons code').toEqual(['artifact_missing']);
    await shows('.history strong').toEqual(['receipt', 'dispatch']);
    await shows('dd').toContain('ledger/events/upgrade-guide.result.json');

    await tabTo('.back');
    await page.keyboard.press('Enter');
    await expect.poll(() => page.url()).toBe(`${box.url}?q=upgrade`);
    await page.reload();
    await shows('.task .name').toEqual(['Write the upgrade guide']);

    await page.goto(`${box.url}?agent=gemini`);
    await shows('.lane bdi').toEqual(['gemini']);
    await tabTo('.bars a');
    await shows('.readout').toEqual([expect.stringMatching(/^link-check · failure/)]);
    await page.keyboard.press('ArrowLeft');
    await shows('.readout').toEqual([expect.stringMatching(/^release-notes · failure/)]);
    expect(complaints).toEqual([]);
  });

  test("it fits a phone, follows the system's colours, and takes its token from the address", async () => {
    const token = 'a-token-for-the-tests';
    const box = await dashboard(['--token', token]);
    const task_id = 'x'.repeat(128);
    await box.watcher.record({ task_id, agent: 'y'.repeat(60), title: '가'.repeat(200) });
    box.marker(`${task_id}.done`);
    const { page, complaints } = await visit(box, `?token=${token}`, {
      viewport: { width: 340, height: 700 },
    });
    const width = () => page.evaluate('document.documentElement.scrollWidth');
    const background = () => page.evaluate('getComputedStyle(document.documentElement).backgroundColor');

    await page.locator('.timeline').waitFor();
    expect([page.url(), await width()]).toEqual([box.url, 340]);
    await page.locator('.task .name').click();
    await page.locator('.history').waitFor();
    expect(await width()).toBe(340);

    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).not.toBe(light);
    expect(complaints).toEqual([]);
  });
});
