import { existsSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dollars } from '../../src/domain/tasks/usage.js';
import { inChromium } from '../support/browser.js';
import { dashboard } from '../support/dashboard.js';
import { machine, newLedger } from '../support/hosts.js';
import { COMMIT, checked, edit, FIX, nodeTest, SUMS } from '../support/judging.js';
import { withPostgres } from '../support/postgres.js';
import { commits, repo } from '../support/repo.js';
import { LAUNCHER, minutesAgo, temporaryFolder } from '../support/sandbox.js';

const RESULT = {
  summary: 'Mended the cart.',
  risks: ['Coupons are untested'],
  next_action: 'Ask QA to try it',
};

inChromium("a task's page", (visit) => {
  test.each([{}, { check: 'true' }])(
    'it has the whole result of %j, also after the close',
    async (fields) => {
      const box = await dashboard();
      await box.watcher.record({ task_id: 't1', ...fields });
      box.marker('t1.result.json', JSON.stringify(RESULT));
      const { page, shows, card, complaints } = await visit(box, 'tasks/t1/');
      const whole = 'Result summary Mended the cart. risks Coupons are untested next action Ask QA to try it';
      await card('Result').toBe(whole);
      await box.watcher.close('t1', { status: 'done', override: 'read it' });
      await page.reload();
      await shows('.headline .badge').toEqual(['closed:done']);
      await card('Result').toBe(whole);
      expect(complaints).toEqual([]);
    },
  );

  test('it says why the worker crashed, and why the attempts before it failed', async () => {
    const box = await dashboard();
    await box.watcher.record({ task_id: 't1' });
    box.marker(
      't1.failure-envelope.json',
      JSON.stringify({ reason: 'the API answered 503', cause: 'overload' }),
    );
    await box.watcher.run({ task_id: 't1', command: ['sh', '-c', 'kill -9 $$'] });
    const { card } = await visit(box, 'tasks/t1');
    await card('What went wrong').toMatch(/cause killed crashed .*SIGKILL/);
    await card('Earlier attempts').toMatch(/Attempt 1 .* failed overload, the API answered 503$/);
  });

  test('a parent lists its children, and names the one that has its work', async () => {
    const box = await dashboard();
    await box.watcher.record({ task_id: 'plan' });
    await box.watcher.record({ task_id: 'build', parent: 'plan', agent: 'codex' });
    await box.watcher.record({ task_id: 'document', parent: 'plan' });
    box.marker('plan.result.json', JSON.stringify({ status: 'delegated', delegated_to: 'build' }));
    const { card, shows, follow } = await visit(box, 'tasks/plan');
    await card('Delegated to').toMatch(/^Delegated to build pending codex/);
    await card('Children').toMatch(/build pending.*document pending/);
    await follow('document');
    await shows('dd a').toEqual(['plan']);
  });

  test('the command above a verdict does not contradict it', async () => {
    const box = await dashboard();
    await box.watcher.record({ task_id: 'hollow', expect: ['notes.md'] });
    box.write('notes.md');
    box.marker('hollow.done');
    await box.watcher.record({ task_id: 'thin' });
    box.marker('thin.result.json', '{"status": "done", "summary": "Mended the cart."}');
    await box.watcher.adjudicate('thin');
    box.run(['run', 'ran', '--', 'sh', '-c', `echo '${JSON.stringify(RESULT)}' > "$WATCHER_RESULT"`]);
    await box.watcher.adjudicate('ran');
    const { page, card } = await visit(box, 'tasks/hollow');
    await card('Verdict').toMatch(/^Verdict failed/);
    await card('Next').toMatch(/watcher adjudicate hollow/);
    await page.goto(`${box.url}tasks/thin`);
    await card('Verdict').toMatch(/^Verdict rejected/);
    await card('Next').toMatch(/rejected.* watcher record thin/);
    await page.goto(`${box.url}tasks/ran`);
    await card('Verdict').toMatch(/^Verdict rejected The gate stored this verdict\. missing_/);
    await card('Next').toMatch(/watcher retry ran/);
  });

  test("it has a worker's question with the command that answers it", async () => {
    const box = await dashboard();
    const worker = box.start(['run', 't1', '--', 'node', LAUNCHER, 'ask', 'Which database?']);
    const { card, follow } = await visit(box);
    await card('to look at').toMatch(/t1 asking .*watcher answer t1 TEXT Which database\?$/);
    await follow('t1');
    await card('Question').toBe('Question Which database?');
    await box.watcher.answer('t1', 'PostgreSQL');
    await card('Question').toBe('');
    expect(await worker.closed).toBe(0);
  });

  test("it has a client's log in words, and its cost, which the agent's figures sum up", async () => {
    const box = await dashboard();
    const command = ['cat', resolve('test/fixtures/headless/claude-work.txt')];
    await box.watcher.run({ task_id: 't1', agent: 'claude', command });
    await box.watcher.record({ task_id: 't2', agent: 'claude' });
    const cost = dollars((await box.task('t1')).usage.cost_usd);
    const { shows, card, follow } = await visit(box);
    await card('Attempts by agent').toContain(`Cost: ${cost}, and unknown for 1 attempt.`);
    await card('Attempts by agent').toContain(`2 attempts · ${cost}+`);
    await follow('t1');
    await card('Details').toContain(`usage ${cost},`);
    await shows('.output').toEqual([box.run(['tail', 't1']).stdout.trimEnd()]);
    await card('Log').not.toContain('"type"');
  });

  test("it has a branch's diff and its check's output, and git runs no diff program for it", async () => {
    const box = repo({ '.gitattributes': '* diff=own\n' });
    const program = `touch '${box.path('ran')}'; cat`;
    for (const key of ['diff.external', 'diff.own.command', 'diff.own.textconv'])
      box.sh(`git config ${key} "${program}"`);
    box.work(commits('cart.txt', 'mended'), ['--worktree', '--check', 'echo 12 passed']);
    expect(box.judged()).toBe('done');
    const { shows, card, follow } = await visit(await dashboard([], {}, { ...box, root: box.path('repo') }));
    await card('can land').toMatch(/watcher land .*basis: check.* task\/t: 1 commit, 1 file \+1 -0/);
    await follow('t');
    await shows('.diff :is(summary, [data-kind=added])').toEqual([
      expect.stringMatching(/^cart.txt\s+added \+1 -0$/),
      expect.stringMatching(/^\+mended/),
    ]);
    await card('Output of the check').toMatch(/12 passed$/);
    expect(existsSync(box.path('ran'))).toBe(false);
  });

  test('it shows what a verdict rests on, and after a retry nothing of the earlier check', async () => {
    const box = checked(SUMS, 'node --test');
    const weakens = `${edit('test/sum.test.js', '=== 5', '=== -1')}; seq 4000 > deps.lock; ${COMMIT}`;
    expect(box.verdictOn(weakens)).toBe('needs_review tests_changed');
    const served = await dashboard([], {}, { ...box, root: box.path('repo') });
    const { page, shows, card } = await visit(served, 'tasks/t', { viewport: { width: 360, height: 700 } });
    const [tip, base] = ['task/t', 'main'].map((ref) => box.sh(`git rev-parse --short=7 ${ref}`));
    await card('Verdict').toContain(`It is about commit ${tip}, with main at ${base}.`);
    await shows('.runs li').toEqual([
      expect.stringMatching(/^On the merge with its base.*3 tests\s+passed$/s),
      expect.stringMatching(/^With the base's tests.*failed\s+adds$/s),
    ]);
    await card('Changes to tests').toMatch(/test\/sum.test.js changed \+1 -1 @@/);
    await card('Other changes').toBe('Other changes deps.lock added +4,000 -0');
    await card('Output of the check').toContain('adds');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);

    box.run(['close', 't', '--status', 'failure']);
    box.work(commits('broken'), ['--worktree']);
    await card('Earlier attempts').toContain('Attempt 1');
    await card('Output of the check').toBe('');
  });

  test('it shows a landing that left the task, and why', async () => {
    const box = checked(SUMS, 'node --test');
    const callsGreet = nodeTest('greets by name', "require('../greet').greet()");
    box.write('hello.test.js', callsGreet);
    box.verdictOn(`${FIX}; ${edit('greet.js', 'greet', 'hail')}; ${COMMIT}`, 'renames');
    box.verdictOn(`${FIX}; cp '${box.path('hello.test.js')}' test; ${COMMIT}`);
    expect(box.json(['land']).left).toMatchObject([{ task_id: 't', reason: 'fails_with_base' }]);
    const { card, follow } = await visit(await dashboard([], {}, { ...box, root: box.path('repo') }));
    await card('went wrong').toContain('left for fails_with_base: greets by name');
    await follow('t');
    await card('Not landed').toMatch(
      /fails_with_base why it fails together .* failing greets by name merged first renames/,
    );
    await card('Next').toContain('watcher retry t');
  });

  test('it has the size and the start of what a crashed worker delivered', async () => {
    const box = await dashboard();
    box.write('out/old.md', 'left over', minutesAgo(60));
    const script = 'echo "# Stock" > out/stock.md; seq 2000 >> out/stock.md; kill -9 $$';
    box.run(['run', 't1', '--expect', 'out/stock.md', '--expect', 'out/old.md', '--', 'sh', '-c', script]);
    const { card } = await visit(box, 'tasks/t1');
    await card('Delivered files').toMatch(/^Delivered files out\/stock.md 8,901 bytes # Stock 1 2 [\d ]+…$/);
  });

  test('a running log is followed, stays put under its reader, and a question comes into sight', async () => {
    const box = repo();
    const until = (file: string) => `until test -e '${box.path(file)}'; do sleep 0.1; done`;
    const script = `seq 100000; ${until('go')}; seq 100 > new.txt; seq 50; node '${LAUNCHER}' ask 'Which port?'`;
    box.work(script, ['--worktree', '--detach']);
    const served = await dashboard([], {}, { ...box, root: box.path('repo') });
    onTestFinished(() => void box.run(['cancel', 't']));
    const { page, card, shows } = await visit(served, 'tasks/t');
    await card('Log').toMatch(/^Log Only its end 9\d{4} .* 100000$/);
    const log = page.locator('.output');
    const below = (log) => log.scrollHeight - log.scrollTop - log.clientHeight;
    expect(await log.evaluate(below)).toBeLessThan(2);

    await log.evaluate(
      (log) => new Promise((done) => Object.assign(log, { onscrollend: done }).scrollTo(0, 99)),
    );
    const read = await log.innerText();
    box.write('go');
    await shows('.top .asks').toEqual(['Which port?']);
    await expect.poll(() => page.title()).toBe('Question · t · watcher');
    await shows('h2').toSatisfy((titles) => titles.indexOf('Log') < titles.indexOf('Changes'));
    expect([await log.innerText(), await log.evaluate((log) => log.scrollTop)]).toEqual([read, 99]);
    await log.evaluate((log) => log.scrollTo(0, log.scrollHeight));
    await card('Log').toMatch(/ 49 50$/);
  });

  test('it dates another year, counts the receipts left out, and marks only real failures and missing files', async () => {
    const box = await dashboard();
    await box.watcher.record({ task_id: 't1', at: '2021-06-15T12:00:00Z', expect: ['here.md', 'gone.md'] });
    box.write('here.md', 'text');
    const commands = [...Array(50).fill(['true']), ['grep', 'TODO', box.path('here.md')], ['false']];
    for (const command of commands) await box.watcher.step({ task_id: 't1', command });
    const { shows, card } = await visit(box, 'tasks/t1');
    await card('Details').toMatch(/dispatched Jun 1\d, 2021/);
    await card('Evidence').toContain('And 2 earlier receipts');
    await shows('.receipt:has([data-tone=failed]) code').toEqual(['false']);
    await shows('.missing code').toEqual(['gone.md']);
  });

  withPostgres('on PostgreSQL', (server) => {
    test("it shows its own machine's delivery, and says where another's is", async () => {
      const { url } = newLedger(server);
      const [here, there] = [machine('alpha', url), machine('beta', url)];
      const deliver = `echo working; echo '${JSON.stringify(RESULT)}' > "$WATCHER_RESULT"`;
      here.run(['run', 'near', '--agent', 'codex', '--', 'sh', '-c', deliver]);
      const { page, shows, card, follow, complaints } = await visit(await dashboard([], {}, here));
      await shows('.task .name').toEqual(['near']);
      await there.watch();
      there.run(['run', 'far', '--agent', 'claude', '--', 'sh', '-c', deliver]);
      there.run(['run', 'broken', '--agent', 'claude', '--', 'false']);
      await card('went wrong').toMatch(/broken failure claude ?on beta/);
      await card('to look at').toMatch(/near done codex ?on alpha.* far done claude ?on beta/);
      await shows('.lane .figures').toEqual([
        expect.stringMatching(/^claude\s1 failed · 1 succeeded/),
        expect.stringMatching(/^codex\s0 failed · 1 succeeded/),
      ]);

      there.run(['close', 'broken', '--status', 'failure']);
      await follow('All');
      await card('closed').toMatch(/broken closed:failure claude ?on beta.* exit code 1/);

      await follow('near');
      await card('Result').toContain('Coupons are untested');
      await card('Log').toMatch(/working$/);
      await page.goBack();
      await follow('far');
      await card('Result').toContain('Its files are on beta.');
      expect(complaints).toEqual([]);

      await server.stop();
      await shows('[role=alert]').toEqual([expect.stringContaining('The ledger cannot be read')]);
      await server.start();
      await shows('[role=status]').toEqual(['Live']);
    });
  });
});

test('a result or a log that is a link to another file is not shown', async () => {
  const box = await dashboard();
  await box.watcher.record({ task_id: 't1' });
  box.write('private.json', '{"summary": 1, "word": "unshown"}');
  box.write('ledger/logs/other.log');
  box.marker('other.done');
  symlinkSync(box.path('private.json'), box.path('ledger/events/t1.result.json'));
  symlinkSync(temporaryFolder(), box.path('ledger/logs/t1.log'));
  const { result, log } = await box.data('/data/tasks/t1');
  expect([result, log]).toEqual([
    { problem: expect.stringContaining('is a link') },
    { problem: expect.stringContaining('is outside') },
  ]);
});
