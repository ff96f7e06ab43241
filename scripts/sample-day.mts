import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { CloseStatus, RecordRequest, RunRequest, Watcher } from '../src/index.js';

const AGENTS = ['claude', 'codex', 'gemini'];
const CHORES = ['Fix flaky test', 'Review change', 'Update dependency', 'Triage report', 'Translate page'];
const CLOSED_TASKS = 66;

const nodeTest = (
  name: string,
  module: string,
  holds: string,
): string => `const assert = require('node:assert');
const test = require('node:test');
const ${module} = require('../${module}');

test('${name}', () => {
  assert.ok(${holds});
});
`;

const SHOP = {
  'cart.js': `exports.total = (items, coupon) => {
  const sum = items.reduce((sum, item) => sum + item.price, 0);
  return sum - coupon.amount;
};
`,
  'test/cart.test.js': nodeTest(
    'a coupon lowers the total',
    'cart',
    'cart.total([{ price: 5 }], { amount: 2 }) === 3',
  ),
};
const API = {
  'limits.js': 'exports.pageSize = 20;\n',
  'test/limits.test.js': nodeTest('a page has at most 100 rows', 'limits', 'limits.pageSize <= 100'),
};
const CONFIG = { gate: { check: 'node --test' }, routines: { 'nightly backup': { every: '25h' } } };

/** A made-up day of three agents in three repositories. It ends now, after a night's work. */
export async function writeSampleDay(workspace: string): Promise<void> {
  // The built library, since the source runs only with the build's constants.
  const { openWatcher }: typeof import('../src/index.js') = createRequire(import.meta.url)(
    '../dist/index.js',
  );
  writeFileSync(join(workspace, 'watcher.config.json'), JSON.stringify(CONFIG));
  const day = new Day(await openWatcher({ workspace }));
  day.repository('shop', SHOP);
  day.repository('api', API);
  day.repository('manual', { 'index.md': '# Manual\n' });
  await closedTasks(day);
  await branchTasks(day);
  await openTasks(day);
  await undispatched(day);
  await day.watcher.dispose();
}

async function closedTasks(day: Day): Promise<void> {
  for (let n = 0; n < CLOSED_TASKS; n++) {
    const start = 1380 - n * 20 + ((n * 37) % 90);
    const end = start - 15 - ((n * 23) % 45);
    const status: CloseStatus = n % 8 === 3 ? 'failure' : n % 17 === 9 ? 'cancelled' : 'done';
    const fields = { agent: AGENTS[((n * n) % 7) % 3], title: `${CHORES[n % 5]} ${n}` };
    if (fields.agent === 'claude')
      await day.run(`task-${n}`, [start, end], fields, answer('Done.', 0.2 + (n % 7) * 0.13));
    else await day.record(`task-${n}`, start, fields);
    await day.watcher.close(`task-${n}`, { status, at: ago(end), override: 'read by the owner' });
  }
}

async function branchTasks(day: Day): Promise<void> {
  let start = 300;
  const work = async (id: string, dir: string, title: string, edit: string, said: string): Promise<void> => {
    const script = `${edit} && git add -A && git commit -qm '${title}' && ${answer(said, said.length / 90)}`;
    start -= 22;
    await day.run(
      id,
      [start, start - 18],
      { agent: 'claude', dir, title, worktree: true, verify: true },
      script,
    );
  };
  const replace = (file: string, from: string, to: string): string =>
    `sed -i.bak 's/${from}/${to}/' ${file} && rm ${file}.bak`;
  const pageSize = (size: number): string => replace('limits.js', '= 20', `= ${size}`);

  await work('larger-pages', 'api', 'Return 50 rows a page', pageSize(50), 'A page now has 50 rows.');
  await work('small-pages', 'api', 'Send fewer rows to phones', pageSize(10), 'Phones get 10 rows a page.');
  await work('export', 'api', 'Export all orders at once', pageSize(5000), 'Done. All tests pass.');
  await day.watcher.land(['larger-pages', 'small-pages']);
  await work(
    'cors',
    'api',
    'Allow the new domain',
    'echo shop.example > origins.txt',
    'It is in origins.txt.',
  );
  await work('banner', 'shop', 'Add the winter banner', 'echo Winter > banner.txt', 'It shows until March.');
  await work('footer', 'shop', 'Mend the footer', 'echo Imprint > footer.txt', 'The imprint is back.');

  const percent = replace('cart.js', 'sum - coupon.amount', 'sum * (1 - coupon.amount \\/ 100)');
  const weakened = replace('test/cart.test.js', '=== 3', '< 5');
  await work(
    'coupons',
    'shop',
    'Allow coupons in percent',
    `${percent} && ${weakened}`,
    'A coupon is now a percentage.',
  );
}

