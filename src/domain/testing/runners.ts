import { anyOf, isPython, nameOf } from './programs.js';
import type { SimpleCommand } from './shell-line.js';

/** A `build` is any lesser check: a compiler, a linter, or a script that validates. */
export type RunKind = 'test' | 'build';

const TEST_RUNNER =
  anyOf(String.raw`py\.?test(-3)? unittest2? doctest nose2? nosetests trial stestr tox nox behave
  jest vitest mocha _mocha ava tap tape jasmine karma uvu qunit borp rspec cucumber(-js)? phpunit pest paratest
  behat ctest gotestsum ginkgo bats prove busted pg_prove ansible-test testtools\.run`);
const BUILDER =
  anyOf(String.raw`tsc tsgo vue-tsc eslint oxlint stylelint webpack rollup esbuild mypy pyright basedpyright
  flake8 pylint pyflakes pycodestyle py_compile compileall sphinx(-build)? golangci-lint staticcheck rustc javac kotlinc scalac
  swiftc ghc ocamlopt gfortran cobc coqc nvcc gcc g\+\+ cc c\+\+ clang clang\+\+ rubocop phpstan psalm phpcs shellcheck
  yamllint actionlint hadolint markdownlint(-cli2)? luacheck sqlfluff pdflatex latexmk msbuild`);

/** Its arguments name what it is to do. */
const TASK_RUNNER =
  anyOf(String.raw`npm pnpm yarn bun deno turbo nx lerna grunt gulp hereby ng vite next react-scripts
  playwright cypress biome ruff pre-commit g?make ninja just task mage invoke poe hatch pdm cargo go mvnw? gradlew? ant sbt
  mill lein bazel(isk)? dotnet swift xcodebuild mix rebar3 rake rails composer artisan stack cabal dune lake zig meson dart
  flutter forge crystal nimble terraform django(-admin)? manage\.py setup\.py`);
/** With no task named, it builds. */
const BUILDS_BY_DEFAULT = anyOf('g?make ninja ant');
const TEST_TASK =
  /(^|[:_-])(tests?|specs?|unit|e2e|unittests?|runtests?|nextest|testOnly|eunit)($|[:_-])|^test[A-Z]|[a-z]Test$|^t$/;
const BUILD_TASK =
  /(^|:)(build|compile|test-?[cC]ompile|lint|clippy|vet|check|type-?check|check-?types|analy[sz]e|assemble|package|validate|verify|all)($|[:_A-Z-])/;
/** For these tools, a task with another name runs the tests too. */
const ALSO_TESTS = /^(g?make check|gradlew? check|mvnw? verify)$/;
const OTHER_TASK = anyOf(
  'i install ci add remove uninstall init new get list ls info view why help fmt format doc mod',
);
const NAMES_A_PLACE = anyOf(
  '-[Cfpw] -pl -x --(prefix|cwd|dir|filter|workspace|project|package|manifest-path) workspace',
);

const INTERPRETER = anyOf('node nodejs tsx ts-node bun deno ruby perl php lua Rscript julia (ba|z|da)?sh');
const TAKES_VALUE = anyOf('-[WXIr] --(require|import|loader)');
const TEST_SCRIPT = /(^|[._-])(run_?)?(unit|self|doc)?(tests?|spec)\d*([._-]|$)|\.t$/i;
const MAKES_TEST_DATA = /^(gen|generate|create|make|setup|update|add|fix|patch)[_-]|[_-](data|server)\b/;
const CHECK_SCRIPT = /(^|[._-])(verify|validate|check|repro|reproduce|smoke|lint|build)([._-]|$)/i;

