#!/usr/bin/env node
const { load } = require('./load.js');

/** Any other command shares most of its code with `status`. */
const BYTECODE_OF = new Map([
  ['record', 'record'],
  ['close', 'record'],
  ['verify', 'verify'],
]);

const args = process.argv.slice(2);
const [command, subcommand] = args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-C');

// The hook has a small bundle of its own, because it runs at the start of every agent session.
if (command === 'hook' && subcommand === 'run' && !args.includes('--help') && !args.includes('-h')) {
  load('hook', 'run').exports.runHook(args);
} else {
  const use = BYTECODE_OF.get(command) ?? 'status';
  load('cli', use).exports.main(args, require('../package.json').version);
}
