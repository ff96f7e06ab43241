import { afterEach, expect, test, vi } from 'vitest';
import { parseConfig } from '../../src/domain/config/config.js';
import { parseTaskId } from '../../src/domain/input/names.js';
import { parseDurationMs, parseTime } from '../../src/domain/time.js';

afterEach(() => vi.unstubAllEnvs());

test.each(['t1', 'a.b_c+d-e@f#1', '#12', '작업-1', 'कार्य', 'x'.repeat(128), '가'.repeat(42), '__proto__'])(
  '%s is an id',
  (id) => {
    expect(parseTaskId(id)).toBe(id);
  },
);

test.each([
  '',
  '../x',
  'a/b',
  'a\\b',
  '.a',
  '-a',
  'a b',
  'a\n',
  'a\0',
  'a;b',
  '😀',
  'x'.repeat(129),
  '가'.repeat(43),
])('%j is no id', (id) => expect(parseTaskId(id)).toBeUndefined());

test('an id is composed', () => {
  expect(parseTaskId('작업'.normalize('NFD'))).toBe('작업');
});

test.each([
  ['90s', 90_000],
  ['45m', 2_700_000],
  ['6H', 21_600_000],
  ['7d', 604_800_000],
  ['1h30m', 5_400_000],
  ['1.5s', 1500],
  ['250ms', 250],
  ...['', '5', '-5m', '5x', '5 months', 'm', '1h30', '1e9d', '99999999d'].map((text) => [text, undefined]),
])('the duration %j is %s ms', (text, ms) => {
  expect(parseDurationMs(text)).toBe(ms);
});

test.each([
  ['2026-01-05T09:00:00Z', '2026-01-05T09:00:00.000Z'],
  ['2026-01-05t09:00:00.123456789z', '2026-01-05T09:00:00.123Z'],
  ['2026-01-05 09:00:00+09:00', '2026-01-05T00:00:00.000Z'],
  ['2026-01-05 09:00:00 -0330', '2026-01-05T12:30:00.000Z'],
  ['2026-01-05T09:00+02', '2026-01-05T07:00:00.000Z'],
  ['2026-01-05 09:00:00,5 UTC', '2026-01-05T09:00:00.500Z'],
  ['2026-01-05 09:00:00', '2026-01-05T00:00:00.000Z'],
  ['2026-01-05', '2026-01-04T15:00:00.000Z'],
  ...[
    '2026-02-30',
    '2026-13-01',
    '2026-01-05T25:00',
    '01/02/2026',
    '1767603600',
    'now',
    '2026-01-05 09:00 KST',
    '9999-12-31T23:00-09:00',
  ].map((text) => [text, undefined]),
])('in Seoul the time %j is %s', (text, utc) => {
  vi.stubEnv('TZ', 'Asia/Seoul');
  expect(parseTime(text)).toBe(utc);
});

test('an empty config has every default', () => {
  expect(parseConfig(' \n', 'c').config).toEqual({
    store: 'jsonl',
    ledger_path: 'ledger/delegations.jsonl',
    routines: {},
    events_dir: 'ledger/events',
    stall_after: 4 * 3_600_000,
    host_silent_after: 30_000,
    briefing: { max_bytes: 4000 },
    watch: { exec_timeout: 30_000, exec_tries: 3 },
    hooks: { subagents: true },
    gate: {
      required: false,
      roots: [],
      protect: [],
      tests: [],
      parallel: 1,
      check_timeout: 300_000,
      allowed_checks: [],
    },
    breakers: expect.objectContaining({ agent_infra: { strikes: 2, window: 2_700_000, wait: 600_000 } }),
    worktree: { timeout: 900_000 },
    repos: {},
    fallbacks: [],
    diagnosis_agent: 'guardian',
  });
});

test('stray spaces around a path do not make another folder of it', () => {
  expect(parseConfig('{"events_dir":" marks "}', 'c').config.events_dir).toBe('marks');
});

test('unknown config keys are named, at any depth', () => {
  expect(parseConfig('{"$schema":"s","stal_after":"1h","watch":{"toString":1}}', 'c').configWarnings).toEqual(
    ['c: unknown key "stal_after" is ignored', 'c: unknown key "watch.toString" is ignored'],
  );
});

test.each([
  ['{"stall_after":4}', 'stall_after: 4 is not a duration'],
  ['{"stall_after":"0s"}', 'stall_after: "0s" is not a duration above zero'],
  ['{"ledger_path":""}', 'ledger_path: "" is not a path'],
  ['{"watch":{"exec_tries":0}}', 'watch.exec_tries: 0 is not a whole number from 1 to 10'],
  ['{"watch":true}', 'watch: true is not a JSON object'],
  ['[]', 'a list is not a JSON object'],
  ['{"a":1,}', 'is not valid JSON'],
])('the config %s is refused', (text, message) => {
  expect(() => parseConfig(text, 'c')).toThrow(message);
});
