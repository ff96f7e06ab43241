import { expect, test } from 'vitest';
import { admit } from '../../src/domain/admission/admit.js';
import { decideAdmission } from '../../src/domain/admission/decide-admission.js';
import { statesOnDisk } from '../../src/domain/admission/subject-states.js';
import { fleet } from '../support/fleet.js';
import { ago, DAY, dispatched, given, NOW, refusal } from '../support/given.js';
import { sandbox } from '../support/sandbox.js';

const limitOf = (max_running) => ({ breakers: { agents: { A: { max_running } } } });
const a = { agent: 'a' };

test('of 16 simultaneous dispatches, exactly 3 are admitted', async () => {
  const box = sandbox();
  box.write('watcher.config.json', JSON.stringify(limitOf(3)));
  const racers = Array.from({ length: 16 }, (_, n) =>
    box.start(['record', `t${n}`, '--agent', 'a', '--if-admitted']),
  );
  const codes = await Promise.all(racers.map(({ closed }) => closed));
  expect(codes.sort()).toEqual([...Array(3).fill(0), ...Array(13).fill(3)]);
  const { tasks, holds } = box.json(['status', '--state', 'open']);
  expect(tasks).toHaveLength(3);
  expect(holds).toMatchObject([{ rule: 'max_running', agent: 'a' }]);
});

const [alive, gone] = [{ process: 'alive' }, { process: 'gone' }];

test.each([
  ['is pending', false, {}],
  ['is stalled, with no process', true, {}, ago(DAY)],
  ['is stalled, and lives', false, { facts: alive }, ago(DAY)],
  ['has crashed', true, { facts: gone }],
  ['has delivered', true, { files: { 't1.result.json': '{}' } }],
  ['has delivered, and lives', false, { files: { 't1.result.json': '{}' }, facts: alive }],
  ['says that it is done, and lives', true, { files: { 't1.done': '' }, facts: alive }],
])('beside a task that %s, there is room: %s', (_how, admitted, world, at = ago(5)) => {
  const { state, env } = given([dispatched('t1', { ...a, at })], { ...world, config: limitOf(1) });
  expect(admit(a, statesOnDisk(state, env, Date.parse(NOW)), env)).toMatchObject({ admitted, probe: false });
});

test('tasks that were all recorded first are run in their order', () => {
  const recorded = ['t1', 't2', 't3'].map((id) => dispatched(id, { ...a, at: ago(1) }));
  const { state, env } = given(recorded, { config: limitOf(2) });
  const run = (id) => decideAdmission(state, dispatched(id, { at: NOW, supervisor: { pid: 7 } }), env);
  expect(run('t2').admission.admitted).toBe(true);
  expect(() => run('t3')).toThrow(refusal('not_admitted', 'may run 2 at once, and has 2 running (t1, t2)'));
});

test('a fallback is offered only if it has room', async () => {
  const agents = { a: { max_running: 1 }, b: { max_running: 1 } };
  const { record, watcher, at } = await fleet({ breakers: { agents }, fallbacks: [{ from: 'a', to: 'b' }] });
  const offer = async () => (await watcher.admit({ ...a, at: at(1) })).fallback_agent;
  await record('t1', 0, a);
  expect(await offer()).toBe('b');
  await record('t2', 0, { agent: 'b' });
  expect(await offer()).toBe(null);
});

test.each([
  ['had none', {}],
  ['had a wider one', limitOf(2)],
])('replay tries a limit on a history that %s', async (_had, config) => {
  const box = await fleet(config);
  const record = (id, minutes) => box.record(id, minutes, { ...a, if_admitted: true });
  await record('t1', 0);
  await record('t2', 1);
  box.marker('t1.result.json', '{}', box.at(2));
  await record('t3', 3);
  box.write('tried.json', JSON.stringify(limitOf(1)));
  expect((await box.watcher.replay()).recorded).toMatchObject({ admissions: 3, agreed: 3 });
  expect((await box.watcher.replay({ config: 'tried.json' })).rules.max_running.blocked).toBe(1);
});
