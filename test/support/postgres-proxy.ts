import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * `request` is lost on its way to the server, and `answer` on its way back. A `delayed` request reaches the
 * server only after its sender has been cut off and has had time to connect again.
 */
export type Loss = 'request' | 'answer' | 'delayed';

const DELAY_MS = 500;

/** Stands between a client and a test's server, and fails as a network does. */
export async function faultyProxy(serverPort: number) {
  const sockets = new Set<Socket>();
  let plan: { marker: string; loss: Loss; stayDown: boolean } | undefined;
  const state = { cuts: 0, silent: false, down: false };

  const proxy = createServer((client) => {
    if (state.down) return void client.destroy();
    const server = connect(serverPort, '127.0.0.1');
    let cut = false;
    for (const socket of [client, server]) sockets.add(socket.setNoDelay().on('error', () => {}));
    client.on('close', () => cut || server.destroy());
    server.on('close', () => client.destroy());
    server.on('data', (bytes) => (cut ? server.destroy() : state.silent || client.write(bytes)));
    client.on('data', (bytes) => {
      if (state.silent) return;
      if (!plan || !bytes.includes(plan.marker)) return void server.write(bytes);
      const { loss, stayDown } = plan;
      plan = undefined;
      cut = true;
      state.cuts += 1;
      state.down = stayDown;
      if (loss === 'answer') return void server.write(bytes);
      client.destroy();
      if (loss === 'request') server.destroy();
      else setTimeout(() => server.write(bytes), DELAY_MS);
    });
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });

  return Object.assign(state, {
    port: (proxy.address() as AddressInfo).port,
    /** Breaks the next connection that sends `marker`. */
    cutAt(marker: string, loss: Loss, { stayDown = false } = {}) {
      plan = { marker, loss, stayDown };
    },
  });
}
