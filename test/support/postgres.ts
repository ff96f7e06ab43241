import { afterAll, beforeAll, beforeEach, describe, onTestFinished } from 'vitest';
import { postgresStore } from '../../src/store/postgres/postgres-store.js';
import { findPostgres, ThrowawayServer } from './postgres-server.js';

type Settings = (server: ThrowawayServer) => Record<string, string>;

/** A suite with a server of its own, which is up at the start of each test. Without PostgreSQL it is skipped. */
export function withPostgres(name: string, suite: (server: ThrowawayServer) => void, settings?: Settings) {
  describe.skipIf(!findPostgres())(name, () => {
    const server = new ThrowawayServer();
    beforeAll(
      async () => void (await server.create(() => ({ fsync: 'off', ...settings?.(server) }))),
      120_000,
    );
    beforeEach(() => server.start(), 120_000);
    afterAll(() => server.remove(), 120_000);
    suite(server);
  });
}

export function openStore(url: string, env: NodeJS.ProcessEnv = {}) {
  const store = postgresStore(url, env);
  onTestFinished(() => store.dispose?.());
  return store;
}
