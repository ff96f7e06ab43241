// `npm run bench` runs them all, and `npm run bench -- bulk verify` those that are named.
const ALL = [
  'commands',
  'bulk',
  'watch-at-rest',
  'watch-latency',
  'verify',
  'trackers',
  'dashboard',
  'postgres',
];

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : ALL) {
  if (!ALL.includes(name)) throw new Error(`there is no benchmark "${name}"; there are ${ALL.join(', ')}`);
  console.log(`\n# ${name}`);
  await import(`./${name}.mjs`);
}
