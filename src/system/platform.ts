import { WatcherError } from '../domain/errors.js';

/** All that the product needs to know about an operating system. */
interface Platform {
  /** Where its processes are listed. */
  readonly processList: 'proc' | 'ps' | 'none';
  /**
   * Whether a worker writes to named pipes. Only Linux needs them, since it cannot open `/dev/stderr` on a socket.
   * And macOS never tells their reader that the last writer has gone.
   */
  readonly usesNamedPipes: boolean;
  /** Whether it has process groups, signals and `sh`. */
  readonly isUnix: boolean;
}

const LINUX: Platform = { processList: 'proc', usesNamedPipes: true, isUnix: true };
const OTHER_UNIX: Platform = { processList: 'ps', usesNamedPipes: false, isUnix: true };
const WINDOWS: Platform = { processList: 'none', usesNamedPipes: false, isUnix: false };

export const USE_WSL = 'use watcher inside WSL (`wsl --install`)';

export function platform(): Platform {
  if (process.platform === 'win32') return WINDOWS;
  return process.platform === 'linux' ? LINUX : OTHER_UNIX;
}

/** For a command that has to signal a worker and all that it has started. */
export function requireProcessGroups(command: string): void {
  if (platform().isUnix) return;
  throw new WatcherError(
    'bad_input',
    `\`${command}\` needs process groups and signals, which native Windows lacks; ${USE_WSL}`,
  );
}

export function platformWarnings(): string[] {
  if (platform().isUnix) return [];
  return [
    `on native Windows \`run\` does not work, hooks and checks need a POSIX shell, and a reused process id passes for the worker; ${USE_WSL}`,
  ];
}
