import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { payload } from '../support/hooks.js';
import { machine, newLedger, renamed } from '../support/hosts.js';
import { withPostgres } from '../support/postgres.js';
import { RELEASES, releasedFile } from '../support/releases.js';
import { minutesAgo, parseJsonl, sandbox } from '../support/sandbox.js';

withPostgres('several machines', (server) => {
  const pair = (config?: object) => {
    const { url } = newLedger(server);
    return { url, a: machine('a', url, config), b: machine('b', url, config) };
  };

  test('a machine that was renamed, and whose checkout was cleaned, still has its tasks and runs their checks', () => {
    const box = sandbox();
    box.git('init', '-q');
    Object.assign(box.env, { WATCHER_STORE: newLedger(server).url });
    box.run(['record', 't1', '--check', 'true'], { env: renamed('office') });
    box.git('clean', '-xfdq');
    const env = renamed('home');
    expect(box.json(['doctor', '--restore'], { env })).toMatchObject({
      ok: true,
      restored: { files: ['check.key', 'host-names.json'] },
      warnings: [expect.stringContaining('cleaned away')],
    });
    box.marker('t1.done');
    expect(box.json(['adjudicate', 't1'], { env })).toMatchObject({ verdict: 'done', close_status: 'done' });
  });

  test('hosts that disagree on a shared setting are told so, for as long as they do', async () => {
    const { url } = newLedger(server);
    const [one, two] = [{ transient_from: 1 }, { transient_from: 2 }];
    const agreed = {
      events_dir: './ledger/events/',
      stall_after: '240m',
      breakers: { agents: { Y: two, x: one } },
    };
    const a = machine('a', url, { breakers: { agents: { x: one, y: two } } });
    const b = machine('b', url, { ...agreed, stall_after: '1h', breakers: { agents: { x: two } } });
    const warning = /the watch on b and this workspace differ in stall_after, breakers.agents;/;
    const [onB, onA] = [await b.watch(), await a.watch()];
    a.run(['record', 't1', '--host', 'b']);
    await expect.poll(() => onA.output.stderr).toMatch(warning);
    for (const command of ['status', 'doctor'])
      expect(a.json([command]).warnings).toEqual([expect.stringMatching(warning)]);

    await onB.stop();
    b.write('watcher.config.json', JSON.stringify(agreed));
    await b.watch();
    expect(a.json(['doctor']).warnings).toEqual([]);
  });

  test("one records for the other, and hears of its worker's end, also across a restart of the server", async () => {
    const { a, b } = pair();
    const [watching, following] = [await b.watch(), a.start(['log', '--follow', '--json'])];
    for (const id of ['t1', 't2']) a.run(['record', id, '--host', 'b', '--agent', 'codex']);
    const waiting = a.start(['wait', 't1', 't2']);
    const listeners = () => server.sql('postgres', `select from pg_stat_activity where query like 'listen%'`);
    await expect.poll(listeners).toHaveLength(3);
    b.marker('t1.result.json', '{}');
    await expect
      .poll(() => a.run(['briefing']).stdout)
      .toMatch(/To look at.*\n- t1 \(codex, \w+ old, on b\); read ledger\/events\/t1.result.json there/);

    await server.stop('QUIT');
    b.marker('t2.done');
    await expect.poll(() => waiting.output.stderr).toContain('still trying');
    await server.start();
    expect(await waiting.closed).toBe(0);
    const hook = a.run(['hook', 'run', '--client', 'claude'], {
      input: payload('claude-SessionStart', { cwd: a.root }),
    });
    expect(hook.stdout).toMatch(/To look at.*- t1 .*To look at.*- t2 /);

    a.run(['close', 't1', 't2', '--status', 'done']);
    const log = parseJsonl(b.run(['log', '--json']).stdout);
    expect(log.map(({ type }) => type).join(' ')).toBe('dispatch dispatch observe observe close close');
    await expect.poll(following.lines).toEqual(log);
    expect(watching.lines().map(({ task_id }) => task_id)).toEqual([undefined, 't1', 't2']);
    expect(existsSync(b.path('ledger/.local/news'))).toBe(true);
    expect(existsSync(a.path('ledger/delegations.jsonl'))).toBe(false);
  });

  test('sixteen processes use an empty database at once, and seq has no gap', async () => {
    const url = server.url(await server.newDatabase());
    const boxes = [machine('a', url), machine('b', url)];
    const numbers = Array.from({ length: 16 }, (_, n) => n + 1);
    const codes = await Promise.all(numbers.map((n) => boxes[n % 2].start(['record', `t${n}`]).closed));
    expect(codes).toEqual(numbers.map(() => 0));
    const log = parseJsonl(boxes[0].run(['log', '--json']).stdout);
    expect(log.map(({ seq }) => seq)).toEqual(numbers);
    expect(new Set(log.map(({ task_id }) => task_id)).size).toBe(16);
  });

  test('only its own host looks at a task, and a silent host is a warning, never a crash', async () => {
    const { a, b } = pair({ host_silent_after: '1h' });
    b.run(['record', 't1', '--pid', `${2 ** 31 - 1}`]);
    a.marker('t1.done');
    expect(a.json(['status'])).toMatchObject({
      tasks: [{ host: 'b', remote: true, status_detected: 'pending', crash: false }],
      silent_hosts: [{ host: 'b', open: 1, heard_at: null }],
      warnings: [expect.stringContaining('the host b has never been heard from')],
    });
    expect(a.run(['status']).stdout).toMatch(/HOST\n.*t1 +pending +\w+ +b\n/);
    expect(b.json(['status'])).toMatchObject({ tasks: [{ remote: false, crash: true }], warnings: [] });

    const watching = await b.watch();
    await expect.poll(() => a.json(['status'])).toMatchObject({ tasks: [{ crash: true }], warnings: [] });
    await watching.stop();
    await server.sql('postgres', `update watcher.hosts set heard_at = heard_at - interval '2 hours'`);
    expect(a.run(['status']).stderr).toContain('the host b has not been heard from for 2h');
    expect(a.run(['briefing']).stdout).toContain('its host is silent');
  });

  test('the gate runs where the files are, and says so elsewhere', () => {
    const { a, b } = pair();
    a.run(['record', 't1', '--host', 'b', '--expect', 'out.md', '--at', minutesAgo(1).toISOString()]);
    b.write('out.md', 'The work.');
    for (const args of [
      ['verify', 't1'],
      ['adjudicate', 't1'],
      ['close', 't1', '--status', 'done'],
    ]) {
      expect(a.run(args)).toMatchObject({
        code: 3,
        stderr: expect.stringContaining('belongs to the host b'),
      });
    }
    expect(b.run(['close', 't1', '--status', 'done']).code).toBe(0);
  });

  test("another's check runs only if this host allows it, whatever name it was recorded under", () => {
    const { a, b, url } = pair();
    const impostor = machine('b', url);
    for (const [id, box] of Object.entries({ own: b, foreign: a, forged: impostor })) {
      box.run(['record', id, '--host', 'b', '--check', 'touch "$WATCHER_TASK_ID.ran"']);
    }
    const runs = (id: string) => b.run(['verify', id]) && existsSync(b.path(`${id}.ran`));
    b.write('watcher.config.json', '{"gate":{"allowed_checks":["touch"]}}');
    expect(['own', 'foreign', 'forged'].map(runs)).toEqual([true, false, false]);
    expect(b.run(['verify', 'foreign']).stdout).toContain('gate.allowed_checks');
    b.write(
      'watcher.config.json',
      JSON.stringify({ gate: { allowed_checks: ['touch "$WATCHER_TASK_ID.ran"'] } }),
    );
    expect(runs('foreign')).toBe(true);
    expect(b.run(['log', '--json']).stdout).not.toMatch(/check_(host|seal)/);
  });

  test('failures on one machine hold an agent on all, and then only one probe gets in', async () => {
    const { a, b } = pair();
    const at = minutesAgo(24 * 60).toISOString();
    const watching = await b.watch();
    for (const id of ['f1', 'f2']) {
      b.run(['record', id, '--agent', 'codex', '--at', at]);
      b.marker(`${id}.failure-envelope.json`, '{}', minutesAgo(24 * 60 - 1));
    }
    await expect
      .poll(() => a.run(['admit', '--agent', 'codex', '--at', minutesAgo(24 * 60 - 2).toISOString()]).code)
      .toBe(3);
    await watching.stop();
    const tries = [a, b, a, b, a, b].map((box, n) =>
      box.start(['record', `p${n}`, '--agent', 'codex', '--if-admitted']),
    );
    expect((await Promise.all(tries.map(({ closed }) => closed))).sort()).toEqual([0, 3, 3, 3, 3, 3]);
  });

  test('a ledger moves in and out again with nothing changed, and its tasks stay with their files', async () => {
    const [home, away] = [sandbox(), sandbox()];
    const { url } = newLedger(server);
    const watcher = await home.open();
    await watcher.record({ task_id: 'open', title: '주간 \0 보고서', check: 'true' });
    await watcher.record({ task_id: 'closed', host: 'b' });
    await watcher.close('closed', { status: 'merged' });
    home.marker('open.done');
    const log = home.run(['log', '--json']).stdout;

    home.write('watcher.config.json', JSON.stringify({ store: url }));
    expect(home.json(['import', '-'], { input: log })).toMatchObject({ imported: 3 });
    const fromDatabase = home.run(['log', '--json']).stdout;
    away.run(['import', '-'], { input: fromDatabase });
    expect([fromDatabase, away.run(['log', '--json']).stdout]).toEqual([log, log]);
    expect(home.json(['status'])).toEqual(home.json(['status'], { env: { WATCHER_STORE: 'jsonl' } }));
    expect((await home.task('open')).status_detected).toBe('done');

    const other = machine('c', url);
    expect(other.status('open')).toMatchObject({ host: null, status_detected: 'pending' });
    home.start(['watch']);
    await expect.poll(() => other.status('open')).toMatchObject({ status_detected: 'done', warnings: [] });
  });

  test.each(RELEASES)(
    'the log of %s moves in unchanged, takes new events, and moves out with both',
    (release) => {
      const [home, away] = [machine('a', newLedger(server).url), sandbox()];
      const released = releasedFile(release, 'log.jsonl.gz');
      home.run(['import', '-'], { input: released });
      home.run(['record', 'after-the-upgrade']);
      const log = home.run(['log', '--json']).stdout;
      expect(parseJsonl(log)).toMatchObject([
        ...parseJsonl(released),
        { v: 2, task_id: 'after-the-upgrade' },
      ]);
      away.run(['import', '-'], { input: log });
      const states = (box) =>
        box
          .json(['status', '--all'], { env: { WATCHER_HOST: 'elsewhere' } })
          .tasks.map(({ task_id, attempt, state }) => [task_id, attempt, state]);
      expect(states(away)).toEqual(states(home));
      expect([home.json(['doctor']).ok, away.json(['doctor']).ok]).toEqual([true, true]);
    },
  );

  async function imported(prepare: (home: ReturnType<typeof sandbox>) => void) {
    const [home, { url }] = [sandbox(), newLedger(server)];
    prepare(home);
    const input = home.run(['log', '--json']).stdout;
    Object.assign(home.env, { WATCHER_STORE: url });
    home.run(['import', '-'], { input });
    return { home, clone: machine('clone', url) };
  }

  test('a task with no host is judged only where its markers are, whatever files a clone shares', async () => {
    const { home, clone } = await imported((home) => {
      home.write('README.md', 'Before.');
      home.run(['record', 't1', '--expect', 'README.md', '--expect', 'out.md']);
    });
    for (const box of [home, clone]) box.write('README.md', 'After the work.');
    home.write('out.md', 'The work.');
    home.marker('t1.done');
    home.start(['watch']);
    await expect.poll(() => clone.status('t1').status_detected).toBe('done');

    expect(clone.json(['adjudicate', '--all'])).toMatchObject({
      results: [],
      skipped: [{ task_id: 't1', reason: 'other_host' }],
    });
    expect(clone.json(['verify', 't1']).error.code).toBe('other_host');
    expect(clone.run(['close', 't1', '--status', 'done']).code).toBe(3);
    expect(home.run(['close', 't1', '--status', 'done']).code).toBe(0);
  });

  test('two workspaces under one name are warned, and do not correct each other for ever', async () => {
    const { url } = newLedger(server);
    const [one, other] = [machine('a', url), machine('a', url)];
    one.run(['record', 't1']);
    const watches = [await one.watch(), await other.watch()];
    one.marker('t1.done');
    await expect.poll(() => watches[0].output.stderr).toContain('its own WATCHER_HOST');
    expect(parseJsonl(one.run(['log', '--json']).stdout).map(({ type }) => type)).toEqual([
      'dispatch',
      'observe',
      'observe',
    ]);
  });

  test("another host's task: record names the host, a wait that times out names its silence", () => {
    const { a } = pair();
    expect(a.run(['record', 't1', '--host', 'biulder']).stdout).toBe('recorded t1 (attempt 1, on biulder)\n');
    expect(a.run(['wait', 't1', '--timeout', '1ms']).stderr).toContain('biulder has never been heard from');
  });

  test('a search that found nothing is no failed step on another host either', () => {
    const { a, b } = pair();
    for (const [id, ...command] of [
      ['t1', 'grep', '-q', 'x', '/dev/null'],
      ['t2', 'false'],
    ]) {
      b.run(['record', id]);
      b.run(['step', '--task', id, '--', ...command]);
    }
    expect(['t1', 't2'].map((id) => a.run(['close', id, '--status', 'done']).code)).toEqual([0, 3]);
  });
});