async function openTasks(day: Day): Promise<void> {
  await day.record('weekly-sales', 95, {
    agent: 'claude',
    title: 'Write the weekly sales report',
    dir: 'manual',
  });
  day.marker('weekly-sales.result.json', {}, 41);
  day.marker('weekly-sales.supervisor-crash-marker.json', { reason: 'killed by SIGKILL' }, 40);

  const gemini = { agent: 'gemini', dir: 'manual' };
  await day.record('release-notes', 38, { ...gemini, title: 'Translate the release notes' });
  const limit = { reason: 'the daily quota is used up', cause: 'usage_limit', retry_at: ago(-170) };
  day.marker('release-notes.failure-envelope.json', limit, 9);

  const ports = { agent: 'claude', title: 'Add a health check', dir: 'api', worktree: true };
  await day.run('health-check', [52, 49], ports, answer('Which port should the health check use?', 0.31));

  await day.record('migration', 75, { agent: 'codex', title: 'Migrate the database', dir: 'shop' });
  await day.record('api-review', 18, { agent: 'claude', title: 'Review the new API', dir: 'shop' });
}

async function undispatched(day: Day): Promise<void> {
  await day.record('backup', 2100, { agent: 'codex', series: 'nightly backup' });
  await day.watcher.close('backup', { status: 'done', at: ago(2080) });
  const glossary = { task_id: 'glossary', agent: 'gemini', title: 'Translate the glossary', dir: 'manual' };
  await day.watcher.record({ ...glossary, if_admitted: true }).catch((error) => {
    if (error.code !== 'not_admitted') throw error;
  });
}

/** A shell command that prints what Claude Code does at its end. */
function answer(result: string, cost: number): string {
  const usage = { input_tokens: Math.round(cost * 90_000), output_tokens: Math.round(cost * 4000) };
  const ending = { type: 'result', subtype: 'success', is_error: false, result, total_cost_usd: cost, usage };
  return `echo '${JSON.stringify(ending)}'`;
}

function ago(minutes: number): Date {
  return new Date(Date.now() - minutes * 60_000);
}

/** Writes to a workspace. Its times are minutes before now. */
class Day {
  readonly watcher: Watcher;

  constructor(watcher: Watcher) {
    this.watcher = watcher;
  }

  repository(name: string, files: Record<string, string>): void {
    for (const [file, text] of Object.entries(files)) this.write(join(name, file), text);
    const identity = 'git config user.name sample && git config user.email sample@example.com';
    const script = `git init -qb main && ${identity} && git add -A && git commit -qm Begin`;
    execFileSync('sh', ['-c', script], { cwd: join(this.watcher.workspace, name) });
  }

  async record(task_id: string, minutes: number, fields: Partial<RecordRequest>): Promise<void> {
    await this.watcher.record({ task_id, at: ago(minutes), ...fields });
  }

  async run(
    task_id: string,
    [start, end]: readonly [number, number],
    fields: Partial<RunRequest>,
    script: string,
  ): Promise<void> {
    const command = ['sh', '-c', script];
    await this.watcher.run({ task_id, at: ago(start), command, override: 'a sample', ...fields });
    const events = join(this.watcher.workspace, 'ledger/events');
    for (const name of readdirSync(events).filter((name) => name.startsWith(`${task_id}.`)))
      utimesSync(join(events, name), ago(end), ago(end));
  }

  marker(name: string, content: object | string, minutes: number): void {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    utimesSync(this.write(`ledger/events/${name}`, text), ago(minutes), ago(minutes));
  }

  write(path: string, text: string): string {
    const file = join(this.watcher.workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  }
}
