import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { causeOf, errnoOf, WatcherError } from '../domain/errors.js';
import { type Access, refusalOf, urlOf, warningsOf, withoutBrackets } from './access.js';
import { Readings, type Sources } from './readings.js';
import { routes } from './routes.js';

interface Dashboard {
  readonly url: string;
  readonly port: number;
  readonly warnings: string[];
  close(): Promise<void>;
}

export async function serveDashboard(sources: Sources, access: Access): Promise<Dashboard> {
  const refusal = refusalOf(access);
  if (refusal) throw new WatcherError('bad_input', refusal);
  // A ledger that cannot be read is reported at once, and a long one is ready before the first visit.
  const readings = new Readings(sources);
  const { warnings } = await sources.watcher.status();
  await readings.recent();

  const app = routes(sources, readings, access);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(access.port, withoutBrackets(access.host)), 'listening');
  } catch (error) {
    throw new WatcherError('bad_input', whyNotListening(error, access));
  }

  const { port } = server.address() as AddressInfo;
  return {
    url: urlOf(access.host, port),
    port,
    warnings: [...warningsOf(access), ...warnings],
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function whyNotListening(error: unknown, { host, port }: Access): string {
  switch (errnoOf(error)) {
    case 'EADDRINUSE':
      return `port ${port} on ${host} is in use, perhaps by another \`watcher serve\`; choose another with --port, or a free one with --port 0`;
    case 'EACCES':
      return `this user may not listen on port ${port}; choose one above 1023 with --port`;
    default:
      return `cannot listen on ${host} (${causeOf(error)}); give --host an address of this machine`;
  }
}
