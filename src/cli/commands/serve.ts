import { once } from 'node:events';
import type { Command } from 'commander';
import { oneLine } from '../../views/text.js';
import { collect, defineCommand, type Invocation, wholeNumber, withWatcher } from '../command.js';
import { printReport } from '../output.js';
import { stopSignal } from '../signals.js';

interface Flags {
  host: string;
  port: number;
  token?: string;
  allow_host?: string[];
}

const DEFAULT_PORT = 4747;

export function addServe(program: Command): void {
  defineCommand(program, 'serve', 'serve a live, read-only dashboard, with JSON and Prometheus metrics', [
    'watcher serve',
    'WATCHER_TOKEN=$(cat token.txt) watcher serve --host 0.0.0.0 --port 8080',
  ])
    .option('--host <address>', 'where to listen; any but a loopback address needs a token', '127.0.0.1')
    .option('--port <n>', 'the port; 0 takes a free one', wholeNumber, DEFAULT_PORT)
    .option(
      '--token <secret>',
      'what every request must carry (default: WATCHER_TOKEN, which `ps` does not show)',
    )
    .option(
      '--allow-host <name>',
      'a further name under which it is reached, as through a proxy; may be repeated',
      collect,
    )
    // Opening a page must not run a command.
    .action(withWatcher(serve, { run_checks: false }));
}

async function serve({ watcher, flags, json, program }: Invocation<Flags>): Promise<void> {
  const { host, port, token, allow_host: names = [] } = flags;
  const { serveDashboard } = await import('../../web/server.js');
  const access = { host, port, token: token ?? (process.env.WATCHER_TOKEN || undefined), names };
  const { openInspector } = await import('../../open-inspector.js');
  const inspector = await openInspector({ workspace: watcher.workspace, program });
  const { close, ...dashboard } = await serveDashboard({ watcher, inspector, program }, access);
  if (token === undefined && process.env.WATCHER_TOKEN === '')
    dashboard.warnings.push('WATCHER_TOKEN is set but empty, so no token is asked for');
  const stopped = once(stopSignal(), 'abort');
  printReport({ json }, dashboard, ({ url }) => [
    `The dashboard of ${oneLine(watcher.workspace)} is at ${url} - Ctrl-C stops.`,
  ]);
  await stopped;
  await close();
  inspector.dispose();
}
