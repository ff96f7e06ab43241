import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { foldVersion } from './scripts/fold-version.mjs';

const shared = {
  globalSetup: [
    'test/support/build.ts',
    'test/support/programs-notice.ts',
    'test/support/postgres-notice.ts',
  ],
  setupFiles: ['test/support/setup.ts', 'test/support/setup-properties.ts'],
  expect: { poll: { timeout: 20_000, interval: 20 } },
};

export default defineConfig({
  test: {
    // Tests spend about a third of their time waiting for a timer, a disk or a server.
    maxWorkers: Math.ceil(availableParallelism() * 1.5),
    // The limits only end a test that hangs; speed belongs to the benchmarks.
    projects: [
      // Those of the product's tests that need no build, process or file.
      {
        define: foldVersion(),
        test: {
          name: 'unit',
          setupFiles: ['test/support/setup-properties.ts'],
          include: ['test/domain/**/*.test.ts', 'test/**/*.unit.test.ts'],
          isolate: false,
          testTimeout: 120_000,
        },
      },
      {
        define: foldVersion(),
        test: {
          ...shared,
          name: 'product',
          setupFiles: [...shared.setupFiles, 'test/support/setup-offline.ts'],
          include: ['test/**/*.test.ts'],
          exclude: ['test/package/**', 'test/clients/**'],
          // Loading the sources anew for each file would be a tenth of the whole run.
          isolate: false,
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
