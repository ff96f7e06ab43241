import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { background, minutesAgo, sandbox } from '../support/sandbox.js';

const RESULT = 'ledger/events/t1.result.json';

function recorded(...flags: string[]) {
  const box = sandbox();
  box.run(['record', 't1', ...flags]);
  return { ...box, status: () => box.json(['status', 't1']).tasks[0] };
}

test('a result without .done is ready; with a crash marker it has crashed and is delivered', () => {
  const { marker, status } = recorded();
  marker('t1.result.json', '\ufeff{\r\n"summary": "ok"  \r\n\r\n}');
  const ready = {
    status_detected: 'ready_for_adjudication',
    detected: true,
    deliverable_ok: true,
    warnings: [],
  };
  expect(status()).toMatchObject({ ...ready, crash: false });
  marker('t1.supervisor-crash-marker.json', '{}');
  expect(status()).toMatchObject({ ...ready, crash: true, needs_adjudication: true });
});

test.each([
  ['a FIFO', (path) => execFileSync('mkfifo', [path]), 'is not a regular file'],
  ['a device', (path) => symlinkSync('/dev/zero', path), 'is not a regular file'],
  ['a folder', (path) => mkdirSync(path), 'is not a regular file'],
  [
    'huge',
    (path) => execFileSync('touch', [path]) && truncateSync(path, 2 ** 33),
    'larger than the limit of 16 MiB',
  ],
])('a result that is %s is there, but is no deliverable', (_name, make, warning) => {
  const { path, status } = recorded();
  make(path(RESULT));
  expect(status()).toMatchObject({
    status_detected: 'ready_for_adjudication',
    deliverable_ok: false,
    warnings: [expect.stringContaining(warning)],
  });
});

test.each([
  ['a link to itself', ({ path }) => symlinkSync(path(RESULT), path(RESULT)), 'ELOOP'],
  ['a link to nowhere', ({ path }) => symlinkSync(path('nowhere'), path(RESULT)), 'ENOENT'],
  [
    'a file for a folder',
    ({ remove, write }) => [remove('ledger/events'), write('ledger/events')],
    'ENOTDIR',
  ],
])('%s is one warning, not absence', (_name, make, cause) => {
  const box = recorded();
  make(box);
  expect(box.status().warnings).toEqual([expect.stringContaining(`cannot be checked (${cause}`)]);
});

test('an expected folder is delivered once a file in it is written', () => {
  const box = sandbox();
  box.write('site/deep/page.html', 'old', minutesAgo(60));
  box.run(['record', 't1', '--expect', 'site']);
  expect(box.json(['status']).tasks[0].status_detected).toBe('pending');
  box.write('site/deep/page.html', 'new');
  expect(box.json(['status']).tasks[0].status_detected).toBe('ready_for_adjudication');
});

test('a decomposed id and its decomposed marker belong together', () => {
  const box = sandbox();
  const id = '작업'.normalize('NFD');
  box.run(['record', id]);
  box.marker(`${id}.done`);
  expect(box.json(['status', '작업']).tasks[0]).toMatchObject({ task_id: '작업', status_detected: 'done' });
});

test('a task crashes when its process ends with nothing delivered', async () => {
  const worker = background('sleep', ['60']);
  const { status } = recorded('--pid', String(worker.child.pid));
  expect(status()).toMatchObject({ crash: false });
  await worker.stop('SIGKILL');
  expect(status()).toMatchObject({ status_detected: 'pending', crash: true, deliverable_ok: false });
});
