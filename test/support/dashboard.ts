import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startDashboard } from '../../scripts/programs.mjs';
import { sandbox } from './sandbox.js';

/** A workspace with `watcher serve` running on it. */
export async function dashboard(flags: string[] = [], env = {}, box = sandbox()) {
  const serve = async (...more: string[]) => {
    const server = await startDashboard(box.root, [...flags, ...more], { ...box.env, ...env });
    onTestFinished(async () => void (await server.stop()));
    return server;
  };
  const server = await serve();
  /** Unlike `fetch`, it sends the path and the Host header as they are given. */
  const get = async (path: string, headers = {}, method = 'GET') => {
    const [response] = await once(
      request({ host: '127.0.0.1', port: server.port, path, method, headers }).end(),
      'response',
    );
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const data = async (path: string) => JSON.parse((await get(path)).body);
  return { ...box, ...server, serve, get, data, watcher: await box.open() };
}

/** The server reads its config only at its start. */
export function configured(config: object) {
  const box = sandbox();
  box.write('watcher.config.json', JSON.stringify(config));
  return dashboard([], {}, box);
}
