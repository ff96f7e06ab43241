#!/usr/bin/env node
const { load } = require('./bytecode.js');

/** The commands that are run all day. The others share their bytecode. */
const WITH_OWN_BYTECODE = ['status', 'briefing', 'record', 'run', 'admit', 'close', 'verify'];

const args = process.argv.slice(2);
const words = args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-C');
const [command = 'status', subcommand] = words;

// With nothing left to do or to write, there is no need to take the heap apart.
process.once('beforeExit', () => process.exit());

// The hook has a small bundle of its own, because it runs at every prompt.
if (command === 'hook' && subcommand === 'run' && !args.includes('--help') && !args.includes('-h'))
  load('hook', 'run').runHook(args);
else load('cli', WITH_OWN_BYTECODE.includes(command) ? command : 'other').main(args);
