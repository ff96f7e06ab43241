import { expect, test } from 'vitest';
import { decideObserve, isChange } from '../../src/domain/attempts/decide-observe.js';
import { ago, closed, DAY, dispatched, given, HOUR, NOW } from '../support/given.js';

const OPEN = [dispatched('t1')];
const DONE = { files: { 't1.done': '' } };
const RESULT = { files: { 't1.result.json': '{}' } };

const look = (events, world = {}) =>
  given(events, world).when((state, id, env) => decideObserve([state.task(id)], env), 't1');

test.each([
  ['a marker', OPEN, DONE, { status_detected: 'done', marker_at: ago(1) }],
  ['a process that is gone', OPEN, { facts: { process: 'gone' } }, { crash: true }],
  ['a stall', [dispatched('t1', { at: ago(DAY) })], {}, { stalled: true }],
])('%s is stored once', (_name, events, world, seen) => {
  const drafts = look(events, world);
  expect(drafts).toMatchObject([{ type: 'observe', at: NOW, attempt: 1, seen, bulletin: undefined }]);
  expect(look([...events, ...drafts], world)).toEqual([]);
});

test.each([
  ['a task that is running', OPEN, {}],
  ['a closed task', [...OPEN, closed('t1', 'cancelled')], DONE],
  ["another host's task, even if it is late", [dispatched('t1', { host: 'there', at: ago(DAY) })], DONE],
  [
    'the artifacts of a worker that lives',
    [dispatched('t1', { expect: ['out.md'] })],
    { files: { 'out.md': 'half' }, facts: { process: 'alive' } },
  ],
  ['a marker that was seen and is gone', [...OPEN, ...look(OPEN, DONE)], {}],
])('nothing is stored of %s', (_name, events, world) => {
  expect(look(events, world)).toEqual([]);
});

test('a further file is stored although the status stays', () => {
  expect(look([...OPEN, ...look(OPEN, DONE)], { files: { ...DONE.files, ...RESULT.files } })).toMatchObject([
    { seen: { status_detected: 'done', signals: ['result', 'done'] } },
  ]);
});

test.each([
  ['', '{"reason":"no disk"}', true],
  ['{"reason":"429"}', '{"reason":"429","cause":"usage_limit"}', true],
  ['{"cause":"timeout"}', '{"cause":"usage_limit"}', true],
  ['{"cause":"timeout"}', '{"cause":"timeout","exit_code":1}', false],
  ['{"cause":"timeout"}', '{"reason":"slow"}', false],
  ['{"cause":"timeout"}', '', false],
])('an envelope that goes from "%s" to "%s" is news: %s', (before, after, isNews) => {
  const seen = (text: string) => look(OPEN, { files: { 't1.failure-envelope.json': text } })[0].seen;
  expect(isChange(seen(before), seen(after))).toBe(isNews);
});

test('a task with a host tells the others where to read', () => {
  expect(look([dispatched('t1', { host: 'here' })], RESULT)).toMatchObject([
    { bulletin: { read_path: 't1.result.json' } },
  ]);
});

test('its heartbeat is passed on only when half of the time to a stall is up', () => {
  const world = { files: { 't1.heartbeat': '' }, config: { stall_after: '4h' } };
  const since = (hours: number) => [dispatched('t1', { host: 'here', at: ago(hours * HOUR) })];
  expect(look(since(1), world)).toEqual([]);
  expect(look(since(3), world)).toMatchObject([{ bulletin: { heartbeat_at: ago(1) } }]);
});
