import { type SimpleCommand, simpleCommandsOf } from './shell-line.js';

// Finds the programs that a command line really starts, behind shells and launchers.

/** A pattern for a whole word, from alternatives that are set apart by spaces. */
export function anyOf(words: string): RegExp {
  return new RegExp(`^(${words.trim().split(/\s+/).join('|')})$`);
}

const SHELL = anyOf('(ba|z|da|k)?sh pwsh powershell');
const KEYWORD = anyOf(String.raw`if then else elif do while until \{ \w+=.*`);
/** It starts the program that its arguments name. */
const LAUNCHER = anyOf(
  `env time timeout nice nohup setsid sudo exec stdbuf xvfb-run dbus-run-session npx bunx pnpx uvx corepack
  cross-env nyc c8 valgrind xargs`,
);
/** The same, in two words. */
const LAUNCHES =
  /^((uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|mamba|micromamba|pipx|coverage) run|(bundle|npm|pnpm|yarn|composer|opam|mise|asdf|rbenv) (exec|dlx|x)|bun x)$/;
/** Its first argument is a container or a toolchain. */
const LAUNCHES_IN = /^((docker|podman)([ -]compose)? (exec|run)|rustup run)\b/;
const TAKES_VALUE =
  anyOf(`-[unpskCwe] --(with|with-requirements|python|project|directory|package|extra|group|name
  prefix|signal|kill-after|source|workspace|env-file|user|workdir)`);
const PYTHON = anyOf(String.raw`python[\d.]* pypy3? py \$\{?PY\w*\}?`);
const MAX_SHELLS = 3;

/** Each command begins with its program's bare name, or with the path of a script. */
export function programsIn(line: string, shells = 0): SimpleCommand[] {
  return simpleCommandsOf(line).flatMap((command) => {
    // `rc=$?` stays, since it says what becomes of an exit code.
    const words = /^\w+=\$\?$/.test(command.words.join(' '))
      ? command.words
      : withoutLaunchers(command.words);
    const script = SHELL.test(nameOf(words[0])) ? scriptOf(words, command.input) : undefined;
    if (!script || shells >= MAX_SHELLS) return words.length > 0 ? { ...command, words } : [];
    const inner = programsIn(script, shells + 1);
    const last = inner.at(-1);
    if (last?.joint === ';') last.joint = command.joint;
    return inner;
  });
}

export function nameOf(program = ''): string {
  const start = Math.max(program.lastIndexOf('/'), program.lastIndexOf('\\')) + 1;
  return program.slice(start).replace(/\.(exe|cmd|bat)$|(?<=.)@.*/, '');
}

export function isPython(name: string): boolean {
  return PYTHON.test(name);
}

function scriptOf(words: readonly string[], input: string): string {
  const flag = words.findIndex((word) => /^-([a-z]*c|Command)$/.test(word));
  return flag === -1 ? input : (words[flag + 1] ?? '');
}

function withoutLaunchers(words: readonly string[]): string[] {
  let start = 0;
  for (let next = afterLauncher(words, 0); next > start; next = afterLauncher(words, next)) start = next;
  return words.slice(start);
}

/** Where the launched command begins; `at` itself if no launcher stands there. */
function afterLauncher(words: readonly string[], at: number): number {
  const [word = '', second] = [words[at], words[at + 1]];
  const name = nameOf(word);
  if (KEYWORD.test(word.split('\n', 1)[0] ?? '')) return at + 1;
  if (name === 'watcher' && second === 'step') return Math.max(at, words.indexOf('--', at) + 1);
  // With an option, `command` only looks a program up.
  if (name === 'command' && !second?.startsWith('-')) return at + 1;
  if (LAUNCHER.test(name)) return afterOptions(words, at + 1);
  if (LAUNCHES.test(`${name} ${second}`)) return afterOptions(words, at + 2);
  const inPlace = LAUNCHES_IN.exec([name, ...words.slice(at + 1, at + 3)].join(' '))?.[0];
  if (inPlace) return afterOptions(words, at + inPlace.split(' ').length) + 1;
  const module = isPython(name) ? words.slice(at, at + 6).indexOf('-m') : -1;
  const isModule = module > 0 && !words.slice(at + 1, at + module).some((each) => /\.py$|\//.test(each));
  return isModule ? at + module + 1 : at;
}

function afterOptions(words: readonly string[], from: number): number {
  let at = from;
  while (/^(-|[\d.]+[smh]?$)/.test(words[at] ?? '')) at += TAKES_VALUE.test(words[at] ?? '') ? 2 : 1;
  return at;
}
