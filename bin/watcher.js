#!/usr/bin/env node
const { load } = require('./load.js');

const args = process.argv.slice(2);
const [command, subcommand] = args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-C');

// The hook has a small bundle of its own, because it runs at the start of every agent session.
if (command === 'hook' && subcommand === 'run' && !args.includes('--help') && !args.includes('-h')) {
  load('hook', 'run').exports.runHook(args);
} else {
  // Any other command shares most of its code with `status`.
  load('cli', command === 'record' || command === 'verify' ? command : 'status').exports.main(
    args,
    require('../package.json').version,
  );
}
