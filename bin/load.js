const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');

/**
 * Loads a bundle with the bytecode that the build left for one use of it, because compiling takes longer than
 * most commands do. V8 checks that the bytecode is its own, and compiles the source if it is not.
 */
exports.load = function load(name, use) {
  const filename = join(__dirname, '..', 'dist', `${name}.js`);
  const bytecodePath = join(dirname(filename), `${name}.${use}.bytecode`);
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
};
