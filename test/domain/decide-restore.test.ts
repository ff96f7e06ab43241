import { expect, test } from 'vitest';
import { LaterEvents } from '../../src/domain/attempts/decide-restore.js';
import { closed, dispatched, given, judgedAs, NOW, observed, reopened } from '../support/given.js';

const OPEN = [dispatched('t1')];
const CLOSED = [...OPEN, closed('t1', 'done')];
const withProcess = (pid: number) => dispatched('t1', { process: { pid } });

const restored = (lost, later, laterEvents = new LaterEvents()) =>
  given(lost).when((state, events) => laterEvents.draftsFor(state, events), later);

test.each([
  ['was not among the lost', [], OPEN, [1]],
  ['was still running', OPEN, OPEN, [1]],
  ['was running in its third attempt', [dispatched('t1', { attempt: 3 })], OPEN, [3]],
  ['was closed', CLOSED, CLOSED, [2, 2]],
  ['was seen to fail', [...OPEN, observed('t1', { status_detected: 'failure' })], OPEN, [2]],
  ['was judged', [...OPEN, judgedAs('t1', 'rejected')], OPEN, [2]],
  ['had another worker', [withProcess(7)], [withProcess(8)], [2]],
  ['is reopened', OPEN, [reopened('t1')], [2]],
  ['is in a later attempt already', CLOSED, [dispatched('t1', { attempt: 5 })], [5]],
  ['has a worker that outlived the loss', CLOSED, [observed('t1')], [1]],
])('the attempts of the later events of a task that %s', (_name, lost, later, attempts) => {
  expect(restored(lost, later)).toEqual(later.map((each, index) => ({ ...each, attempt: attempts[index] })));
});

test("a task's shift holds for the batches that follow", () => {
  const laterEvents = new LaterEvents();
  const first = restored(CLOSED, OPEN, laterEvents);
  expect(restored([...CLOSED, ...first], [closed('t1', 'done')], laterEvents)).toMatchObject([
    { attempt: 2 },
  ]);
});

test('an event of no task stays as it is', () => {
  const reset = { type: 'reset', at: NOW, agent: 'codex', note: 'mended' };
  expect(restored(CLOSED, [reset])).toEqual([reset]);
});
