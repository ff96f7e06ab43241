import { fork } from 'node:child_process';
import { assertCanDetach } from '../clients/codex-sandbox.js';
import { assert } from '../domain/errors.js';
import { type RunReport, WatcherError, type WriteReport } from '../index.js';
import { printError } from './terminal/terminal.js';

// `run --detach` starts the same command line again in a session of its own, and waits only for its first report.

const SUPERVISOR = 'WATCHER_DETACHED_SUPERVISOR';

type Outcome =
  { report: WriteReport | RunReport } | { error: Pick<WatcherError, 'code' | 'message' | 'admission'> };

/** Whether this process is the one that was detached. Asking takes the mark away, so no worker inherits it. */
export function isDetachedSupervisor(): boolean {
  const marked = process.env[SUPERVISOR] !== undefined && process.connected;
  delete process.env[SUPERVISOR];
  return marked;
}

/** Resolves when the worker has started, or the run is over without one. */
export async function detachSupervisor(): Promise<WriteReport | RunReport> {
  assertCanDetach();
  const [, launcher, ...args] = process.argv;
  assert(launcher, 'node was started with a script');
  const env = { ...process.env, [SUPERVISOR]: '1' };
  const supervisor = fork(launcher, args, {
    env,
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const message = await new Promise<Outcome>((resolve, reject) => {
    supervisor.on('message', (said: Outcome | string) =>
      typeof said === 'string' ? printError(said) : resolve(said),
    );
    supervisor.once('error', reject);
    supervisor.once('disconnect', () =>
      reject(
        new WatcherError(
          'task_changed',
          'the detached `run` has died, and its worker may be running; see `status`',
        ),
      ),
    );
  });
  if (supervisor.connected) supervisor.disconnect();
  supervisor.unref();
  if ('error' in message)
    throw new WatcherError(message.error.code, message.error.message, message.error.admission);
  return message.report;
}

/** Only the first call is heard: the parent then hangs up. */
export function tellParent(outcome: WriteReport | WatcherError): void {
  const message: Outcome =
    outcome instanceof WatcherError
      ? { error: { code: outcome.code, message: outcome.message, admission: outcome.admission } }
      : { report: outcome };
  sendToParent(message);
}

/** A string is a notice, which the parent prints. */
export function sendToParent(message: Outcome | string): void {
  if (process.connected) process.send?.(message, () => {});
}