const ASSERTS = /\bassert(\b|_|[A-Z])|\braise AssertionError|\bstopifnot\(/;
const STARTS_RUNNER =
  /\b(pytest|unittest)\.main\(|\bdoctest\.test|\b(testthat|devtools)::test|\b(Pkg|sympy)\.(doc)?test\(/;
/** Where no runner is installed, workers import the tests and call them. */
const CALLS_TESTS =
  /^(import|from) (\w+_)?tests?\b|(?<!def )(?<![\w-])test_\w+(['"]\])?\(\)|\.tests\.test_\w+/m;

const ONLY_TELLS =
  anyOf(`--version --help -h --collect-only --co --fixtures --markers --list --list-?[tT]ests --listenvs
  --show-?[cC]onfig --show-only --dry-run --init -list`);
const SKIPS_TESTS = anyOf('--no-run --notest -DskipTests(=true)? -Dmaven.test.skip(=true)?');
const CHECKS_ONLY =
  /^(node (--check|-c)|(ba|z)?sh -n|(ruby|perl) -w?c|php -l|nginx -t|cmake --build|R CMD (check|build)|docker build|(black|prettier|isort|rustfmt|cargo fmt) (.* )?--check)\b/;

/** Undefined for a command that checks nothing, however many runners it mentions. */
export function kindOf({ words, input }: Pick<SimpleCommand, 'words' | 'input'>): RunKind | undefined {
  if (words.some((word) => ONLY_TELLS.test(word))) return undefined;
  const kind = kindOfProgram(words, input);
  return kind && words.some((word) => SKIPS_TESTS.test(word)) ? 'build' : kind;
}

function kindOfProgram([program = '', ...args]: readonly string[], input: string): RunKind | undefined {
  const name = nameOf(program);
  if (TEST_RUNNER.test(name)) return kindOfRunner(name, args);
  if (BUILDER.test(name)) return args.length === 1 && /^-v$/i.test(args[0] ?? '') ? undefined : 'build';
  if (CHECKS_ONLY.test([name, ...args.slice(0, 5)].join(' '))) return 'build';
  const ofTask = TASK_RUNNER.test(name) ? kindOfTask(name, args) : undefined;
  if (ofTask) return ofTask;
  if (isPython(name) || INTERPRETER.test(name)) return kindOfInterpreted(args, input);
  if (args.some((arg) => arg.startsWith('--gtest_filter'))) return 'test';
  // With no folder or ending, `test` is the shell's own.
  return /[/.]/.test(program) && !/^\/(usr\/)?bin\//.test(program) ? kindOfScript(program) : undefined;
}

function kindOfRunner(name: string, args: readonly string[]): RunKind | undefined {
  if (/^(ctest -N|(tox|nox) (-l|-a|list)|vitest list)\b/.test(`${name} ${args[0]}`)) return undefined;
  const isLint =
    /^[tn]ox$/.test(name) && args.some((arg) => /^(-e)?(lint|flake8|mypy|docs|typing)$/.test(arg));
  return isLint ? 'build' : 'test';
}

function kindOfTask(tool: string, args: readonly string[]): RunKind | undefined {
  const tasks = args
    .filter((arg, at) => !/^[-+]|^\d+$|[=$]/.test(arg) && !NAMES_A_PLACE.test(args[at - 1] ?? ''))
    .map((arg) => arg.split(' ', 1)[0] ?? '');
  const [first] = tasks;
  if (BUILDS_BY_DEFAULT.test(tool) && args.includes('-n')) return undefined;
  if (first === undefined) return BUILDS_BY_DEFAULT.test(tool) ? 'build' : undefined;
  if (tool === 'go' && first === 'test' && args.some((arg) => /^(-c|(-run=)?\^\$)$/.test(arg)))
    return 'build';
  if (/^mvnw?$/.test(tool) && tasks.includes('install')) return 'test';
  if (OTHER_TASK.test(first) || /^(go|cargo|dotnet) run$/.test(`${tool} ${first}`)) return undefined;
  for (const task of tasks.filter((each) => !/[./]/.test(each) || each.startsWith(':'))) {
    if (TEST_RUNNER.test(task) || ALSO_TESTS.test(`${tool} ${task}`)) return 'test';
    if (TEST_TASK.test(task) && !/compile|^(build|lint)/i.test(task)) return 'test';
  }
  const builds = tool === 'pre-commit' || tasks.some((task) => BUILDER.test(task) || BUILD_TASK.test(task));
  return builds ? 'build' : undefined;
}

function kindOfInterpreted(args: readonly string[], input: string): RunKind | undefined {
  if (args.includes('--test')) return 'test';
  const at = args.findIndex((arg, index) => !/^-./.test(arg) && !TAKES_VALUE.test(args[index - 1] ?? ''));
  const script = args[at];
  if (script === undefined || script === '-') return kindOfCode(input);
  if (/^(-[ce]|--eval)$/.test(args[at - 1] ?? '')) return kindOfCode(script);
  const tool = nameOf(script).replace(/(-[\d.]+)?\.[cm]?js$/, '');
  if ([TEST_RUNNER, BUILDER, TASK_RUNNER].some((known) => known.test(tool)))
    return kindOfProgram([tool, ...args.slice(at + 1)], '');
  return kindOfScript(script);
}

function kindOfScript(path: string): RunKind | undefined {
  const name = nameOf(path);
  if (MAKES_TEST_DATA.test(name)) return undefined;
  const isAmongTests = /(^|\/)tests?\/[^/]+$/.test(path);
  if (TEST_SCRIPT.test(name) || (isAmongTests && /^(run|index|all|main|testthat)\b/.test(name)))
    return 'test';
  // Any other there may be only a helper, so it cannot take the place of a test.
  return isAmongTests || CHECK_SCRIPT.test(name) ? 'build' : undefined;
}

/** Code that is typed in is a test if it asserts something, or calls tests. One that edits a file asserts only that the text is there. */
function kindOfCode(code: string): RunKind | undefined {
  const tests = [ASSERTS, STARTS_RUNNER, CALLS_TESTS].some((sign) => sign.test(code));
  const edits = /\.(replace|sub)\(/.test(code) && /\.write(_text|FileSync)?\(/.test(code);
  return tests && !edits ? 'test' : undefined;
}
