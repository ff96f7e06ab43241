import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { WITHOUT } from './mutations.js';
import { Simulation } from './simulation.js';
import { type Strike, Sweep } from './sweep.js';
import type { Command } from './writer.js';

const SEED = 1;
const BATCH: Command = { ids: ['a', 'b'], mode: 'whole' };
const SINGLE: Command = { ids: ['c'], mode: 'whole' };

const isCrash = ({ mishap }: Strike) => mishap === 'kill' || mishap === 'power cut';
const rarerThan = (least: number, { faults }: Simulation) =>
  [...faults].filter(([, count]) => count < least).map(([fault]) => fault);
const simulate = (...args: string[]) =>
  spawnSync('npm', ['run', '--silent', 'simulate', '--', ...args], { encoding: 'utf8' });

test('no acknowledged event is lost or doubled in 4,000 random faults', async () => {
  const simulation = await Simulation.create();
  simulation.playAtRandom(4000, SEED);
  expect(rarerThan(50, simulation)).toEqual(['dropped pages']);
  expect(simulation.acknowledged).toBeGreaterThan(1000);
});

test('nor when each I/O call in turn meets each mishap that it can', async () => {
  const simulation = await Simulation.create();
  const sweep = new Sweep(simulation, [BATCH, SINGLE], SEED);
  for (const strike of sweep.play([])) sweep.play([strike]);
  expect(rarerThan(1, simulation)).toEqual([]);
});

test('nor when the recovery from a crash in mid-write crashes at each of its calls in turn', async () => {
  const simulation = await Simulation.create();
  for (let seed = SEED; seed < SEED + 5; seed++) {
    const sweep = new Sweep(simulation, [BATCH, SINGLE], seed);
    const midWrite = sweep.play([]).filter((strike) => strike.call === 'write' && isCrash(strike));
    for (const first of midWrite) {
      for (const second of sweep.play([first]).filter(isCrash)) sweep.play([first, second]);
    }
  }
  expect(simulation.totalFaults).toBeGreaterThan(1000);
});

test('on a disk that drops the pages of a failed sync, no acknowledged event goes missing in silence', async () => {
  const simulation = await Simulation.create();
  simulation.playAtRandom(2000, SEED, { dropsPages: true });
  expect(rarerThan(20, simulation)).toEqual([]);
});

describe('the simulation fails', () => {
  const SYMPTOMS: Record<keyof typeof WITHOUT, RegExp> = {
    'read-back': /acknowledged event \d+ is lost/,
    sync: /acknowledged event \d+ is lost/,
    'folder-sync': /acknowledged event \d+ is lost/,
    'torn-tail': /the next write left line \d+ as damage/,
    'whole-batch': /only \S+ of the batch \S+ counts/,
  };

  test.each(Object.entries(WITHOUT))('without the %s', async (safeguard, mutation) => {
    const simulation = await Simulation.create(mutation);
    expect(() => simulation.playAtRandom(4000, SEED)).toThrow(SYMPTOMS[safeguard as keyof typeof WITHOUT]);
  });

  test('if a mutation no longer applies to the source', async () => {
    const outdated = { ...WITHOUT.sync, text: 'no such code' };
    await expect(Simulation.create(outdated)).rejects.toThrow(/0 times, not once; update mutations\.ts/);
  });

  test('with a command that plays the same history again', () => {
    const { status, stderr } = simulate('--seed', String(SEED), '--without', 'read-back');
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^seed \d+: /)]);
    const [, rerun = ''] = stderr.trim().split('Run it again with: npm run simulate -- ');
    expect(simulate(...rerun.split(' '))).toMatchObject({ status, stderr });
  });
});
