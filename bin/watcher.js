#!/usr/bin/env node
const { load } = require('./load.js');

const args = process.argv.slice(2);
const [command, subcommand] = args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-C');

// The hook has a small bundle of its own, because it runs at the start of every agent session.
if (command === 'hook' && subcommand === 'run' && !args.includes('--help') && !args.includes('-h')) {
  load('hook').exports.runHook(args);
} else {
  load('cli').exports.main(args, require('../package.json').version);
}
