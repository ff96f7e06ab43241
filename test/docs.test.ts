import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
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
  ['python', 'python3', 'dispatch.py'],
])("the manual's %s dispatcher", (language, interpreter, file) => {
  const code = example('docs/dispatchers.md', language, './worker');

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

/** A repository whose test passes once `fixed` exists, with a `claude` that runs this script. */
function repositoryWithAgent(script: string) {
  const box = project({ installed: true });
  box.write('node_modules/.bin/claude', `#!/bin/sh\n${script}\n`);
  box.write('node_modules/.bin/npm', '#!/bin/sh\n[ "$1" = ci ] || [ -e fixed ]\n');
  for (const name of ['claude', 'npm']) chmodSync(box.path(`node_modules/.bin/${name}`), 0o755);
  writeFileSync(join(box.env.HOME, '.gitconfig'), '[user]\nname = test\nemail = test@example.com\n');
  box.execute('sh', 'init.sh', 'git init -q shop && git -C shop commit -q --allow-empty -m first');
  const inShop = (code: string) => box.execute('sh', 'steps.sh', `cd shop\n${code}`);
  return { ...box, inShop };
}

const commitOf = (file: string) => `touch ${file} && git add . && git commit -qm work`;

test("the README's first steps catch a worker that changes the test, and land its second try", () => {
  const cheat = 'echo true > test.sh';
  const mend = 'git checkout -q HEAD~ test.sh && touch fixed';
  const box = repositoryWithAgent(
    `if [ -n "$WATCHER_FEEDBACK" ]; then ${mend}; else ${cheat}; fi; git add . && git commit -qm work`,
  );
  box.write('node_modules/.bin/npm', '#!/bin/sh\nsh test.sh\n');
  box.write('shop/package.json', '{"scripts":{"test":"sh test.sh"}}');
  box.write('shop/test.sh', 'test -e fixed\n');
  box.inShop('git add . && git commit -qm tests');
  const { status, stdout, stderr } = box.inShop(example('README.md', 'sh', 'watcher init'));
  expect([status, stdout], stdout + stderr).toEqual([
    0,
    expect.stringMatching(/tests_changed.*login +landed/s),
  ]);
  expect([existsSync(box.path('shop/fixed')), box.read('shop/test.sh')]).toEqual([true, 'test -e fixed\n']);
});

describe('the recipe for', () => {
  test('a night', () => {
    const box = repositoryWithAgent(commitOf('fixed "$WATCHER_TASK_ID"'));
    box.write('shop/package.json', '{"scripts":{"test":"node --test"}}');
    box.write('shop/tasks.txt', example('docs/night.md', 'text', 'tasks.txt'));
    box.inShop('git add . && git commit -qm tests');
    const { status, stdout } = box.inShop(example('docs/night.md', 'sh', '--from'));
    expect([status, stdout]).toEqual([0, expect.stringContaining('2 attempts, 2 succeeded')]);
    expect(['login', 'export'].map((id) => existsSync(box.path(`shop/${id}`)))).toEqual([true, true]);
  });

  test('a routine', () => {
    const box = project({ installed: true });
    box.write('watcher.config.json', example('docs/dispatchers.md', 'json', 'routines'));
    box.write('make-report', '#!/bin/sh\nmkdir -p out && echo Total >> "$1"\n');
    chmodSync(box.path('make-report'), 0o755);
    expect(box.json(['status']).overdue).toMatchObject([{ series: 'sales' }]);
    for (const _ of [1, 2])
      expect(box.execute('sh', 'sales.sh', example('docs/dispatchers.md', 'sh', 'sales')).status).toBe(0);
    const [task] = box.json(['wait', '--any']).tasks;
    expect([task.status_detected, box.read(`out/${task.task_id.replace('sales-', '')}.md`)]).toEqual([
      'done',
      'Total\n',
    ]);
    expect(box.run(['adjudicate', task.task_id]).code).toBe(0);
    expect(box.json(['status']).overdue).toEqual([]);
  });

  test('several repositories', () => {
    const box = repositoryWithAgent('');
    box.write('shop/update', `#!/bin/sh\n${commitOf('fixed')}\n`);
    box.inShop('chmod +x update && git add . && git commit -qm update && cp -r . ../api && cp -r . ../web');
    const { status, stdout } = box.execute(
      'sh',
      'steps.sh',
      example('docs/configuration.md', 'sh', 'api-deps'),
    );
    expect([status, stdout.match(/^\w+-deps/gm)]).toEqual([0, ['api-deps']]);
    expect(box.json(['status']).tasks).toHaveLength(2);
  });
});

test('every example report in the manual gets the verdict that it is said to', async () => {
  const page = readFileSync('docs/reports.md', 'utf8');
  const reports = [...page.matchAll(/^(`{3,})(\w+)\n(.*?)^\1\n\n(?:Verdict: `(\w+)`)?/gms)].filter(
    ([, , language]) => language !== 'sh',
  );
  expect(reports).toHaveLength(3);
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
    const { stdout, stderr } = box.execute(
      'sh',
      'loop.sh',
      example('docs/dispatchers.md', 'sh', 'queue.txt'),
    );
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
  const code = example('docs/dispatchers.md', 'js', 'watcher.dispose');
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
