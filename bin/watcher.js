#!/usr/bin/env node
// One file, because each further one would cost every command half a millisecond.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

/** Any other command shares most of its code with `status`. */
const WITH_OWN_BYTECODE = ['record', 'close', 'verify'];

/**
 * Loads a bundle with the bytecode that the build left for one use of it, because compiling takes longer than
 * most commands do. V8 checks that the bytecode is its own, and compiles the source if it is not.
 */
function load(name, use) {
  const filename = join(__dirname, '..', 'dist', `${name}.js`);
  const bytecodePath = join(filename, '..', `${name}.${use}.bytecode`);
  let cachedData;
  try {
    cachedData = readFileSync(bytecodePath);
  } catch {
    // It only saves time.
  }
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, bundle.exports, require, filename);
  return { exports: bundle.exports, script, bytecodePath };
}

function start(args) {
  // With nothing left to do or to write, there is no need to take the heap apart.
  process.once('beforeExit', () => process.exit());
  const [command, subcommand] = args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-C');
  // The hook has a small bundle of its own, because it runs at every prompt.
  if (command === 'hook' && subcommand === 'run' && !args.includes('--help') && !args.includes('-h'))
    load('hook', 'run').exports.runHook(args);
  else load('cli', WITH_OWN_BYTECODE.includes(command) ? command : 'status').exports.main(args);
}

if (require.main === module) start(process.argv.slice(2));
else exports.load = load;
