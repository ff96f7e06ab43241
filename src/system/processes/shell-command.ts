import { spawn } from 'node:child_process';
import { once } from 'node:events';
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
export async function runShellCommand(spec: ShellCommand): Promise<string | undefined> {
  const { command, cwd, env, stdin, timeoutMs, signal } = spec;
  const child = spawn(command, {
    shell: true,
    cwd,
    env: { ...inheritedEnv(), ...env },
    // Its output goes to our standard error: standard output may be a stream of JSON.
    stdio: ['pipe', 2, 2],
    // A process group of its own, so that its children can be ended with it.
    detached: true,
  });
  const timeout = AbortSignal.timeout(Math.min(timeoutMs, LONGEST_TIMER_MS));
  const kill = (): void => signalGroup(child, 'SIGKILL');
  for (const end of [signal, timeout]) end.addEventListener('abort', kill);
  // A command is free not to read its input.
  child.stdin?.on('error', () => {}).end(stdin);
  try {
    const [code, killedBy] = await once(child, 'exit');
    if (timeout.aborted) return `timed out after ${timeoutMs / 1000}s and was ended`;
    return code === 0 ? undefined : `failed with ${killedBy ?? `exit code ${code}`}`;
  } catch (error) {
    return `could not start (${causeOf(error)})`;
  } finally {
    for (const end of [signal, timeout]) end.removeEventListener('abort', kill);
  }
}
