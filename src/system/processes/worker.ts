import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync } from 'node:fs';
import { Readable } from 'node:stream';
import { assert, causeOf, errnoOf } from '../../domain/errors.js';
import type { ProcessEnd, WorkerEnding } from '../../domain/run/run-ending.js';
import { StreamMask } from '../../domain/secrets/stream-mask.js';
import { inheritedEnv } from '../git/environment.js';
import { followSecrets, type Work } from '../secrets/secrets-of.js';
import { type Bounds, ENDING_SIGNALS, Interrupter } from './interrupter.js';
import { RUN_VARIABLE } from './process-tree.js';
import { outputPipes, WorkerOutput } from './worker-output.js';

export interface WorkerSpec extends Bounds, Work {
  readonly command: readonly string[];
  /** Beside this process's own. One that is undefined is not passed on. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** It shares this process's input and output, and gets its signals. */
  readonly attach: boolean;
  /** It has our terminal, and so is in our group. Its output cannot be read. */
  readonly tty?: boolean;
  readonly inOurGroup?: boolean;
  /** With secrets masked, as are the streams that `onEnd` gets. */
  onOutput?(chunk: Buffer, stream: 'stdout' | 'stderr'): void;
  onSpawn?(pid: number): Promise<void>;
  /** While it runs, Ctrl-C only aborts `stopped`, so that the worker's end is always recorded. */
  onEnd(ending: WorkerEnding, stopped: AbortSignal): Promise<void>;
}

interface Worker {
  readonly child: ChildProcess;
  readonly stdout: Readable;
  readonly stderr: Readable;
}

const FORWARDED_SIGNALS: readonly NodeJS.Signals[] = [...ENDING_SIGNALS, 'SIGUSR1', 'SIGUSR2'];
/** Under `tty` the terminal sends these to the worker itself, so they are not forwarded. */
const KEYBOARD_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const EXIT = { notExecutable: 126, notFound: 127 };

/** Runs a command, with no shell, as a rule in a process group of its own, and says how it ended. */
export async function runWorker(spec: WorkerSpec): Promise<ProcessEnd> {
  const interrupter = new Interrupter();
  const stopped = AbortSignal.any([spec.stop, interrupter.signalled.signal]);
  const forwarded = spec.attach || spec.tty ? FORWARDED_SIGNALS : [];
  const forward = (signal: NodeJS.Signals): void => {
    if (!spec.tty || !KEYBOARD_SIGNALS.includes(signal) || interrupter.exited.signal.aborted)
      interrupter.forward(signal);
  };
  for (const signal of forwarded) process.on(signal, forward);
  try {
    const secrets = followSecrets(spec);
    const worker = await start(spec);
    if ('kind' in worker) {
      await spec.onEnd({ end: worker, stdout: '', stderr: '' }, stopped);
      return worker;
    }
    const outputOf = (stream: 'stdout' | 'stderr'): WorkerOutput =>
      new WorkerOutput(
        worker[stream],
        spec.attach ? process[stream] : undefined,
        new StreamMask(secrets),
        (chunk) => {
          spec.idle?.notePrinting();
          spec.onOutput?.(chunk, stream);
        },
      );
    const [stdout, stderr] = [outputOf('stdout'), outputOf('stderr')];
    assert(worker.child.pid !== undefined, 'a process that has spawned has an id');
    // Even if the caller's `onSpawn` fails, the worker is seen to its end first.
    const spawned = Promise.resolve(spec.onSpawn?.(worker.child.pid));
    const [end] = await Promise.all([interrupter.endOf(worker.child, spec), spawned.catch(() => {})]);
    const [stdoutTail, stderrTail] = await Promise.all([stdout.tail(), stderr.tail()]);
    await spec.onEnd({ end, stdout: stdoutTail, stderr: stderrTail }, stopped);
    await spawned;
    return end;
  } finally {
    for (const signal of forwarded) process.off(signal, forward);
  }
}

async function start({
  command,
  cwd,
  env,
  attach,
  tty,
  inOurGroup,
  run,
}: WorkerSpec): Promise<Worker | ProcessEnd> {
  const [file, ...args] = command;
  assert(file !== undefined, 'a command has a program');
  const pipes = tty ? undefined : outputPipes();
  try {
    const output = pipes?.map(({ writeFd }) => writeFd) ?? (['pipe', 'pipe'] as const);
    const child = spawn(file, args, {
      cwd,
      env: { ...inheritedEnv(), ...env, ...(run && { [RUN_VARIABLE]: run.id }) },
      stdio: tty ? 'inherit' : [attach ? 'inherit' : 'ignore', ...output],
      detached: !inOurGroup && !tty,
    });
    await once(child, 'spawn');
    return {
      child,
      stdout: pipes?.[0].reader ?? child.stdout ?? Readable.from([]),
      stderr: pipes?.[1].reader ?? child.stderr ?? Readable.from([]),
    };
  } catch (error) {
    for (const { reader } of pipes ?? []) reader.destroy();
    const known: Record<string, string> = { ENOENT: 'command not found', EACCES: 'permission denied' };
    const why = existsSync(cwd)
      ? (known[errnoOf(error) ?? ''] ?? causeOf(error))
      : `its folder ${cwd} does not exist`;
    const exitCode = errnoOf(error) === 'ENOENT' ? EXIT.notFound : EXIT.notExecutable;
    return { kind: 'not_started', exitCode, cause: `could not start ${file}: ${why}` };
  } finally {
    for (const { writeFd } of pipes ?? []) closeSync(writeFd);
  }
}
