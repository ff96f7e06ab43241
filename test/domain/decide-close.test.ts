import { describe, expect, test } from 'vitest';
import { withDiagnoses } from '../../src/domain/admission/diagnosis.js';
import { decideAdjudicate } from '../../src/domain/gate/decide-adjudicate.js';
import { decideClose } from '../../src/domain/gate/decide-close.js';
import { NOTHING_SEEN } from '../../src/domain/ledger/events.js';
import { CLOSE_STATUSES } from '../../src/domain/ledger/vocabulary.js';
import {
  ago,
  closed,
  DAY,
  dispatched,
  event,
  given,
  judgedAs,
  NOW,
  refusal,
  reopened,
} from '../support/given.js';

const OPEN = [dispatched('t1')];
const RETRIED = [...OPEN, reopened('t1', { attempt: 2 })];
const SOURCE = { scope: ['inbox'], newest_item_at: ago(3 * DAY) };
const FOUND_EMPTY = [
  dispatched('t0', { series: 'digest', at: ago(DAY) }),
  closed('t0', 'zero_source', { at: ago(DAY) }),
  dispatched('t1', { series: 'digest' }),
];

describe('close', () => {
  const close = (status, fields = {}) => ({ task_ids: ['t1'], status, ...fields });

  test('keeps what the files showed', () => {
    expect(given(OPEN, { files: { 't1.done': '' } }).when(decideClose, close('done'))).toMatchObject([
      { type: 'close', at: NOW, attempt: 1, status: 'done', verified: false, seen: { signals: ['done'] } },
    ]);
  });

  test('closes all of the tasks or none', () => {
    const { when } = given([...OPEN, dispatched('t2')]);
    expect(when(decideClose, close('done', { task_ids: ['t1', 't2'] }))).toHaveLength(2);
    expect(() => when(decideClose, close('done', { task_ids: ['t1', 't3'] }))).toThrow(
      refusal('unknown_task'),
    );
  });

  test.each(CLOSE_STATUSES)('as %s can be repeated, and amended only for the better', (first) => {
    const better = {
      done: ['merged'],
      partial: ['merged'],
      essence_pass: ['merged'],
      failure: ['essence_pass', 'merged'],
    };
    const { when } = given([...OPEN, closed('t1', first)]);
    for (const status of CLOSE_STATUSES) {
      const again = () => when(decideClose, close(status, { note: 'why' }));
      if (status === first) expect(again()).toEqual([]);
      else if (better[first]?.includes(status)) expect(again()).toMatchObject([{ status, seen: undefined }]);
      else expect(again, status).toThrow(refusal('already_closed', 'reopen'));
    }
  });

  test('amends a failure only with a note', () => {
    expect(() => given([...OPEN, closed('t1', 'failure')]).when(decideClose, close('merged'))).toThrow(
      refusal('already_closed', '--note'),
    );
  });

  test.each([
    ['done', true],
    ['failure', false],
  ])('that amends a verified %s is verified: %s', (first, verified) => {
    const { when } = given([...OPEN, closed('t1', first, { verified: true })]);
    expect(when(decideClose, close('merged', { note: 'why' }))).toMatchObject([{ verified }]);
  });

  test.each([
    ['done', 'done', true, undefined],
    ['done', 'rejected', false, undefined],
    ['done', 'partial', false, undefined],
    ['partial', 'partial', true, undefined],
    ['done', 'zero_source', true, undefined],
    ['zero_source', 'zero_source', true, SOURCE],
  ])('as %s on the verdict %s is verified: %s', (status, verdict, verified, source) => {
    const { state, when } = given(OPEN);
    const judged = [
      { judgement: { verdict, given: { findings: { task: state.task('t1') } } }, source: SOURCE },
    ];
    expect(when(decideClose, close(status, { judged }))).toMatchObject([{ verified, source }]);
  });

  test('is refused if the task has moved on since it was judged', () => {
    const judged = [
      { judgement: { verdict: 'done', given: { findings: { task: given(OPEN).state.task('t1') } } } },
    ];
    expect(() => given(RETRIED).when(decideClose, close('done', { judged }))).toThrow(
      refusal('task_changed'),
    );
  });

  test('of an empty source can bring a diagnosis', () => {
    expect(given(FOUND_EMPTY).when(decideClose, close('zero_source'))).toMatchObject([
      { type: 'close' },
      { task_id: 'diagnose-t1' },
    ]);
  });
});

