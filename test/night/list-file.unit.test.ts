import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readList } from '../../src/app/run/list-file.js';
import { refusal } from '../support/given.js';

const read = async (text: string | Buffer) =>
  (await readList(Readable.from([Buffer.from(text)]), '.')).map(({ task_id, prompt, options }) => ({
    task_id,
    prompt,
    ...options,
  }));

test.each([
  ['clean', 't1 Fix $HOME; "it" # all\nt2 Größe\n'],
  ['from Windows', '\ufefft1 Fix $HOME; "it" # all\r\nt2 Größe'],
  ['with tabs and spaces', '\tt1\t Fix $HOME; "it" # all \t\nt2\u00a0Größe  \n'],
  ['with comments', '\ufeff# tonight\n\n  # t0 not yet\nt1 Fix $HOME; "it" # all\n \nt2 Größe\n'],
  [
    'in JSON',
    '\ufeff# tonight\r\n{"task_id":"t1","prompt":"Fix $HOME; \\"it\\" # all"}\r\n\r\n{"task_id":"t2","prompt":"Größe"} ',
  ],
])('a list %s', async (_, text) => {
  expect(await read(text)).toEqual([
    { task_id: 't1', prompt: 'Fix $HOME; "it" # all' },
    { task_id: 't2', prompt: 'Größe' },
  ]);
});

test.each([
  ['t1 a\n\nt2', 'line 3: prompt: missing'],
  ['t1 a\nt2 --help', 'line 2: prompt: starts with a dash'],
  ['{"task_id":"t1","prompt":" -x"}', 'line 1: prompt: starts with a dash'],
  ['t1 a\n# b\nT1 c', 'line 3: the id "T1" is on line 1 too'],
  ['- t1 a', 'line 1: task_id'],
  ['t1 a\rt2 b', 'line 1: it has line breaks'],
  ['{"task_id":"t1","prompt":"a"}\nt2 b', 'line 2: it is not valid JSON'],
  ['{"task_id":"t1"}', 'line 1: prompt: missing'],
  ['# nothing', 'has no task'],
  [Buffer.from('\ufefft1 a', 'utf16le'), 'not UTF-8'],
  [`t1 ${'ä'.repeat(50_001)}`, 'limit of 100000 bytes'],
  [Array.from({ length: 1001 }, (_, n) => `t${n} a`).join('\n'), 'line 1001: more than the limit'],
])('bad list %#', async (text, words) => {
  await expect(read(text)).rejects.toEqual(refusal('bad_input', words));
});
