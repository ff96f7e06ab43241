import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import { asciiFirst } from './ascii-first.mjs';
import { buildServers } from './build-servers.mjs';
import { foldVersion } from './fold-version.mjs';
import { lateModules } from './late-modules.mjs';
import { oneCommand } from './one-command.mjs';

/** They are run all day, and need little of the product. bin/watcher.js finds their bundles by name. */
const WITH_OWN_BUNDLE = ['status', 'briefing', 'record', 'admit'];

/** Each is a bundle of its own, named after its folder, which only its users read. The path holds from `bin/` too. */
const bundlesApart: Plugin = {
  name: 'bundles-apart',
  setup({ onResolve }) {
    onResolve({ filter: /\/(web\/server|mcp\/server|postgres\/postgres-store)\.js$/ }, ({ path }) => ({
      path: `../dist/${path.split('/').at(-2)}.js`,
      external: true,
    }));
  },
};

rmSync('dist', { recursive: true, force: true });

// Loading modules one by one would take several times as long as the commands themselves.
const options = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // bin/bytecode.js has `require` but no `import()`.
  supported: { 'dynamic-import': false },
  minify: !process.env.PROFILE,
  define: {
    ...foldVersion(),
    IS_BUNDLE: 'true',
    PACKAGE_VERSION: JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).version),
  },
  lineLimit: 200,
  // Few commands need them, so no other should have to read them.
  external: ['ndjson', 'picomatch', 'write-file-atomic'],
  logLevel: 'warning',
} satisfies BuildOptions;

const { metafile } = await build({
  ...options,
  entryPoints: {
    index: 'src/index.ts',
    cli: 'src/cli/main.ts',
    'hook-start': 'src/hooks/start.ts',
    hook: 'src/hooks/run.ts',
    postgres: 'src/store/postgres/postgres-store.ts',
  },
  plugins: [bundlesApart, lateModules({ mustAllMatch: true }), asciiFirst],
  metafile: true,
});
for (const command of WITH_OWN_BUNDLE) {
  const plugins = [bundlesApart, lateModules({ mustAllMatch: false }), oneCommand(command), asciiFirst];
  await build({ ...options, entryPoints: { [`cli-${command}`]: 'src/cli/main.ts' }, plugins });
}

Object.assign(metafile.inputs, await buildServers());
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(metafile));
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
for (const bundle of ['cli', 'hook', ...WITH_OWN_BUNDLE.map((name) => `cli-${name}`)].map(
  (name) => `dist/${name}.js`,
))
  writeFileSync(bundle, asFunction(asAscii(readFileSync(bundle, 'utf8'))));

/** For bin/bytecode.js, which would have to copy the whole text to wrap it. */
function asFunction(code: string): string {
  return `(function (module, exports, require, __filename) {${code}\n})`;
}

/** ASCII is the quickest to read. esbuild escapes the letters in strings, but not those in regular expressions. */
function asAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function licencesOf({ inputs }: Metafile): string {
  const packages = Object.keys(inputs).flatMap(
    (path) => path.match(/^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  return [...new Set(packages)]
    .map((folder) => `${folder.replace(/^.*node_modules\//, '')}\n\n${licenceIn(folder)}`)
    .join('\n\n');
}

/** A few packages have it only at the end of their README. */
function licenceIn(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(join(folder, file ?? 'README.md'), 'utf8');
  const licence = file ? text : /^#+ licen[cs]e\s+(.*)/ims.exec(text)?.[1];
  if (!licence) throw new Error(`${folder} is bundled but has no licence`);
  return licence;
}
