import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { foldVersion } from './scripts/fold-version.mjs';

const shared = { setupFiles: ['test/support/setup.ts'], expect: { poll: { timeout: 20_000, interval: 20 } } };

export default defineConfig({
  test: {
    // Tests spend about a third of their time waiting for a timer, a disk or a server.
    maxWorkers: Math.ceil(availableParallelism() * 1.5),
    globalSetup: [
      'test/support/build.ts',
      'test/support/programs-notice.ts',
      'test/support/postgres-notice.ts',
    ],
    // The limits only end a test that hangs; speed belongs to the benchmarks.
    projects: [
      {
        define: foldVersion(),
        test: {
          ...shared,
          name: 'product',
          setupFiles: [...shared.setupFiles, 'test/support/setup-offline.ts'],
          include: ['test/**/*.test.ts'],
          exclude: ['test/package/**', 'test/clients/**'],
          testTimeout: 120_000,
        },
      },
      {
        test: {
          ...shared,
          name: 'package',
          include: ['test/package/*.test.ts'],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      {
        test: {
          ...shared,
          name: 'clients',
          include: ['test/clients/*.test.ts'],
          testTimeout: 180_000,
          expect: { poll: { timeout: 60_000, interval: 100 } },
        },
      },
    ],
  },
});
