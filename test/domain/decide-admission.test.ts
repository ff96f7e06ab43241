import { describe, expect, test } from 'vitest';
import { decideAdmission } from '../../src/domain/admission/decide-admission.js';
import { decideReset } from '../../src/domain/admission/decide-reset.js';
import { ago, closed, DAY, dispatched, given, NOW, refusal } from '../support/given.js';

const CODEX = { agent: 'codex' };
const ended = (id: string, status: string, minutes: number, assignment, fields = {}) => [
  dispatched(id, { ...assignment, at: ago(minutes + 1) }),
  closed(id, status, { at: ago(minutes), ...fields }),
];
const failedTwice = (minutes: number, assignment: object = CODEX) =>
  ['f1', 'f2'].flatMap((id) => ended(id, 'failure', minutes, assignment, { kind: 'infra' }));

describe('admission', () => {
  /** What the dispatch stores of it. */
  const admitted = (events, { dispatch = CODEX, override = undefined, ...world } = {}) =>
    given(events, world).when(
      (state, draft, env) => [decideAdmission(state, draft, env, override).event],
      dispatched('t1', { at: NOW, ...dispatch }),
    )[0].admission;
  const probing = (id: string) =>
    dispatched(id, { ...CODEX, at: ago(1), admission: { probe: true, open: [] } });

  test('lets in an agent with no failures, and stores no needless override', () => {
    expect(admitted([], { override: 'urgent' })).toEqual({ probe: false, open: [] });
  });

  test('refuses an agent that has just failed twice, and no other', () => {
    expect(() => admitted(failedTwice(1))).toThrow(refusal('not_admitted', 'agent_infra'));
    expect(admitted(failedTwice(1), { dispatch: { agent: 'claude' } })).toMatchObject({ probe: false });
  });

  test('names the fallback', () => {
    const config = { fallbacks: [{ from: 'codex', to: 'claude' }] };
    expect(() => admitted(failedTwice(1), { config })).toThrow(
      refusal('not_admitted', '"claude" may take it'),
    );
  });

  test('lets in one probe after the wait', () => {
    expect(admitted(failedTwice(15))).toMatchObject({ probe: true });
    expect(() => admitted([...failedTwice(15), probing('other')])).toThrow(refusal('not_admitted'));
  });

  test('does not make the probe wait for itself when it is run', () => {
    const dispatch = { ...CODEX, supervisor: { pid: 7 } };
    expect(admitted([...failedTwice(15), probing('t1')], { dispatch })).toMatchObject({ probe: true });
  });

  test('stores an override, and the failures that only the files show', () => {
    const events = [dispatched('f1', CODEX), dispatched('f2', CODEX)];
    const files = { 'f1.failure-envelope.json': '', 'f2.failure-envelope.json': '' };
    expect(() => admitted(events, { files })).toThrow(refusal('not_admitted'));
    expect(admitted(events, { files, override: 'urgent' })).toEqual({
      probe: false,
      override: 'urgent',
      open: ['f1', 'f2'].map((task_id) => ({ task_id, outcome: 'infra', at: ago(1) })),
    });
  });

  test('stores the arrival that releases an empty source', () => {
    const dispatch = { series: 'digest' };
    const events = [2, 1].flatMap((days) =>
      ended(`e${days}`, 'zero_source', days * DAY, dispatch, { source: { scope: ['inbox'] } }),
    );
    expect(() => admitted(events, { dispatch })).toThrow(refusal('not_admitted', 'series_zero_source'));
    expect(admitted(events, { dispatch, env: { arrivalIn: () => ago(5) } })).toMatchObject({
      arrival_at: ago(5),
    });
  });
});

describe('reset', () => {
  const reset = { at: NOW, note: 'mended' };

  test.each([
    ['an agent', CODEX, CODEX],
    ['a series', { series: 'digest' }, { series: 'digest' }],
  ])('names %s, and can be repeated', (_name, assignment, subject) => {
    const events = failedTwice(1, assignment);
    const drafts = given(events).when(decideReset, { ...reset, ...subject });
    expect(drafts).toEqual([{ type: 'reset', ...reset, ...subject }]);
    expect(given([...events, ...drafts]).when(decideReset, { ...reset, ...subject })).toEqual(drafts);
  });

  test('finds a series by its title', () => {
    const { when } = given(failedTwice(1, { title: 'Build digest', title_key: 'builddigest' }));
    expect(when(decideReset, { ...reset, series: 'Build digest' })).toMatchObject([
      { series: 'builddigest' },
    ]);
  });

  test('knows an agent that has only an open task', () => {
    expect(given([dispatched('t1', CODEX)]).when(decideReset, { ...reset, ...CODEX })).toHaveLength(1);
  });

  test.each([{ agent: 'codx' }, { series: 'codex' }])('refuses %j, which was never heard of', (subject) => {
    expect(() => given(failedTwice(1)).when(decideReset, { ...reset, ...subject })).toThrow(
      refusal('bad_input', `no ${Object.keys(subject)[0]}`),
    );
  });
});
