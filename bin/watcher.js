#!/usr/bin/env node
const load = (bundle, use) => require('./bytecode.js').load(bundle, use);

/** The commands that are run all day. The others share their bytecode. */
const WITH_OWN_BYTECODE = ['status', 'briefing', 'record', 'run', 'admit', 'close', 'verify'];

const args = process.argv.slice(2);
const words = args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-C');
const [command = 'status', subcommand] = words;

// With nothing left to do or to write, there is no need to take the heap apart.
process.once('beforeExit', () => process.exit());

// The hook runs at every prompt, so it has bundles of its own: a tiny one for when there is no news, and one for the rest.
if (command === 'hook' && subcommand === 'run' && !args.includes('--help') && !args.includes('-h'))
  require('../dist/hook-start.js').startHook(args, (input) => load('hook', 'run').runHook(input));
else load('cli', WITH_OWN_BYTECODE.includes(command) ? command : 'other').main(args);
