#!/usr/bin/env node
const args = process.argv.slice(2);
const words = args[0] === '-C' ? args.slice(2) : args;

// The hook has a small bundle of its own, because it runs at the start of every agent session.
if (words[0] === 'hook' && words[1] === 'run' && !words.includes('--help') && !words.includes('-h')) {
  require('../dist/hook.js').runHook(args);
} else {
  require('../dist/cli.js').main(args, require('../package.json').version);
}
