import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { CloseStatus, RecordRequest } from '../src/index.js';

const AGENTS = ['claude', 'codex', 'gemini'];
const CHORES = ['Fix flaky test', 'Review change', 'Update dependency', 'Triage report', 'Translate page'];
const CLOSED_TASKS = 66;

/** A made-up day of three agents that ends now, with a task in each state. */
export async function writeSampleDay(workspace: string): Promise<void> {
  // The built library, since the source runs only with the build's constants.
  const { openWatcher }: typeof import('../src/index.js') = createRequire(import.meta.url)(
    '../dist/index.js',
  );
  const watcher = await openWatcher({ workspace });
  const ago = (minutes: number): Date => new Date(Date.now() - minutes * 60_000);
  const write = (path: string, content: object | string, minutes: number): void => {
    const file = join(workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
    utimesSync(file, ago(minutes), ago(minutes));
  };
  const marker = (name: string, content: object | string, minutes: number): void =>
    write(`ledger/events/${name}`, content, minutes);
  const record = (task_id: string, minutes: number, fields: Partial<RecordRequest>) =>
    watcher.record({ task_id, at: ago(minutes), ...fields });

  for (let n = 0; n < CLOSED_TASKS; n++) {
    const start = 1380 - n * 20 + ((n * 37) % 90);
    const status: CloseStatus = n % 8 === 3 ? 'failure' : n % 17 === 9 ? 'cancelled' : 'done';
    await record(`task-${n}`, start, { agent: AGENTS[((n * n) % 7) % 3], title: `${CHORES[n % 5]} ${n}` });
    await watcher.close(`task-${n}`, { status, at: ago(start - 15 - ((n * 23) % 45)) });
  }

  await record('weekly-sales', 95, { agent: 'claude', title: '주간 매출 보고서 작성' });
  marker('weekly-sales.result.json', {}, 41);
  marker('weekly-sales.supervisor-crash-marker.json', {}, 40);

  await record('upgrade-guide', 64, {
    agent: 'codex',
    title: 'Write the upgrade guide',
    team: 'docs',
    expect: ['guide.md'],
  });
  await watcher.step({ task_id: 'upgrade-guide', command: ['node', '-e', ''] });
  const verification = { command: 'wc -l guide.md', exit_code: 0 };
  marker('upgrade-guide.result.json', { summary: 'Wrote it.', artifacts: ['guide.md'], verification }, 12);

  await record('release-notes', 38, { agent: 'gemini', title: 'Translate the release notes' });
  marker('release-notes.failure-envelope.json', { reason: 'the API answered 503', exit_code: 1 }, 9);
  await record('link-check', 21, { agent: 'gemini', title: 'Check the links of the manual' });
  marker('link-check.failure-envelope.json', { reason: 'connection reset', exit_code: 1 }, 2);

  await record('login-test', 47, { agent: 'codex', title: 'Fix the login test' });
  marker('login-test.done', '', 6);

  await record('search-index', 290, { agent: 'claude', title: 'Rebuild the search index' });
  await record('migration', 75, { agent: 'codex', title: 'Migrate the database' });
  await record('api-review', 18, { agent: 'claude', title: 'Review the new API' });
  await watcher.dispose();
}
