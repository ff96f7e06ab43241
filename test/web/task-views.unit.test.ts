import { expect, test } from 'vitest';
import { NOTHING_SEEN } from '../../src/domain/ledger/events.js';
import { describeEvent } from '../../src/views/event-words.js';
import { diffView } from '../../src/web/views/diff.js';
import { earlierAttemptView } from '../../src/web/views/earlier-attempt.js';
import { pastAttempts } from '../../src/web/views/recent.js';
import { ago, dispatched, observed } from '../support/given.js';

const added = (name: string, lines: number) =>
  `diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n${'+x\n'.repeat(lines)}`;

test('a diff has every file with its counts and its kind, and only the large one is cut', () => {
  const small = Array.from({ length: 10 }, (_, n) => added(`src/${n}.js`, 100));
  const deleted =
    'diff --git a/old b/old\ndeleted file mode 100644\n--- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n--- a\n';
  const renamed = 'diff --git a/a b b/c\nsimilarity index 100%\nrename from a b\nrename to c\n';
  const { files } = diffView([added('lock', 4000), deleted, ...small, renamed].join(''), renamed);
  expect(files).toMatchObject([
    { name: 'a b → c', kind: 'renamed', isTest: true, insertions: 0 },
    { name: 'lock', kind: 'added', isTest: false, insertions: 4000, isCut: true },
    { name: 'old', kind: 'deleted', insertions: 0, deletions: 1, isCut: false },
    ...small.map(() => ({ insertions: 100, isCut: false })),
  ]);
  expect(files.flatMap(({ lines }) => lines)).toHaveLength(3000);
});

test('an earlier attempt is dated by its own start and end', () => {
  const failed = { status_detected: 'failure', signals: ['failure'], marker_at: ago(50) };
  const events = [dispatched('t'), observed('t', failed), dispatched('t', { attempt: 2, at: ago(5) })];
  const stored = events.map((event, index) => ({ ...event, v: 2, seq: index + 1 }));
  expect(pastAttempts(stored).map(earlierAttemptView)).toMatchObject([
    { state: 'failed', startMs: Date.parse(ago(60)), finishMs: Date.parse(ago(50)) },
  ]);
});

test("a history does not call a failed attempt done, on its worker's word", () => {
  const previous_outcome = { ...NOTHING_SEEN, status_detected: 'done', signals: ['done'] };
  expect(describeEvent({ ...dispatched('t', { attempt: 2, previous_outcome }), v: 2, seq: 3 })).toBe(
    'attempt 2',
  );
});
