import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import type { Mutation } from './mutations.js';

/** The writer and the product as one script. Node's modules stay outside, for a realm to supply. */
export async function bundleWriter(mutation?: Mutation): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: ['test/simulation/writer.ts'],
    bundle: true,
    platform: 'node',
    format: 'cjs',
    mainFields: ['module', 'main'],
    write: false,
    plugins: mutation ? [mutating(mutation)] : [],
  });
  return outputFiles.map(({ text }) => text).join('');
}

function mutating({ file, text, replacement }: Mutation): Plugin {
  const parts = readFileSync(file, 'utf8').split(text);
  if (parts.length !== 2) {
    throw new Error(`${file} has \`${text}\` ${parts.length - 1} times, not once; update mutations.ts`);
  }
  return {
    name: 'mutation',
    setup({ onLoad }) {
      onLoad({ filter: /\.ts$/ }, ({ path }) =>
        path === resolve(file) ? { contents: parts.join(replacement), loader: 'ts' } : undefined,
      );
    },
  };
}
