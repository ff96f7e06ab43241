import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { CloseStatus, RecordRequest, RunRequest, Watcher } from '../src/index.js';

const AGENTS = ['claude', 'codex', 'gemini'];
const CHORES = ['Fix flaky test', 'Review change', 'Update dependency', 'Triage report', 'Translate page'];
const CLOSED_TASKS = 66;

const CART = `export function total(items, coupon) {
  const sum = items.reduce((sum, item) => sum + item.price, 0);
  return sum - coupon.amount;
}
`;
const CART_TEST = `import { total } from './cart.mjs';
const due = total([{ price: 5 }], { amount: 8 });
console.log(due === 0 ? 'ok' : 'not ok', '- a coupon larger than the cart leaves', due, 'to pay');
process.exitCode = due === 0 ? 0 : 1;
`;

/** A made-up day of three agents in two repositories. It ends now, with a task in each state. */
export async function writeSampleDay(workspace: string): Promise<void> {
  // The built library, since the source runs only with the build's constants.
  const { openWatcher }: typeof import('../src/index.js') = createRequire(import.meta.url)(
    '../dist/index.js',
  );
  const day = new Day(await openWatcher({ workspace }));
  day.repository('shop', { 'cart.mjs': CART, 'cart.test.mjs': CART_TEST });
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
  const fields = { agent: 'claude', dir: 'shop', worktree: true, check: 'node cart.test.mjs' };
  const returning = (value: string): string =>
    `printf %s '${CART.replace('sum - coupon.amount', value)}' > cart.mjs && git commit -qam 'Mend the total'`;
  const coupons = { ...fields, title: 'Keep a coupon from making the total negative' };
  const tries = [
    { minutes: [130, 112], value: 'Math.abs(sum - coupon.amount)', cost: 0.38 },
    { minutes: [108, 97], value: 'Math.max(sum - coupon.amount, 0)', cost: 0.46 },
  ] as const;
  for (const { minutes, value, cost } of tries) {
    const said = answer('The total now stops at 0. What is left of the coupon is not carried over.', cost);
    await day.run('coupons', minutes, coupons, `${returning(value)} && ${said}`);
    await day.watcher.adjudicate('coupons');
  }
}

async function openTasks(day: Day): Promise<void> {
  await day.record('weekly-sales', 95, { agent: 'claude', title: '주간 매출 보고서 작성', dir: 'shop' });
  day.marker('weekly-sales.result.json', {}, 41);
  day.marker('weekly-sales.supervisor-crash-marker.json', { reason: 'killed by SIGKILL' }, 40);

  const guide = { agent: 'codex', title: 'Write the upgrade guide', team: 'docs', dir: 'manual' };
  await day.record('upgrade-guide', 64, { ...guide, expect: ['manual/guide.md'] });
  await day.watcher.step({ task_id: 'upgrade-guide', command: ['node', '-e', ''] });
  const verification = { command: 'wc -l guide.md', exit_code: 0 };
  const report = { summary: 'It covers versions 2 and 3.', artifacts: ['guide.md'], verification };
  day.marker('upgrade-guide.result.json', report, 12);

  const gemini = { agent: 'gemini', dir: 'manual' };
  await day.record('release-notes', 38, { ...gemini, title: 'Translate the release notes' });
  const limit = { reason: 'the daily quota is used up', cause: 'usage_limit', retry_at: ago(-170) };
  day.marker('release-notes.failure-envelope.json', limit, 9);

  await day.record('login-test', 47, { agent: 'codex', title: 'Fix the login test', dir: 'shop' });
  day.marker('login-test.done', '', 6);

  const ports = { agent: 'claude', title: 'Add a health check', dir: 'shop', worktree: true };
  await day.run('health-check', [52, 49], ports, answer('Which port should the health check use?', 0.31));

  await day.record('search-index', 290, { agent: 'claude', title: 'Rebuild the search index', dir: 'shop' });
  await day.record('migration', 75, { agent: 'codex', title: 'Migrate the database', dir: 'shop' });
  await day.record('api-review', 18, { agent: 'claude', title: 'Review the new API', dir: 'shop' });
}

async function undispatched(day: Day): Promise<void> {
  await day.record('backup', 2100, { agent: 'codex', series: 'nightly backup' });
  await day.watcher.close('backup', { status: 'done', at: ago(2080) });
  day.write('watcher.config.json', JSON.stringify({ routines: { 'nightly backup': { every: '25h' } } }));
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