describe('adjudicate', () => {
  const REASON = { code: 'artifact_missing', message: 'out.md is missing' };
  const rejection = judgedAs('t1', 'rejected', { reasons: [REASON] });

  function adjudicated(events, verdict, { reasons = [REASON], seen = {}, judgedAfter = events } = {}) {
    const findings = { task: given(judgedAfter).state.task('t1'), seen: { ...NOTHING_SEEN, ...seen } };
    return given(events).when(
      (state, judgement, env) => decideAdjudicate(state, judgement, { artifacts: [], source: SOURCE }, env),
      { verdict, basis: 'claimed', reasons, cautions: [], given: { findings } },
    );
  }

  test.each([
    ['done', 'done', undefined, undefined],
    ['partial', 'partial', undefined, undefined],
    ['delegated', 'delegated', undefined, undefined],
    ['zero_source', 'zero_source', undefined, SOURCE],
    ['failed', 'failure', 'evidence', undefined],
  ])('the verdict %s closes the task as %s', (verdict, status, kind, source) => {
    expect(adjudicated(OPEN, verdict)).toMatchObject([
      { type: 'verdict', verdict, reasons: [REASON] },
      { type: 'close', status, kind, source, verified: true },
    ]);
  });

  test('a worker that reports its own failure keeps its kind', () => {
    const seen = { status_detected: 'failure', failure: { kind: 'transient' } };
    expect(adjudicated(OPEN, 'failed', { seen })).toMatchObject([{}, { kind: 'transient' }]);
  });

  test('a rejection closes nothing, and is stored once', () => {
    expect(adjudicated(OPEN, 'rejected')).toMatchObject([{ type: 'verdict', verdict: 'rejected' }]);
    expect(adjudicated([...OPEN, rejection], 'rejected')).toEqual([]);
  });

  test.each([
    ['other reasons', [], { reasons: [] }],
    ['a newer marker', [], { seen: { marker_at: NOW } }],
    ['a report that was sent back', [event('send_back', 't1')], {}],
  ])('a rejection is stored again for %s', (_name, since, options) => {
    expect(adjudicated([...OPEN, rejection, ...since], 'rejected', options)).toHaveLength(1);
  });

  test('at most 50 reasons are stored, without their fixes', () => {
    const reasons = Array(51).fill({ ...REASON, fix: 'write it' });
    expect(adjudicated(OPEN, 'rejected', { reasons })[0].reasons).toEqual(Array(50).fill(REASON));
  });

  test('it is refused if the task has moved on since it was judged', () => {
    expect(() => adjudicated(RETRIED, 'done', { judgedAfter: OPEN })).toThrow(refusal('task_changed'));
  });

  test('an empty source can bring a diagnosis', () => {
    expect(adjudicated(FOUND_EMPTY, 'zero_source').map(({ type }) => type)).toEqual([
      'verdict',
      'close',
      'diagnose',
    ]);
  });
});

describe('a diagnosis', () => {
  const empty = (id: string) => closed(id, 'zero_source', { at: NOW, source: SOURCE });

  test('is opened when a series finds its source empty on a second day', () => {
    const { when } = given(FOUND_EMPTY, { config: { diagnosis_agent: 'sleuth' } });
    expect(when(withDiagnoses, [empty('t1')])).toMatchObject([
      { ...empty('t1'), diagnosis: 'diagnose-t1' },
      {
        type: 'diagnose',
        task_id: 'diagnose-t1',
        agent: 'sleuth',
        title: 'No data for 3 days in digest: find out why',
        diagnosis: { series: 'digest', last_task_id: 't1', source: SOURCE },
      },
    ]);
  });

  test.each([
    ['the first empty source', OPEN, empty('t1')],
    ['another status', FOUND_EMPTY, closed('t1', 'failure')],
    ['another series', [...FOUND_EMPTY, dispatched('t2')], empty('t2')],
  ])('is not opened for %s', (_name, events, close) => {
    expect(given(events).when(withDiagnoses, [close])).toEqual([close]);
  });

  test('is opened once for a hold, in one command or in two', () => {
    const events = [...FOUND_EMPTY, dispatched('t2', { series: 'digest' })];
    const second = { ...empty('t2'), diagnosis: 'diagnose-t1' };
    const first = given(events).when(withDiagnoses, [empty('t1')]);
    expect(given([...events, ...first]).when(withDiagnoses, [empty('t2')])).toEqual([second]);
    expect(given(events).when(withDiagnoses, [empty('t1'), empty('t2')])).toEqual([...first, second]);
  });

  test('takes an id that is free in any letter case', () => {
    expect(
      given([...FOUND_EMPTY, dispatched('Diagnose-T1')]).when(withDiagnoses, [empty('t1')]),
    ).toMatchObject([{ diagnosis: 'diagnose-t1-2' }, { task_id: 'diagnose-t1-2' }]);
  });
});
