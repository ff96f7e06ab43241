// Starting Node and compiling the bundle is most of what a short command costs. So the tests of a file hand those to one
// process that stays. With NO_RESIDENT=1 each has a process of its own.
import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const LAUNCHER = resolve('bin/watcher.js');
export const COMMAND_TIMEOUT_MS = 60_000;

/** They read no input, and leave neither a process nor their own id behind. */
const SHORT_COMMANDS =
  /^(adjudicate|admit|breakers|briefing|clean|close|diff|init|land|log|record|reopen|replay|stats|status|verify)$/;
const NEEDS_A_PROCESS = /^(-|--best-effort|--follow|--report|\/dev\/.*)$/;
/** Node reads these only when it starts. */
const READ_AT_START = /^(NODE_|LD_|TZ$|LANG$|LC_)/;

interface Command {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function suitsResident({ args, env }: Command) {
  const differsAtStart = Object.keys(env).some(
    (name) => READ_AT_START.test(name) && env[name] !== process.env[name],
  );
  const isShort = SHORT_COMMANDS.test(args[0]) && !args.some((arg) => NEEDS_A_PROCESS.test(arg));
  return isShort && !differsAtStart && !process.env.NO_RESIDENT;
}

let resident: { shell: ChildProcess; folder: string } | undefined;

export function runInResident(command: Command) {
  resident ??= startResident();
  const { shell, folder } = resident;
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  for (const name of ['stdout', 'stderr', 'code']) writeFileSync(join(folder, name), '');
  shell.send(command);

  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (let ms = 0; ms < COMMAND_TIMEOUT_MS && !read('code').endsWith('\n'); ms += 2)
    Atomics.wait(pause, 0, 0, 2);
  const [answer, stdout, stderr] = ['code', 'stdout', 'stderr'].map(read);
  if (!/^\d+\n$/.test(answer)) stopResident();
  const code = Number.parseInt(answer, 10);
  // Null after a signal or a timeout, as from `spawnSync`.
  return { code: code <= 128 ? code : null, stdout, stderr };
}

function startResident() {
  const folder = mkdtempSync(join(tmpdir(), 'watcher-resident-'));
  const output = ['stdout', 'stderr'].map((name) => openSync(join(folder, name), 'a'));
  const words = [process.execPath, resolve('test/support/resident.cjs'), LAUNCHER, join(folder, 'code')];
  // The shell answers for a command that has ended the process.
  const shell = spawn('sh', ['-c', '"$0" "$@"; echo "$? and gone" > "$3"', ...words], {
    stdio: ['ignore', ...output, 'ipc'],
    detached: true,
  });
  for (const fd of output) closeSync(fd);
  return { shell, folder };
}

export function stopResident() {
  if (!resident) return;
  const { shell, folder } = resident;
  resident = undefined;
  try {
    process.kill(-shell.pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
