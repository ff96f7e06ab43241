import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { EMPTY_INBOX, emptySourceNote, note, SOUND, taskWith } from '../support/gate.js';
import { sandbox } from '../support/sandbox.js';

const { cases } = JSON.parse(readFileSync('test/fixtures/gate-cases.json', 'utf8'));

const fullWidth = (char: string) => String.fromCharCode(char.charCodeAt(0) + 0xfee0);
/** Placeholders are filled in later, so they are left as they are. */
const outsidePlaceholders = (change) => (text: string) =>
  text.replace(/\{\{.*?\}\}|[^{]+/gs, (part) => (part.startsWith('{{') ? part : change(part)));
const WAYS_TO_SAVE = [
  (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  (text) => text.normalize('NFD'),
  (text) => text.replaceAll('→', '->').replaceAll('\n', '  \n\n'),
  (text) => `\`\`\`\`markdown\n${text}\n\`\`\`\``,
  outsidePlaceholders((text) => text.toUpperCase()),
  outsidePlaceholders((text) => text.replace(/[:(),~]/g, fullWidth)),
];

test.each(cases.map((each) => [each.name, each]))(
  '%s',
  async (_name, { verdict, reason, report, before, written = {}, expect: paths }) => {
    const { judged } = await taskWith({ before, written, expect: paths });
    const answer = await judged(report);
    expect(answer.split(' ')[0], answer).toBe(verdict);
    if (reason) expect(answer.split(' ')).toContain(reason);
    for (const save of typeof report === 'string' ? WAYS_TO_SAVE : [])
      expect(await judged(save(report)), save(report)).toBe(answer);
  },
);

describe('the seven incidents', () => {
  test('1. a script that does not exist is no "parameter problem"', async () => {
    const { judged } = await taskWith({ written: {} });
    const report = note({
      Summary: 'A parameter problem, not an outage.',
      Steps: 'python warm.py → exit 127',
      Artifacts: undefined,
      Impact: 'Harmless.',
    });
    expect(await judged(report)).toMatch(/^failed step_failed/);
  });

  test('2. a source that has been empty for 36 days is accepted as empty', async () => {
    expect(await (await taskWith(EMPTY_INBOX)).judged(emptySourceNote())).toBe('zero_source');
  });

  test('3. "cause unconfirmed" under Risks refuses nothing', async () => {
    expect(
      await (await taskWith()).judged(note({ Risks: 'Cause unconfirmed; I could not verify it.' })),
    ).toBe('done');
  });

  test('4. the phrase that the template asks for is accepted', async () => {
    const { judged, run } = await taskWith();
    for (const language of ['en', 'ko']) {
      const [, example] = run(['verify', '--template', '--lang', language]).stdout.match(
        /```text\n(.*?)```/s,
      );
      expect(example).toMatch(/no further action|추가 조치 없음/);
      expect(await judged(example)).toBe('done');
    }
  });

  test('5. a worker that handed its task on has not failed', async () => {
    const { watcher, marker } = await taskWith({ written: {}, expect: ['out/report.md'] });
    await watcher.record({ task_id: 't9', parent: 't1' });
    marker('t1.failure-envelope.json');
    expect(await watcher.adjudicate('t1')).toMatchObject({ verdict: 'delegated', close_status: 'delegated' });
  });

  test('6. there is one gate: verify, adjudicate, close and the library give the same reasons', async () => {
    const { deliver, json, watcher } = await taskWith();
    deliver({ ...SOUND, artifacts: ['out/other.md'] });
    const { reasons } = await watcher.verify('t1');
    expect(reasons[0].code).toBe('artifact_missing');
    expect(json(['verify', 't1']).reasons).toEqual(reasons);
    expect(json(['close', 't1', '--status', 'done']).error.message).toContain(reasons[0].message);
    expect(json(['adjudicate', 't1']).reasons).toEqual(reasons);
  });

  test('7. work that is delivered but badly reported is not failed, and can be mended', () => {
    const { run, json, root } = sandbox();
    const worker = (script: string) => run(['run', 't1', '--expect', 'out.md', '--', 'sh', '-c', script]);
    worker(`echo work > out.md; echo '"All done!"' > "$WATCHER_RESULT"`);
    expect(json(['adjudicate', 't1'])).toMatchObject({ verdict: 'rejected', close_status: null });
    worker(`echo '"Summary: Wrote it.\\\\nVerification: cat out.md -> work"' > "$WATCHER_RESULT"`);
    expect(json(['adjudicate', 't1'], { cwd: root })).toMatchObject({
      attempt: 1,
      verdict: 'done',
      close_status: 'done',
    });
  });
});
