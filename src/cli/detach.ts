import { fork } from 'node:child_process';
import { assertCanDetach } from '../clients/codex-sandbox.js';
import { assert } from '../domain/errors.js';
import { WatcherError } from '../index.js';
import { printError } from './terminal/terminal.js';

// `run --detach` starts the same command line again in a session of its own, and waits only for its first report.

const SUPERVISOR = 'WATCHER_DETACHED_SUPERVISOR';

type Outcome<Report> = { report: Report } | { error: Pick<WatcherError, 'code' | 'message' | 'admission'> };

interface Hooks<Report> {
  on_notice(line: string): void;
  on_wait(report: Report): void;
  on_start(report: Report): void;
}

/** Gives the first report of the call, which goes on in another process. There it gives nothing, when all is over. */
export async function detached<Report>(
  call: (hooks: Hooks<Report>) => Promise<Report>,
  readsInput = false,
): Promise<Report | undefined> {
  if (process.env[SUPERVISOR] === undefined || !process.connected) return startSupervisor(readsInput);
  // So that no worker inherits the mark.
  delete process.env[SUPERVISOR];
  const tell = (report: Report): void => sendToParent({ report });
  try {
    tell(await call({ on_notice: sendToParent, on_wait: tell, on_start: tell }));
  } catch (error) {
    if (!(error instanceof WatcherError)) throw error;
    sendToParent({ error: { code: error.code, message: error.message, admission: error.admission } });
  }
  return undefined;
}

async function startSupervisor<Report>(readsInput: boolean): Promise<Report> {
  assertCanDetach();
  const [, launcher, ...args] = process.argv;
  assert(launcher, 'node was started with a script');
  const env = { ...process.env, [SUPERVISOR]: '1' };
  const supervisor = fork(launcher, args, {
    env,
    detached: true,
    stdio: [readsInput ? 'inherit' : 'ignore', 'ignore', 'ignore', 'ipc'],
  });
  const message = await new Promise<Outcome<Report>>((resolve, reject) => {
    supervisor.on('message', (said: Outcome<Report> | string) =>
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

/** A string is a notice, which the parent prints. After the first outcome it hangs up. */
function sendToParent(message: Outcome<unknown> | string): void {
  if (process.connected) process.send?.(message, () => {});
}
