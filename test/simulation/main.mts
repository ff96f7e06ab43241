import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../../src/domain/errors.js';
import { WITHOUT } from './mutations.js';
import { Simulation } from './simulation.js';

const { faults, seed, dropsPages, without } = new Command('npm run simulate --')
  .description(
    'Runs several writers over a fake disk, and checks that no acknowledged event is lost or doubled.',
  )
  .option('--faults <count>', 'stop after this many', wholeNumberFrom(1), 10_000)
  .option('--seed <number>', "the first history's seed", wholeNumberFrom(0), randomInt(2 ** 31))
  .option('--drops-pages', 'a failed sync may also drop what it could not write')
  .addOption(
    new Option('--without <safeguard>', 'take it out, to see a failure').choices(Object.keys(WITHOUT)),
  )
  .parse()
  .opts<{ faults: number; seed: number; dropsPages?: true; without?: keyof typeof WITHOUT }>();

const simulation = await Simulation.create(without && WITHOUT[without]);
try {
  simulation.playAtRandom(faults, seed, { dropsPages });
} catch (error) {
  const flags = [dropsPages && '--drops-pages', without && `--without ${without}`].filter(Boolean);
  console.error(messageOf(error), ...flags);
  process.exit(1);
}

const { totalFaults, histories, acknowledged, displaced } = simulation;
console.log(`${figure(totalFaults)} faults in ${figure(histories)} histories, from seed ${seed}`);
for (const [fault, count] of simulation.faults) console.log(`${figure(count).padStart(11)}  ${fault}`);
const fate =
  displaced > 0
    ? `none doubled, and ${figure(displaced)} displaced and named as damage`
    : 'none lost or doubled';
console.log(`${figure(acknowledged)} acknowledged events, ${fate}`);

function figure(count: number): string {
  return count.toLocaleString('en-US');
}

function wholeNumberFrom(least: number) {
  return (text: string): number => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
  };
}
