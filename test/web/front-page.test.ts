import { expect, test } from 'vitest';
import { GROUPS } from '../../src/views/groups.js';
import { TOPICS } from '../../src/views/topics.js';
import { inChromium } from '../support/browser.js';
import { configured, dashboard } from '../support/dashboard.js';
import { jsonl, LAUNCHER, minutesAgo } from '../support/sandbox.js';

async function withPending(count: number) {
  const box = await dashboard();
  box.write(
    'tasks.jsonl',
    jsonl(...Array.from({ length: count }, (_, n) => ({ task_id: `t${n}`, status: 'pending' }))),
  );
  await box.watcher.import(box.path('tasks.jsonl'));
  return box;
}

inChromium('the front page', (visit) => {
  test('the page says how to begin, then follows a task from its record to its close with no reload', async () => {
    const box = await dashboard();
    const { page, complaints, shows } = await visit(box);
    await page.evaluate('isSameDocument = true');
    await shows('h1').toEqual(['No tasks yet']);
    await shows('.command code').toContain('watcher run t1 --agent demo -- echo hello');

    await box.watcher.record({ task_id: 't1', agent: 'codex', title: '주간 보고서' });
    await shows('h1').toEqual(['No task needs attention']);
    await shows('.task .badge').toEqual(['pending']);
    box.marker('t1.done');
    await shows('h1').toEqual(['1 to look at']);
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

  test('it says when the connection is lost, gives no old rows for a new filter, and recovers', async () => {
    const box = await dashboard();
    await box.watcher.record({ task_id: 't1' });
    const { page, shows, follow } = await visit(box, '?show=open');
    await shows('[role=status]').toEqual(['Live']);
    await box.stop();
    await shows('[role=alert]').toEqual([expect.stringContaining('Connection lost')]);
    await shows('.task .badge').toEqual(['pending']);
    await follow('Closed');
    await shows('#tasks h2').toEqual(['Not known yet']);
    await page.goBack();
    await shows('.task .badge').toEqual(['pending']);
    box.marker('t1.done');
    await box.serve('--port', String(box.port));
    await shows('.task .badge').toEqual(['done']);
    await shows('[role=alert]').toEqual([]);
  });

  test('the keyboard alone filters, copies a command, opens a task and comes back', async () => {
    const box = await dashboard();
    await box.watcher.record({
      task_id: 'upgrade-guide',
      title: 'Write the upgrade guide',
      expect: ['guide.md'],
    });
    await box.watcher.step({ task_id: 'upgrade-guide', command: ['true'] });
    const verification = { command: 'wc -l guide.md', exit_code: 0 };
    box.marker(
      'upgrade-guide.result.json',
      JSON.stringify({ summary: 'Wrote it.', artifacts: ['guide.md'], verification }),
    );
    for (const [task_id, minutes] of [
      ['release-notes', 40],
      ['link-check', 20],
    ]) {
      await box.watcher.record({ task_id, agent: 'gemini', at: minutesAgo(minutes) });
      box.marker(`${task_id}.failure-envelope.json`, '{}');
    }
    const { page, complaints, shows } = await visit(box);
    const tabTo = async (selector: string) => {
      for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
        expect(presses, `presses of Tab to reach ${selector}`).toBeLessThan(30);
        await page.keyboard.press('Tab');
      }
    };
    await shows('.lane bdi').toEqual(['gemini', 'no agent named']);

    await page.keyboard.type('/upgrade');
    await shows('.task .name').toEqual(['Write the upgrade guide']);
    await tabTo('.task button');
    await page.keyboard.press('Enter');
    await expect
      .poll(() => page.evaluate('navigator.clipboard.readText()'))
      .toBe('watcher adjudicate upgrade-guide');

    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('Enter');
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
    await shows('.readout').toEqual([expect.stringMatching(/^link-check · failed, not closed/)]);
    await page.keyboard.press('ArrowLeft');
    await shows('.readout').toEqual([expect.stringMatching(/^release-notes · failed, not closed/)]);
    expect(complaints).toEqual([]);
  });

  test('a search finds a task in any state, and Back undoes it in one step', async () => {
    const box = await dashboard();
    for (const task_id of ['mend-cart', 'mend-login', 'other']) await box.watcher.record({ task_id });
    await box.watcher.close('mend-login', { status: 'done' });
    box.marker('other.done');
    const { page, shows } = await visit(box);
    await page.getByRole('searchbox').pressSequentially('mend');
    await shows('.task .name').toEqual(['mend-cart', 'mend-login']);
    await page.goBack();
    await shows('.task .name').toEqual(['other']);
    expect(page.url()).toBe(box.url);

    await page.goto(`${box.url}?show=attention&q=login`);
    await shows('.task .name').toEqual(['mend-login']);
    await page.getByRole('searchbox').fill('nothing');
    await shows('#tasks h2').toEqual(['No task matches']);
  });

  test('any state and any repository can be chosen, and then stands as a filter', async () => {
    const box = await dashboard();
    for (const dir of ['shop', 'manual']) {
      box.git('init', '-q', dir);
      await box.watcher.record({ task_id: `in-${dir}`, dir });
    }
    box.marker('in-shop.failure-envelope.json', '{}');
    const { page, shows, follow } = await visit(box, '?show=open');
    const chosen = 'select[data-chosen] option:checked';
    await shows('.repo').toEqual(['shop', 'manual']);
    await shows('[aria-label="Filter by state"] option').toHaveLength(GROUPS.length + TOPICS.length + 1);

    await page.getByLabel('Filter by repo').selectOption('manual');
    await shows('.task .name').toEqual(['in-manual']);
    await shows('.lane .counts').toEqual(['0 failed · 0 succeeded · 1 attempt']);
    await follow('Clear');
    await page.getByLabel('Filter by state').selectOption('Failed or crashed');
    await shows('.task .name').toEqual(['in-shop']);
    await page.reload();
    await shows(chosen).toEqual(['Failed or crashed']);
  });

  test('two repositories of one name are told apart, among the closed tasks too', async () => {
    const box = await dashboard();
    for (const task_id of ['shop', 'bank']) {
      box.git('init', '-q', `${task_id}/api`);
      box.write(`${task_id}/api/src/index.js`);
      await box.watcher.record({ task_id, dir: `${task_id}/api/src` });
    }
    await box.watcher.close('bank', { status: 'done' });
    const { page, shows, card, follow } = await visit(box, '?show=open');
    await shows('[aria-label="Filter by repo"] option').toEqual(['All repos', 'bank/api', 'shop/api']);
    await follow('All');
    await shows('.repo, .task .place').toEqual(['shop/api', 'in bank/api']);
    await page.getByLabel('Filter by repo').selectOption('bank/api');
    await shows('.task .name').toEqual(['bank']);
    await follow('bank');
    await card('Details').toContain(`repository ${box.path('bank/api')} `);
  });

  test("a closed task's row has its result, what its close rests on, and why it failed", async () => {
    const box = await dashboard();
    for (const task_id of ['trusted', 'checked', 'broken'])
      await box.watcher.record({ task_id, check: { checked: 'true', broken: 'false' }[task_id] });
    box.marker('trusted.result.json', '{"summary": "Mended the cart."}');
    await box.watcher.close('trusted', { status: 'done', override: 'read it', note: 'looks right' });
    for (const id of ['checked', 'broken']) {
      box.marker(`${id}.done`);
      await box.watcher.adjudicate(id);
    }
    const { shows } = await visit(box, '?show=closed');
    await shows('.task').toEqual([
      expect.stringMatching(/^broken\sclosed:failure.*check_failed/s),
      expect.stringMatching(/^checked\sclosed:done.*basis: check/s),
      expect.stringMatching(/^trusted.*basis: trust.*Mended the cart\..*looks right/s),
    ]);
  });

  test('it names the work that has not started: overdue, refused or waiting', async () => {
    const box = await configured({ routines: { backup: { every: '1d' } } });
    const { page, shows, card, follow, complaints } = await visit(box);
    await shows('h1').toEqual(['No tasks yet']);
    await card('Overdue routines').toBe('Overdue routines backup Never dispatched.');

    await box.watcher.record({ task_id: 'limited', agent: 'codex' });
    const limit = { cause: 'usage_limit', retry_at: minutesAgo(-60) };
    box.marker('limited.failure-envelope.json', JSON.stringify(limit));
    const dispatch = (id: string, ...flags: string[]) =>
      box.run(['run', id, '--agent', 'codex', ...flags, '--', 'true']).code;
    expect([dispatch('search'), dispatch('search')]).toEqual([3, 3]);
    await card('Refused dispatches').toMatch(
      /search not started agent_infra 2 times, last \d+s ago · codex$/,
    );
    await shows('.headline p a').toEqual(['1 overdue routine', '1 hold', '1 refusal']);
    await card('went wrong').toMatch(/usage_limit · retry at \w+ \d+/);

    dispatch('patient', '--when-admitted', '--detach');
    await page.goto(`${box.url}?q=patient`);
    await card('under way').toMatch(/Waiting for a usage limit to reset, until \w+ \d+/);
    await card('Refused dispatches').toBe('');
    await follow('patient');
    await card('Details').toContain('waiting for a usage limit to reset');
    await card('What went wrong').toBe('');

    await page.goto(box.url);
    expect(box.run(['breakers', 'reset', '--agent', 'codex', '--note', 'paid']).code).toBe(0);
    await box.watcher.wait(['patient']);
    expect(dispatch('search', '--series', 'backup')).toBe(0);
    await card('Refused dispatches').toContain('search admitted since');
    await card('Overdue routines').toBe('');
    expect(complaints).toEqual([]);
  });

  test('"Show all" keeps the focus in the list, and Back from a task finds the list where it was', async () => {
    const box = await withPending(40);
    const { page, shows, follow } = await visit(box, '?show=open');
    await page.getByRole('link', { name: 'Show all 40' }).press('Enter');
    await shows('.task').toHaveLength(40);
    await page.keyboard.press('Tab');
    await shows('.task .name:focus').toEqual(['t0']);

    await page.getByRole('link', { name: 't30', exact: true }).scrollIntoViewIfNeeded();
    const scrolled = await page.evaluate('scrollY');
    expect(scrolled).toBeGreaterThan(500);
    for (const goBack of [() => page.goBack(), () => follow('Tasks')]) {
      await follow('t30');
      await shows('h1').toEqual(['t30']);
      await goBack();
      await expect.poll(() => page.evaluate('scrollY')).toBe(scrolled);
    }
  });

  test("on a phone, Back returns from the holds, and a hold's command ends it", async () => {
    const box = await dashboard();
    for (const task_id of ['t1', 't2']) {
      await box.watcher.record({ task_id, agent: "the team's agent" });
      box.marker(`${task_id}.failure-envelope.json`, '{}');
    }
    const { page, shows, follow } = await visit(box, '', { viewport: { width: 360, height: 400 } });
    const scrolled = () => expect.poll(() => page.evaluate('scrollY'));
    await follow('1 hold');
    await scrolled().toBeGreaterThan(200);
    await page.goBack();
    await scrolled().toBe(0);
    const command = await page.locator('#holds .entry .command code').innerText();
    expect(await box.shell(`watcher() { node "$0" "$@"; }; ${command}`, LAUNCHER).closed).toBe(0);
    await shows('#holds .entry').toEqual([]);
  });

  test('each agent has its whole name and the figures of `stats`, the worst first', async () => {
    const box = await dashboard();
    const add = async (agent: string, count: number, end: (id: string) => unknown) => {
      for (let n = 0; n < count; n++) {
        await box.watcher.record({ task_id: `${agent}-${n}`, agent, at: minutesAgo(n / 2 + 1) });
        await end(`${agent}-${n}`);
      }
    };
    const fail = (id: string) => box.marker(`${id}.failure-envelope.json`, '{}');
    const close = (status: string) => (id: string) => box.watcher.close(id, { status });
    await add('closes-its-failures', 4, close('failure'));
    for (let n = 0; n < 8; n++) await add(`busy${n}`, 5, close('done'));
    await add('leaves-them-open', 7, fail);
    await add('storm', 20, fail);
    const { page, shows } = await visit(box);

    const { agents } = await box.watcher.stats({ since: '24h' });
    expect(agents.map(({ failures }) => failures).slice(0, 4)).toEqual([20, 7, 4, 0]);
    await shows('.lane bdi').toEqual(agents.map(({ agent }) => agent));
    await shows('.lane .counts').toEqual(
      agents.map(({ failures, successes, attempts }) =>
        expect.stringMatching(`^${failures} failed.* ${successes} succeeded · ${attempts} attempts`),
      ),
    );
    const storm = page.locator('.lane').first();
    expect([await storm.locator('.mark').count(), await storm.locator('.piles span').count()]).not.toContain(
      0,
    );
    const piled = (await storm.locator('.piles span').allInnerTexts()).reduce(
      (sum, text) => sum + Number(text),
      0,
    );
    expect((await storm.locator('.mark').count()) + piled).toBe(20);
  });

  test('without its token, it asks for it and goes on to the address', async () => {
    const token = 'a-token-for-the-tests';
    const box = await dashboard(['--token', token]);
    await box.watcher.record({ task_id: 't1' });
    const { page, shows } = await visit(box, '?show=pending');
    const give = async (text: string) => {
      await page.getByLabel('Token').fill(text);
      await page.getByRole('button').click();
    };
    await give('another');
    await page.getByText('That is not the token.').waitFor();
    await give(token);
    await page.waitForURL(`${box.url}?show=pending`);
    await shows('.task .name').toEqual(['t1']);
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
    const tabTops = await page
      .locator('.filters .tabs a')
      .evaluateAll((tabs) => tabs.map((tab) => tab.offsetTop));
    expect(new Set(tabTops).size).toBe(1);
    await page.locator('.task .name').click();
    await page.locator('.history').waitFor();
    expect(await width()).toBe(340);

    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).not.toBe(light);
    expect(complaints).toEqual([]);
  });
});
