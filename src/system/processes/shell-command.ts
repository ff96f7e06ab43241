import { spawn } from 'node:child_process';
import { causeOf } from '../../domain/errors.js';
import { inheritedEnv } from '../git/environment.js';
import { LONGEST_TIMER_MS, signalGroup } from './process.js';

interface ShellCommand {
  readonly command: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: string;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** Runs a command to its end. Gives undefined for success, else what went wrong. */
export function runShellCommand(spec: ShellCommand): Promise<string | undefined> {
  const { command, cwd, env, stdin, timeoutMs, signal } = spec;
  return new Promise((resolve) => {
    const child = spawn(command, {
      shell: true,
      cwd,
      env: { ...inheritedEnv(), ...env },
      // Its output goes to our standard error: standard output may be a stream of JSON.
      stdio: ['pipe', 2, 2],
      // A process group of its own, so that its children can be ended with it.
      detached: true,
    });
    let timedOut = false;
    const kill = (): void => signalGroup(child, 'SIGKILL');
    const onTimeout = (): void => {
      timedOut = true;
      kill();
    };
    const timer = setTimeout(onTimeout, Math.min(timeoutMs, LONGEST_TIMER_MS));
    const finish = (problem: string | undefined): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', kill);
      resolve(problem);
    };
    signal.addEventListener('abort', kill);
    child.on('error', (error) => finish(`could not start (${causeOf(error)})`));
    child.on('exit', (code, killedBy) => {
      if (timedOut) finish(`timed out after ${timeoutMs / 1000}s and was ended`);
      else finish(code === 0 ? undefined : `failed with ${killedBy ?? `exit code ${code}`}`);
    });
    // A command is free not to read its input.
    child.stdin?.on('error', () => {});
    child.stdin?.end(stdin);
  });
}
