// Runs one command after another, each in a new instance of the built bundle. See resident.ts.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');

const [node, , launcher, codeFile] = process.argv;
const scripts = new Map();

/** The command's own, if it has one. */
function bundleOf([command = 'status']) {
  const [own, whole] = [`cli-${command}`, 'cli'].map((name) => join(dirname(launcher), `../dist/${name}.js`));
  const filename = existsSync(own) ? own : whole;
  if (!scripts.has(filename)) scripts.set(filename, new Script(readFileSync(filename, 'utf8'), { filename }));
  return { filename, script: scripts.get(filename) };
}

process.on('message', ({ args, cwd, env }) => {
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [node, launcher, ...args];

  // As in a process of its own, the command is over once nothing is left to wait for.
  process.channel.unref();
  process.once('beforeExit', finish);
  const { filename, script } = bundleOf(args);
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, bundle.exports, createRequire(filename), filename);
  bundle.exports.main(args);
});

function finish() {
  const code = process.exitCode ?? 0;
  process.emit('exit', code);
  for (const event of ['exit', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(event);
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error');
  process.exitCode = undefined;
  process.chdir('/');
  process.channel?.ref();
  writeFileSync(codeFile, `${code}\n`);
}
