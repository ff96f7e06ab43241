import { basename } from 'node:path';
import { type BuildOptions, build, type Metafile } from 'esbuild';

const SHARED = {
  bundle: true,
  minify: true,
  lineLimit: 200,
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

/** Writes dist/web.js, with the page inside it, and dist/mcp.js. Returns what went into them. */
export async function buildServers(): Promise<Metafile['inputs']> {
  const page = await build({
    ...SHARED,
    entryPoints: {
      script: 'src/web/page/main.tsx',
      style: 'src/web/page/styles/index.css',
      icon: 'src/web/page/icon.svg',
    },
    loader: { '.svg': 'copy' },
    outdir: 'page',
    write: false,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
  });
  const files = Object.fromEntries(page.outputFiles.map(({ path, text }) => [basename(path), text]));
  const servers = await build({
    ...SHARED,
    entryPoints: { web: 'src/web/server.ts', mcp: 'src/mcp/server.ts' },
    outdir: 'dist',
    platform: 'node',
    format: 'cjs',
    target: 'node20.19',
    define: { PAGE_FILES: JSON.stringify(files) },
  });
  return { ...page.metafile.inputs, ...servers.metafile.inputs };
}
