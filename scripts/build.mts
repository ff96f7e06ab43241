import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Metafile } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// Loading modules one by one would take several times as long as the commands themselves.
const { metafile } = await build({
  entryPoints: { index: 'src/index.ts', cli: 'src/cli/main.ts', hook: 'src/hooks/run.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // bin/load.js has `require` but no `import()`.
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  lineLimit: 200,
  // Only the commands that stream need it, so no other should have to read it.
  external: ['ndjson'],
  metafile: true,
  logLevel: 'warning',
});

writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(metafile));
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
execFileSync(process.execPath, ['scripts/write-bytecode.cjs'], {
  input: JSON.stringify({ hook_event_name: 'SessionStart' }),
  stdio: ['pipe', 'ignore', 'inherit'],
});

function licencesOf({ inputs }: Metafile): string {
  const packages = Object.keys(inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  return [...new Set(packages)]
    .map((folder) => {
      const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      if (!licence) throw new Error(`${folder} is bundled but has no licence file`);
      return `${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(join(folder, licence), 'utf8')}`;
    })
    .join('\n\n');
}
