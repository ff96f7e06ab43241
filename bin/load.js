const { readFileSync } = require('node:fs');
const { createRequire, wrap } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

/**
 * Loads a bundle with the bytecode that the build left beside it, because compiling it takes longer than most
 * commands do. V8 checks that the bytecode is its own, and compiles the source if it is not.
 */
exports.load = function load(name) {
  const filename = join(__dirname, '..', 'dist', `${name}.js`);
  const bytecodePath = `${filename}.bytecode`;
  let cachedData;
  try {
    cachedData = readFileSync(bytecodePath);
  } catch {
    // It only saves time.
  }
  const script = new Script(wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle.exports, createRequire(filename), bundle, filename, join(filename, '..'));
  return { exports: bundle.exports, script, bytecodePath };
};
