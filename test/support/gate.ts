import { minutesAgo, sandbox } from './sandbox.js';

export const WORK = { 'out/report.md': '# 보고서\n5건\n', 'logs/run.log': 'start\nPassed: 5\n' };

export function daysAgo(days: number) {
  const time = minutesAgo(days * 24 * 60);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** A task t1, with files from `before` it (path: age in days) and files `written` during it (path: text). */
export async function taskWith({ before = {}, written = WORK, ...fields } = {}) {
  const box = sandbox();
  for (const [path, days] of Object.entries(before))
    box.write(path, 'an old line\n', minutesAgo(days * 24 * 60));
  const watcher = await box.open();
  await watcher.record({ task_id: 't1', ...fields });
  for (const [path, text] of Object.entries(written)) box.write(path, text);

  const fill = (text: string) =>
    text.replaceAll('{{workspace}}', box.root).replace(/\{\{days_ago:(\d+)\}\}/g, (_, days) => daysAgo(days));
  const deliver = (report) => box.marker('t1.result.json', fill(JSON.stringify(report)));
  /** The verdict and its distinct reason codes, in one string. An object is the result.json; a string is given. */
  const judged = async (report?) => {
    if (typeof report === 'object') deliver(report);
    const { verdict, reasons } = await watcher.verify('t1', {
      report: typeof report === 'string' ? fill(report) : undefined,
    });
    return [verdict, ...new Set(reasons.map(({ code }) => code))].join(' ');
  };
  return { ...box, watcher, deliver, judged };
}

export const SOUND = {
  summary: 'Built the report.',
  steps: [{ command: 'python filter.py', exit_code: 0 }],
  artifacts: ['out/report.md'],
  verification: { command: 'wc -l out/report.md', exit_code: 0, output: '2' },
};

const SOUND_PARTS = {
  Summary: 'Built the report.',
  Steps: 'python filter.py → exit 0',
  Artifacts: 'out/report.md',
  Verification: 'wc -l out/report.md → 2, exit 0',
};

/** A sound note with some parts changed, added or, with undefined, left out. A value with a line break gets a heading. */
export function note(changes = {}, base = SOUND_PARTS) {
  return Object.entries({ ...base, ...changes })
    .filter(([, value]) => value !== undefined)
    .map(([label, value]) => (value.includes('\n') ? `\n## ${label}\n${value}\n` : `${label}: ${value}`))
    .join('\n');
}

const QUERY = "find inbox -name '*.md' -mtime -7 | wc -l";
export const EMPTY_INBOX = {
  before: { 'inbox/old.md': 36 },
  written: { 'out/zero.md': `0건\n${QUERY}\n` },
  expect: ['out/insight.md'],
};

export const emptySourceNote = (changes = {}) =>
  note(changes, {
    Summary: 'Nothing new came in.',
    zero_source_scope: 'inbox',
    zero_source_query: `${QUERY} → 0`,
    zero_source_window: '{{days_ago:7}}~{{days_ago:0}}',
    zero_source_latest: 'inbox/old.md ({{days_ago:36}})',
    Verification: `${QUERY} → 0, exit 0`,
    'Evidence file': 'out/zero.md',
  });
