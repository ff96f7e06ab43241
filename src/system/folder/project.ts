import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { WatcherError } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../debug.js';
import { readText } from '../files/read.js';
import { frozenInstallsIn, manifestIn, nodeInstallIn } from './lock-files.js';

/** What one of a project's usual files says of how it is checked and set up. */
export interface Toolchain {
  readonly file: string;
  readonly check?: string;
  readonly setup?: string;
}

const NO_TEST_SCRIPT = /no test specified|^\s*(true|exit 0|echo [^&|;]*)?\s*$/;
const TEST_OF_EACH_PACKAGE: Record<string, string> = {
  npm: 'npm test --workspaces --if-present',
  pnpm: 'pnpm -r test',
};
const NAMES_PYTEST = /"pytest\b/;

/** `tracked` are the files that git has: a lock file that it lacks is in no worktree. */
export function toolchainsIn(folder: string, tracked: readonly string[] | undefined): Toolchain[] {
  const has = (file: string): boolean => existsSync(join(folder, file));
  const found = [
    has('package.json') && node(folder, tracked),
    has('pyproject.toml') && python(folder),
    has('Cargo.toml') && {
      file: 'Cargo.toml',
      check: 'workspace' in tomlIn(folder, 'Cargo.toml') ? 'cargo test --workspace' : 'cargo test',
    },
    has('go.mod') && { file: 'go.mod', check: 'go test ./...' },
  ].flatMap((each): Toolchain | [] => each || []);
  // A Makefile mostly calls one of the others, which would then run twice.
  return found.some(({ check }) => check) ? found : [...found, ...make(folder)];
}

function node(folder: string, tracked: readonly string[] | undefined): Toolchain {
  const manifest = manifestIn(folder) ?? refuse(folder, 'package.json');
  const locked = nodeInstallIn(folder);
  const program = locked?.program ?? /^(pnpm|yarn|bun)@/.exec(String(manifest.packageManager))?.[1] ?? 'npm';
  const hasPackages = manifest.workspaces !== undefined || existsSync(join(folder, 'pnpm-workspace.yaml'));
  const packages = hasPackages ? (tracked ?? []).filter((path) => path.endsWith('/package.json')) : [];
  const ofPackages = packages.some((path) => hasTestScript(manifestIn(join(folder, dirname(path)))));
  // `bun test` is Bun's own runner, and not the script.
  const ofTop = program === 'bun' ? 'bun run test' : `${program} test`;
  const check = hasTestScript(manifest) ? ofTop : ofPackages ? TEST_OF_EACH_PACKAGE[program] : undefined;

  const isLocked = locked && (tracked?.includes(locked.lockFile) ?? true);
  const needsInstall = hasPackages || 'dependencies' in manifest || 'devDependencies' in manifest;
  const unlocked = program === 'npm' ? 'npm install --no-package-lock' : `${program} install`;
  return {
    file: 'package.json',
    check,
    setup: isLocked ? locked.command : needsInstall ? unlocked : undefined,
  };
}

function hasTestScript(manifest: Record<string, unknown> | undefined): boolean {
  return !NO_TEST_SCRIPT.test(String(Object(manifest?.scripts).test ?? ''));
}

function python(folder: string): Toolchain {
  const file = 'pyproject.toml';
  const project = tomlIn(folder, file);
  const usesPytest =
    NAMES_PYTEST.test(JSON.stringify(project)) ||
    ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some((name) => existsSync(join(folder, name)));
  const uv = frozenInstallsIn(folder).find(({ program }) => program === 'uv');
  const [setup, runner] = uv
    ? [uv.command, `uv run --frozen ${flagForPytest(project)}`]
    : existsSync(join(folder, 'poetry.lock'))
      ? ['poetry install', 'poetry run ']
      : [undefined, ''];
  return { file, setup, check: usesPytest ? `${runner}pytest` : undefined };
}

/** By itself, uv installs the group `dev` and no extra. */
function flagForPytest(project: Record<string, unknown>): string {
  const withPytest = (lists: unknown): string[] =>
    Object.entries(Object(lists)).flatMap(([name, list]) =>
      /^[\w.-]+$/.test(name) && NAMES_PYTEST.test(JSON.stringify(list)) ? name : [],
    );
  const groups = withPytest(project['dependency-groups']);
  const [extra] = withPytest(Object(project.project)['optional-dependencies']);
  if (groups.length > 0) return groups.includes('dev') ? '' : `--group ${groups[0]} `;
  return extra ? `--extra ${extra} ` : '';
}

function make(folder: string): Toolchain[] {
  const file = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => existsSync(join(folder, name)));
  const rules = file ? textIn(folder, file) : '';
  const target = ['test', 'check'].find((name) =>
    new RegExp(`^([\\w.-]+ +)*${name}( +[\\w.-]+)* *:(?!:?=)`, 'm').test(rules),
  );
  return file && target ? [{ file, check: `make ${target}` }] : [];
}

function tomlIn(folder: string, file: string): Record<string, unknown> {
  return orUndefined(() => parseToml(textIn(folder, file))) ?? refuse(folder, file);
}

function textIn(folder: string, file: string): string {
  return readText(join(folder, file), LIMITS.settingsBytes)?.text ?? refuse(folder, file);
}

function refuse(folder: string, file: string): never {
  throw new WatcherError(
    'bad_input',
    `${join(folder, file)} cannot be read or parsed; correct it and try again`,
  );
}
