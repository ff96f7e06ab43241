import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../src/domain/config/config.js';
import { RULES } from '../src/domain/gate/rules/rules.js';
import { daysAgo, EMPTY_INBOX, taskWith, WORK } from './support/gate.js';
import { LAUNCHER, LEDGER, minutesAgo, sandbox } from './support/sandbox.js';

function example(page: string, language: string, containing: string) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)];
  return blocks.find(([, name, code]) => name === language && code.includes(containing))[2];
}

function project({ installed }) {
  const box = sandbox();
  box.write('worker', '#!/bin/sh\ntouch "ledger/events/$1.done" worked\n');
  chmodSync(box.path('worker'), 0o755);
  box.write('node_modules/.bin/.keep');
  symlinkSync(process.execPath, box.path('node_modules/.bin/node'));
  if (installed) {
    symlinkSync(LAUNCHER, box.path('node_modules/.bin/watcher'));
    symlinkSync(resolve('.'), box.path('node_modules/delegation-watcher'));
  }
  const execute = (interpreter: string, file: string, code: string) => {
    box.write(file, code);
    const env = { ...box.env, PATH: `${box.path('node_modules/.bin')}:/usr/bin:/bin` };
    return spawnSync(interpreter, [...(interpreter === 'sh' ? ['-e'] : []), file], {
      cwd: box.root,
      env,
      encoding: 'utf8',
    });
  };
  return { ...box, execute };
}

describe.each([
  ['sh', 'sh', 'dispatch.sh'],
  ['js', 'node', 'dispatch.mjs'],
  ['python', 'python3', 'dispatch.py'],
])("the README's %s dispatcher", (language, interpreter, file) => {
  const code = example('README.md', language, './worker');

  test('records a retry whose worker may finish before the record', () => {
    const box = project({ installed: true });
    box.run(['record', 't1']);
    box.marker('t1.failure-envelope.json', '', minutesAgo(1));
    expect(box.execute(interpreter, file, code)).toMatchObject({ status: 0, stderr: '' });
    expect(box.json(['status']).tasks).toMatchObject([
      { attempt: 2, status_detected: 'done', needs_adjudication: false },
    ]);
  });

  test.each([true, false])('is not broken by a spoilt ledger; watcher installed: %s', (installed) => {
    const box = project({ installed });
    box.write(`${LEDGER}/in a folder`);
    box.marker('.keep');
    expect(box.execute(interpreter, file, code)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/not (recorded|found)/),
    });
    expect(existsSync(box.path('worked'))).toBe(true);
  });
});

test("the README's first steps work", () => {
  const { status, stdout } = project({ installed: true }).execute(
    'sh',
    'steps.sh',
    example('README.md', 'sh', 'hook install'),
  );
  expect([status, stdout]).toEqual([0, expect.stringMatching(/t1 +ready.*closed t1 as done/s)]);
});

test('every example report in the manual gets the verdict that it is said to', async () => {
  const page = readFileSync('docs/reports.md', 'utf8');
  const reports = [...page.matchAll(/^(`{3,})(\w+)\n(.*?)^\1\n\n(?:Verdict: `(\w+)`)?/gms)].filter(
    ([, , language]) => language !== 'sh',
  );
  expect(reports).toHaveLength(5);
  for (const [, , , report, verdict] of reports) {
    const box = await taskWith({ before: EMPTY_INBOX.before, written: { ...WORK, ...EMPTY_INBOX.written } });
    await box.watcher.record({ task_id: 't9' });
    const asOfToday = report.replace(/\d{4}-\d\d-\d\d/g, (day) =>
      daysAgo((Date.parse('2026-01-08') - Date.parse(day)) / 86_400_000),
    );
    expect((await box.judged(asOfToday)).split(' ')[0], report).toBe(verdict);
  }
});

test.skipIf(spawnSync('jq', ['--version']).error)(
  "the manual's dispatcher launches what is admitted, reroutes what it may, and leaves the rest",
  () => {
    const box = project({ installed: true });
    box.write('watcher.config.json', example('docs/breakers.md', 'json', 'fallbacks'));
    box.write('worker', '#!/bin/sh\necho "$2 works on $1"\n');
    box.write('queue.txt', 't3 claude Anything\nt4 codex review-7\nt5 codex Deploy it\n');
    for (const id of ['t1', 't2']) {
      box.run(['record', id, '--agent', 'codex']);
      box.marker(`${id}.failure-envelope.json`);
    }
    const { stdout, stderr } = box.execute('sh', 'loop.sh', example('docs/breakers.md', 'sh', 'queue.txt'));
    expect([stderr, ...stdout.trim().split('\n').sort()]).toEqual([
      '',
      'claude works on t3',
      'cowork works on t4',
      expect.stringMatching(/^t5 waits: .*agent_infra/),
    ]);
  },
);

test("the manual's thresholds are the defaults", () => {
  const { breakers, diagnosis_agent } = parseConfig(
    example('docs/breakers.md', 'json', 'fallbacks'),
    '',
  ).config;
  expect(parseConfig('', '').config).toMatchObject({
    breakers: { ...breakers, agents: {} },
    diagnosis_agent,
  });
});

test('the manual names every reason code', () => {
  const page = readFileSync('docs/gate.md', 'utf8');
  expect(RULES.map(({ code }) => code).filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});

test("the manual's library example works", () => {
  const code = example('docs/commands.md', 'js', 'openWatcher');
  expect(project({ installed: true }).execute('node', 'use.mjs', code).stdout).toBe('dispatch\nclose\n');
});

test.each([
  'README.md',
  'CONTRIBUTING.md',
  'ledger/README.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
])('the links of %s lead somewhere', (page) => {
  const anchorsOf = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, target, anchor]) => {
      const file = target ? join(dirname(page), target) : page;
      return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
