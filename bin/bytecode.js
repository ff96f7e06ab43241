// Compiling a bundle takes longer than most commands do, so V8's bytecode is kept in the user's cache folder.
const fs = require('node:fs');
const { dirname, join, resolve } = require('node:path');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

/** A file holds a checksum, how often it has been saved, and the bytecode. */
const SAVES_AT = 4;
const BYTECODE_AT = 5;
/** Enough for every command of a few installations. */
const MAX_FILES = 40;

/** Runs `dist/NAME.js` and returns its exports. Each `use` has bytecode of its own, for the functions that it calls. */
exports.load = function load(name, use) {
  const filename = join(__dirname, '..', 'dist', `${name}.js`);
  const source = fs.readFileSync(filename);
  const identity = crc32(source, crc32(thisNode()));
  const path = () => join(cacheFolder(), `${name}-${use}-${identity}.bytecode`);
  const kept = attempt(() => read(path(), identity));
  const script = new Script(source.toString('latin1'), { filename, cachedData: kept?.bytecode });
  const saves = kept && !script.cachedDataRejected ? kept.saves : 0;
  // V8 compiles a function at its first call, and early runs call few. So it is saved again, at growing intervals.
  if (saves === 0 || kept.ageMs > 1000 * 3 ** saves)
    process.once('exit', () => attempt(() => save(path(), identity, saves + 1, script)));
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, bundle.exports, require, filename);
  return bundle.exports;
};

/** V8 would take bytecode of a neighbouring Node release, or of any source of the same length, and crash on it. */
function thisNode() {
  const { size, mtimeMs } = fs.statSync(process.execPath);
  return JSON.stringify([process.versions, process.platform, process.arch, size, mtimeMs]);
}

function cacheFolder() {
  const caches = process.env.XDG_CACHE_HOME || join(require('node:os').homedir(), '.cache');
  return resolve('/', caches, 'delegation-watcher');
}

function read(path, identity) {
  const { uid, mtimeMs } = fs.statSync(path);
  // It is code, and under sudo the home folder may be another user's.
  if (uid !== (process.getuid?.() ?? uid)) return undefined;
  const file = fs.readFileSync(path);
  if (file.readUInt32LE() !== crc32(file.subarray(SAVES_AT), identity)) return undefined;
  return { bytecode: file.subarray(BYTECODE_AT), saves: file[SAVES_AT], ageMs: Date.now() - mtimeMs };
}

function save(path, identity, saves, script) {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  fs.accessSync(dirname(path), fs.constants.W_OK);
  const file = Buffer.concat([Buffer.alloc(BYTECODE_AT), script.createCachedData()]);
  file[SAVES_AT] = saves;
  file.writeUInt32LE(crc32(file.subarray(SAVES_AT), identity));
  fs.writeFileSync(`${path}.${process.pid}`, file, { mode: 0o600 });
  fs.renameSync(`${path}.${process.pid}`, path);
  removeOldest(dirname(path));
}

function removeOldest(folder) {
  const files = fs.readdirSync(folder).filter((name) => name.includes('.bytecode'));
  const dated = files.map((name) => ({
    path: join(folder, name),
    ms: fs.statSync(join(folder, name)).mtimeMs,
  }));
  for (const { path } of dated.sort((a, b) => b.ms - a.ms).slice(MAX_FILES)) fs.unlinkSync(path);
}

/** The cache only saves time, so no trouble with it is an error. */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}
