import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { writeHistory } from '../../bench/history.mjs';
import { openWatcher } from '../../src/index.js';
import { collect, LAUNCHER, parseJsonl, sandbox } from '../support/sandbox.js';

function withHistory(events: number) {
  const box = sandbox();
  writeHistory(box.root, { events, open: 10 });
  return box;
}

test('log --last and log ID find their events anywhere in the ledger', async () => {
  const box = withHistory(3010);
  const all = parseJsonl(box.run(['log', '--json']).stdout);
  expect(all).toHaveLength(3010);
  for (const last of [0, 1, 194, 195, 700, 9999])
    expect(await collect((await box.open()).log({ last }))).toEqual(
      all.slice(Math.max(all.length - last, 0)),
    );
  for (const id of ['t0', 't127', 't128', 't1499'])
    expect(await collect((await box.open()).log(id))).toEqual(all.filter(({ task_id }) => task_id === id));
});

test.each([
  ['a folder for temporary files', {}],
  ['none', { TMPDIR: '/dev/null/none' }],
])('a long log moves unchanged, once, with %s', (_, env) => {
  const [from, to] = [withHistory(5010), sandbox()];
  const input = from.run(['log', '--json']).stdout;
  expect(to.run(['import', '-'], { input: `${input}{"task_id":7,"status":"?"}\n`, env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('line 5011'),
  });
  expect(to.json(['import', '-'], { input, env })).toMatchObject({ imported: 5010, skipped: 0 });
  expect(to.json(['import', '-'], { input, env })).toMatchObject({ imported: 0, skipped: 5010 });
  expect(to.run(['log', '--json']).stdout).toBe(input);
  expect(to.json(['stats'], { env })).toMatchObject({
    total: { attempts: 2510, failures: 250 },
    series_omitted: 2500 - 124 + 9 - 100,
  });
  expect(to.json(['replay'], { env }).attempts).toBe(2510);
});

test('long work reports its progress, and ends each step at 1', async () => {
  const [from, to] = [withHistory(5010), sandbox()];
  to.write('log.jsonl', from.run(['log', '--json']).stdout);
  const reports = [];
  const watcher = await openWatcher({ workspace: to.root, on_progress: (report) => reports.push(report) });
  await watcher.import('log.jsonl');
  for (const step of ['checking the input', 'importing']) {
    const shares = reports.filter((report) => report.step === step).map(({ share }) => share);
    expect(shares.some((share) => share > 0 && share < 1)).toBe(true);
    expect(shares.at(-1)).toBe(1);
  }
});

test.runIf(process.platform === 'linux')('progress shows on a terminal, and nowhere else', () => {
  const [from, to] = [withHistory(2010), sandbox()];
  to.write('log.jsonl', from.run(['log', '--json']).stdout);
  const slowImport = `(sleep 1.5; cat log.jsonl) | '${process.execPath}' '${LAUNCHER}' import -`;
  const options = { cwd: to.root, env: { ...to.env, TERM: 'xterm' }, encoding: 'utf8' } as const;
  const onTerminal = spawnSync('script', ['-qec', slowImport, '/dev/null'], options).stdout;
  expect(onTerminal).toContain('checking the input…');
  expect(onTerminal.split('\r\x1b[K').at(-1)).toBe('imported 2010 lines\r\n');
  expect(spawnSync('sh', ['-c', slowImport], options).stderr).toBe('');
});
