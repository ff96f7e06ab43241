import { LIMITS } from '../limits.js';
import { simpleCommandsOf, withoutShell } from '../testing/shell-line.js';
import { comparable } from './words.js';

// Commands are only ever read here. None from a report is run.

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const PROGRAMS =
  wordSet(`awk bash biome bun bundle cargo cat cd chmod cmake cmp composer cp ctest curl deno df diff docker
  dotnet du echo egrep env eslint fgrep find gcc gh git go gradle grep head helm java javac jest jq kubectl ls make md5sum
  mkdir mv mvn mypy mysql node npm npx perl php pip pip3 pnpm poetry psql py pytest python python3 rake rg rm rspec rsync
  ruby ruff rustc sed sh sha256sum sort sqlite3 stat sudo swift tail tar terraform test time timeout touch tox tsc tsx
  unzip uv vitest watcher wc wget xargs yarn zsh`);

/** Words of English sentences and of tools' output, which are hardly ever a bare argument. */
const PROSE =
  wordSet(`the an and or but was were is are be been has have had it its that this these those i we my by of
  with to sure eye hand manual manually visual visually looks seems good fine ok okay correct correctly works passes
  passed passing failed fails succeeded successfully everything nothing not no none ran read saw did err! error warn`);

const SEARCHES = wordSet('grep egrep fgrep rg');
const COMPARISONS = wordSet('test [ [[ diff cmp');
const READERS = wordSet('cat cd cut echo head log ls show sort status tail uniq wc');
const SCRIPT = /^\.{1,2}\/\S|\.(sh|py|rb|exe)$/;
const QUOTED_ARGUMENT = /"[^"]*("|$)|(?<![a-z])'[^']*('|$)/g;
const MAX_PARSED_CHARS = 2000;

/** `sure` for what can hardly be anything else; `maybe` for what is one if it is set as code or has an exit code. */
export function commandLikeness(text: string): 'sure' | 'maybe' | 'no' {
  const command = text
    .slice(0, MAX_PARSED_CHARS)
    .toLowerCase()
    .replace(/^[( ]*(\w+=\S* +)*/, '');
  const program = /^\S*/.exec(command)?.[0] ?? '';
  const known =
    PROGRAMS.has(program.replace(/^\/.*\//, '')) || SCRIPT.test(program) || command.startsWith('[ ');
  if (!known && (!/^[a-z_/][\w./+-]*$/.test(program) || PROSE.has(program) || /(ed|ly|ing)$/.test(program)))
    return 'no';

  const args = command.slice(program.length).replace(QUOTED_ARGUMENT, '""');
  const hasShellSyntax = /\s(--?[a-z]|([|<>]|&&)(\s|$))/.test(args);
  if (known && (hasShellSyntax || (SEARCHES.has(program) && /[./]\w\S*\s*$/.test(args)))) return 'sure';
  if (args.split(' ').some(isProse)) return 'no';
  return known || hasShellSyntax ? 'sure' : 'maybe';
}

function isProse(word: string): boolean {
  return PROSE.has(word.replace(/[.,]$/, '')) || (/[가-힣]/.test(word) && !/\/|\.[a-z]/.test(word));
}

/** The same for two ways to write one command: with other quotes, through `sh -c`, or through `watcher step`. */
export function commandKey(command: string): string {
  return comparable(unwrapped(command).replace(/["'`\\]/g, ''))
    .replace(/ 2>&1$/, '')
    .replace(/(?<= )\.\/(?=\S)/g, '');
}

function unwrapped(command: string): string {
  const inner = command.trim().replace(/^(npx )?watcher step\b.{0,200}? -- /, '');
  return inner.length > LIMITS.noteChars ? inner : withoutShell(inner);
}

/** What exit 1 answers "no" to, if the command does nothing else. */
export function questionAsked(command: string): 'search' | 'comparison' | undefined {
  const line = unwrapped(command).toLowerCase();
  // A substitution can run anything, and in a script of several lines any may have failed.
  if (line.length > MAX_PARSED_CHARS || /[$<>]\(|`|\n/.test(line.replace(/'[^']*'/g, ''))) return undefined;
  const programs = simpleCommandsOf(line).flatMap(({ words }) => programIn(words) ?? []);
  const last = programs.at(-1) ?? '';
  if (!programs.every((name) => SEARCHES.has(name) || COMPARISONS.has(name) || READERS.has(name)))
    return undefined;
  if (SEARCHES.has(last)) return 'search';
  return COMPARISONS.has(last) ? 'comparison' : undefined;
}

/** For git, its subcommand. */
function programIn(words: readonly string[]): string | undefined {
  return words.find((word) => word !== 'git' && !/^\w+=/.test(word))?.replace(/^\/.*\//, '');
}
