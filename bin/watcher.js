#!/usr/bin/env node
// Starts a bundle from the bytecode that the build left for it, because compiling takes longer than most commands.
const { readFileSync, statSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

/** Any other command shares most of its code with `status`. */
const WITH_OWN_BYTECODE = ['record', 'close', 'verify'];
const CHECKSUM_BYTES = 4;

/**
 * Ties bytecode to this very Node and this very source. V8 would take that of a neighbouring Node release, of any
 * source of the same length, or with a flipped bit, and crash on it.
 */
function checksumOf(bytecode, source) {
  const { size, mtimeMs } = statSync(process.execPath);
  const node = JSON.stringify([process.versions, process.platform, process.arch, size, mtimeMs]);
  return crc32(bytecode, crc32(source, crc32(node)));
}

function readBytecode(path, source) {
  try {
    const file = readFileSync(path);
    const bytecode = file.subarray(CHECKSUM_BYTES);
    return file.readUInt32LE() === checksumOf(bytecode, source) ? bytecode : undefined;
  } catch {
    return undefined; // It only saves time.
  }
}

function writeBytecode(path, source, bytecode) {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(checksumOf(bytecode, source));
  writeFileSync(path, Buffer.concat([checksum, bytecode]));
}

/** Runs `dist/NAME.js`, with the bytecode for one use of it. The build calls `saveBytecode` after that use. */
function load(name, use) {
  const filename = join(__dirname, '..', 'dist', `${name}.js`);
  const bytecodePath = join(filename, '..', `${name}.${use}.bytecode`);
  const source = readFileSync(filename);
  const script = new Script(source.toString(), { filename, cachedData: readBytecode(bytecodePath, source) });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, bundle.exports, require, filename);
  return {
    exports: bundle.exports,
    usedBytecode: script.cachedDataRejected === false,
    saveBytecode: () => writeBytecode(bytecodePath, source, script.createCachedData()),
  };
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
