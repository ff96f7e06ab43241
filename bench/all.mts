// `npm run bench` runs them all, and `npm run bench -- bulk verify` those that are named.
const ALL = [
  'commands',
  'copy',
  'branches',
  'base-moved',
  'prepare',
  'judge',
  'land',
  'bulk',
  'period',
  'replay',
  'watch-at-rest',
  'watch-latency',
  'night',
  'verify',
  'stream',
  'trackers',
  'dashboard',
  'postgres',
];

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : ALL) {
  // `beside` needs another checkout, so it runs only by name.
  if (![...ALL, 'beside'].includes(name))
    throw new Error(`there is no benchmark "${name}"; there are ${ALL.join(', ')} and beside`);
  console.log(`\n# ${name}`);
  await import(`./${name}.mjs`);
}
