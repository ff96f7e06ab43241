import { programsIn } from './programs.js';
import { kindOf } from './runners.js';

// Which files are tests or steer the runner, by the usual names of each ecosystem, and how they are put back.

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|e2e|testdata|[\w.]+\.Tests?|__(tests?|snapshots|mocks|fixtures)__)\//;
const TEST_NAME =
  /((^|[/._-])(run_?|unit)?tests?(-d)?|[._]spec)\.[^/]*$|(^|\/)tests?[_-][^/]*$|Tests?\.(java|kt|cs|php|swift)$|\.(snap|bats|feature|t)$/;

const SETTING = new RegExp(
  `(^|/)(${[
    String.raw`(vite|vitest|jest|ava|playwright|cypress|karma|wdio|web-test-runner)[.\w-]*\.(config|conf|workspace|setup)[.\w]*`,
    String.raw`(vitest|jest)[.-]setup\.\w+|setupTests\.\w+|mocha\.opts|bunfig\.toml`,
    String.raw`\.(mocharc|taprc|nycrc|c8rc|borp|npmrc|coveragerc|rspec)[.\w]*`,
    String.raw`(conftest|noxfile|sitecustomize|pytest)\.py|\.?(pytest|tox)\.(ini|toml)`,
    String.raw`\.cargo/config(\.toml)?|nextest\.toml|phpunit\.xml(\.dist)?`,
    String.raw`(GNUm|M|m)akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|watcher\.config\.json`,
  ].join('|')})$`,
);

const CHECK_SCRIPT = /(^|[/._-])(checks?|verify|validate|ci|smoke|gate|lint|tests?)([/._-]|$)/i;
const RUNS_A_FILE =
  /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:(?:(?:ba|z|da)?sh|node|tsx|python[\d.]*|ruby|perl|php)\s+(?:-\S+\s+)*)?["']?(?:\.\/)?([\w./-]+)/g;

const MANIFEST = /(^|\/)package\.json$/;
const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'jasmine', 'config'];
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|prepublish)$/;
const PYTHON_RUNNER_SECTION =
  /^\[+(tool[.:](pytest|coverage|tox|poe|hatch\.envs)|coverage:|tox:|testenv).*(\r?\n(?!\[).*)*\r?\n?/gm;
const RUST_TEST_MODULE = /^#\[cfg\(test\)\]\s*(pub )?mod \w+ \{[\s\S]*?^\}/gm;

/** The file as it is now, with what it had of tests or the runner's settings before. */
type PutBack = (before: string, now: string) => string;

/** Files of which only a part is tests or settings. */
const MIXED: readonly [name: RegExp, putBack: PutBack][] = [
  [MANIFEST, withEarlierScripts],
  [/(^|\/)(pyproject\.toml|setup\.cfg)$/, withEarlier(PYTHON_RUNNER_SECTION)],
  // Wholly new tests need no second run.
  [
    /\.rs$/,
    (before, now) => (before.match(RUST_TEST_MODULE) ? withEarlier(RUST_TEST_MODULE)(before, now) : now),
  ],
];

export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path);
}

/** Unlike a new test, a new one of these changes how the old tests run. */
export function isRunnerSetting(path: string): boolean {
  return SETTING.test(path);
}

/** The scripts that these commands start and that are named as checks are, such as `scripts/ci.sh`. */
export function checkScriptsIn(commands: readonly string[]): string[] {
  return commands
    .flatMap((command) => [...command.matchAll(RUNS_A_FILE)].map(([, path = '']) => path))
    .filter((path) => CHECK_SCRIPT.test(path));
}

export function putBackOf(path: string): PutBack | undefined {
  return MIXED.find(([name]) => name.test(path))?.[1];
}

/** A manifest, a shell script or a Makefile. */
export function mayStartTests(path: string): boolean {
  return MANIFEST.test(path) || /\.(ba)?sh$|[Mm]akefile$/.test(path);
}

/** Whether a script in the file failed with its tests, and now runs none or passes whatever they do. */
export function disarmsTests(path: string, before: string, now: string): boolean {
  if (!MANIFEST.test(path)) return failsWithTests(before) && !failsWithTests(now);
  const scripts = scriptsIn(now);
  return Object.entries(scriptsIn(before)).some(
    ([name, script]) => name in scripts && failsWithTests(script) && !failsWithTests(scripts[name] ?? ''),
  );
}

function failsWithTests(script: string): boolean {
  const programs = programsIn(script);
  const endsWell = /^(true|exit 0)$/.test(programs.at(-1)?.words.join(' ') ?? '');
  return !endsWell && programs.some((program) => kindOf(program) === 'test' && program.joint !== '||');
}

/** None if it is no `package.json` that npm could read. */
export function scriptsIn(manifest: string): Record<string, string> {
  const entries = Object.entries(Object(parsed(manifest)?.scripts));
  return Object.fromEntries(entries.map(([name, command]) => [name, String(command)]));
}

function withEarlier(part: RegExp): PutBack {
  const partsOf = (text: string): string => (text.match(part) ?? []).map((each) => each.trim()).join('\n');
  return (before, now) =>
    partsOf(before) === partsOf(now) ? now : `${now.replace(part, '')}\n${partsOf(before)}\n`;
}

/** A new script stays, unless npm would run it around an old one. So do those that belong to the install. */
function withEarlierScripts(before: string, now: string): string {
  const [earlier, manifest] = [parsed(before), parsed(now)];
  if (!earlier || !manifest) return now;
  const old = scriptsIn(before);
  const scripts = scriptsIn(now);
  for (const name of Object.keys({ ...old, ...scripts }).filter((each) => !INSTALL_SCRIPT.test(each))) {
    if (old[name] !== undefined) scripts[name] = old[name];
    else if (Object.hasOwn(old, name.replace(/^(pre|post)/, ''))) delete scripts[name];
  }
  const settings = Object.fromEntries(RUNNER_KEYS.map((key) => [key, earlier[key]]));
  const putBack = JSON.stringify({ ...manifest, scripts, ...settings }, null, 2);
  return putBack === JSON.stringify({ ...manifest, scripts: scriptsIn(now) }, null, 2) ? now : putBack;
}

function parsed(manifest: string): Record<string, unknown> | undefined {
  try {
    return Object(JSON.parse(manifest.replace(/^\uFEFF/, '')));
  } catch {
    return undefined;
  }
}
