import { resolve as absolute, sep } from 'node:path';
import type { Plugin } from 'esbuild';

/** Together they take tens of milliseconds to load, and many commands never call them. None has an effect by being imported. */
const LATE = [
  ...['child_process', 'crypto', 'os', 'timers/promises'].map((name) => `node:${name}`),
  ...['jsonc-parser', 'picomatch', 'smol-toml', 'string-width', 'wrap-ansi', 'write-file-atomic'],
  ...[
    'event-schemas',
    'event-values',
    'version-1',
    'interactive',
    'labels',
    'line',
    'repository',
    'read-report',
    'template',
    'first-title-rule',
    'title-stamps',
    'title-topic',
    'subagents',
  ].map((name) => `/${name}.js`),
];

const SOURCE = absolute('src') + sep;

/** Puts a stand-in in the place of each, which loads it when one of its exports is first used. */
export const lateModules = ({ mustAllMatch }: { mustAllMatch: boolean }): Plugin => ({
  name: 'late-modules',
  setup({ onResolve, onLoad, onEnd, resolve }) {
    const unused = new Set(mustAllMatch ? LATE : []);
    // After a rename, every command would be slower and nothing else would say so.
    onEnd(() => ({
      errors: [...unused].map((name) => ({ text: `nothing imports the late module ${name}` })),
    }));
    onResolve(
      { filter: /./, namespace: 'file' },
      async ({ path, kind, importer, resolveDir, pluginData }) => {
        // A package may call what it imports, and a stand-in cannot be called. commander needs only its `spawn`.
        const isOurs = kind === 'import-statement' && importer.startsWith(SOURCE);
        const byName = isOurs || importer.includes('/node_modules/commander/');
        const late = LATE.find((name) => (name.startsWith('/') ? path.endsWith(name) : path === name));
        if (pluginData || !byName || !late) return undefined;
        unused.delete(late);
        const real = await resolve(path, { kind, resolveDir, pluginData: true });
        return { path: real.path, namespace: 'late' };
      },
    );
    onLoad({ filter: /./, namespace: 'late' }, ({ path }) => ({
      resolveDir: '.',
      contents: `
        const lookUp = (_, name, standIn) => {
          if (name === '__esModule') return true;
          const real = require(${JSON.stringify(path)});
          const value = name === 'default' ? (real.default ?? real) : real[name];
          return Object.defineProperty(standIn, name, { value })[name];
        };
        module.exports = Object.create(new Proxy({}, { get: lookUp }));`,
    }));
  },
});
