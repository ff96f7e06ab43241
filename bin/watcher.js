#!/usr/bin/env node
const { existsSync } = require('node:fs');

const load = (bundle, use) => require('./bytecode.js').load(bundle, use);

/** These are run all day too, but need most of the product. The others share their bytecode. */
const WITH_OWN_BYTECODE = ['run', 'close', 'verify'];

const args = process.argv.slice(2);
const words = args.filter((arg, index) => arg !== '--json' && arg !== '-C' && args[index - 1] !== '-C');
const [command = 'status'] = words;
const [group, subcommand] = words.filter((word) => !word.startsWith('-'));

// With nothing left to do or to write, there is no need to take the heap apart.
process.once('beforeExit', () => process.exit());

// The hook runs at every prompt, so it has bundles of its own: a tiny one for when there is no news, and one for the rest.
if (group === 'hook' && subcommand === 'run' && !args.includes('--help') && !args.includes('-h'))
  require('../dist/hook-start.js').startHook(args, (input) => load('hook', 'run').runHook(input));
else if (existsSync(`${__dirname}/../dist/cli-${command}.js`)) load(`cli-${command}`, 'alone').main(args);
else load('cli', WITH_OWN_BYTECODE.includes(command) ? command : 'other').main(args);
