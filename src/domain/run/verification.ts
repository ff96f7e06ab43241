import { nameOf, programsIn } from '../testing/programs.js';
import { kindOf, type RunKind } from '../testing/runners.js';
import type { SimpleCommand } from '../testing/shell-line.js';
import { lackedModule, plainLines, type Summary, summariesIn } from '../testing/summaries.js';

/** The worker's last test run, or with no tests its last build or lint. */
export interface Verification {
  readonly command: string;
  readonly kind: RunKind;
  readonly result: 'green' | 'red' | 'unknown';
  /** The line of its output that tells the result, or why that is unknown. */
  readonly detail?: string;
}

/** A command that a client ran for the worker. */
export interface CommandRun {
  readonly command: string;
  readonly exitCode?: number;
  /** For a client that tells only whether the command failed. */
  readonly isError?: boolean;
  readonly output: string;
}

type Outcome = Pick<Verification, 'result' | 'detail'>;

const READ_CHARS = 100_000;
const KEPT_COMMAND_CHARS = 300;
/** Of `timeout`, and of a program that was interrupted or killed. */
const CUT_SHORT = [-1, 124, 130, 137, 143];
const REFUSED = /requires? approval|permission to use|requested permissions|rejected|was (blocked|denied)/i;

/** Folds a worker's commands, in their order, into its verification. */
export function verificationAfter(
  earlier: Verification | undefined,
  run: CommandRun,
): Verification | undefined {
  const commands = programsIn(run.command.slice(0, READ_CHARS));
  const kinds = kindsOf(commands);
  const kind = kinds.includes('test') ? 'test' : 'build';
  const at = kinds.lastIndexOf(kind);
  if (at === -1 || (kind === 'build' && earlier?.kind === 'test')) return earlier;
  const lines = plainLines(run.output.slice(-READ_CHARS));
  const outcome = outcomeOf(commands, at, kind, run, lines);
  if (!outcome) return earlier;
  const command = shown(commands[at]);
  // Tests that have never loaded here are a failed build, so a lesser check that follows can take their place.
  const lack = outcome.result === 'red' && earlier?.kind !== 'test' && lackedModule(lines);
  return lack ? { command, kind: 'build', result: 'red', detail: lack } : { command, kind, ...outcome };
}

/** Whether a command line runs a test, a build or a lint. */
export function isVerifying(command: string): boolean {
  return programsIn(command.slice(0, READ_CHARS)).some(kindOf);
}

/** What runs while the work is stashed tests the base, and often is meant to fail. */
function kindsOf(commands: readonly SimpleCommand[]): (RunKind | undefined)[] {
  let isStashed = false;
  return commands.map((command) => {
    const [program, action, how = ''] = command.words;
    if (program === 'git' && action === 'stash' && !/^(list|show|drop)$/.test(how))
      isStashed = !/^(pop|apply)$/.test(how);
    return isStashed ? undefined : kindOf(command);
  });
}

/** Undefined if nothing was tested: the runner is not installed, was refused, or found no test. */
function outcomeOf(
  commands: readonly SimpleCommand[],
  at: number,
  kind: RunKind,
  run: CommandRun,
  lines: readonly string[],
): Outcome | undefined {
  const summaries = summariesIn(lines, kind, nameOf(commands[at]?.words[0]));
  const last = (result: Summary['result']): string | undefined =>
    summaries.findLast((summary) => summary.result === result)?.line;
  const [red, green] = [last('red'), last('green')];
  const exitCode = echoedExit(commands.slice(at), lines) ?? ownExit(commands, at, run);

  if (!red && !green) {
    const wasRefused = run.isError && run.exitCode === undefined && (!lines[0] || REFUSED.test(lines[0]));
    const hasCompiled = kind === 'build' && exitCode === 0;
    if ((last('none') && !hasCompiled) || exitCode === 127 || wasRefused) return undefined;
  }
  if (exitCode === 0) {
    // A test may print anything, but a script that ends on failing totals has only lost its exit code.
    const endsRed = summaries.findLast(({ result }) => result !== 'none')?.result === 'red';
    if (!endsRed || kind === 'build') return { result: 'green', detail: green };
  }
  if (red) return { result: 'red', detail: red };
  if (CUT_SHORT.includes(exitCode ?? run.exitCode ?? 0))
    return { result: 'unknown', detail: 'it was cut short' };
  if (exitCode) return { result: 'red', detail: `exit ${exitCode}` };
  if (green) return { result: 'green', detail: green };
  return { result: 'unknown', detail: 'neither its own exit code nor its summary was shown' };
}

/** The line's exit code, if that is the runner's. A pipe, `|| true` or a later command puts its own in its place. */
function ownExit(commands: readonly SimpleCommand[], at: number, run: CommandRun): number | undefined {
  const exitCode = run.exitCode ?? (run.isError === undefined ? undefined : Number(run.isError));
  if (commands[at]?.joint === '&') return undefined;
  if (handsOnExit(commands.slice(at))) return exitCode === 0 ? 0 : undefined;
  const joints = commands.slice(at, -1).map(({ joint }) => joint);
  const onlyEchoes = commands.slice(at + 1).every(({ words }) => words[0] === 'echo');
  if (onlyEchoes && joints.every((joint) => joint === '&&')) return exitCode;
  const stopsAtFailure = commands.slice(0, at).some(({ words }) => /^set -[a-z]*e/.test(words.join(' ')));
  if (exitCode !== 0 || joints[0] === '|') return undefined;
  if (stopsAtFailure && joints[0] === ';') return 0;
  // In `test && diff | head`, a failed test would have ended the line.
  return joints.every((joint) => joint === '&&' || joint === '|') ? 0 : undefined;
}

/** `npm test || exit 1`, or `npm test; rc=$?; rm -r tmp; exit $rc`: the line cannot succeed unless the runner does. */
function handsOnExit([runner, next, ...rest]: readonly SimpleCommand[]): boolean {
  const said = next?.words.join(' ') ?? '';
  if (runner?.joint === '||') return /^exit( [1-9]\d*| \$\?)?$/.test(said);
  const variable = runner?.joint === ';' && /^(\w+)=\$\?$/.exec(said)?.[1];
  const isSetAgain = rest.some(({ words }) => words[0]?.startsWith(`${variable}=`));
  return (
    Boolean(variable) &&
    !isSetAgain &&
    rest.at(-1)?.words.join(' ').replace(/[{}]/g, '') === `exit $${variable}`
  );
}

/** `npm test; echo "exit: $?"` prints the exit code that it hides. */
function echoedExit([runner, next]: readonly SimpleCommand[], lines: readonly string[]): number | undefined {
  if (runner?.joint !== ';' || next?.words[0] !== 'echo') return undefined;
  const [before = '', after] = next.words.slice(1).join(' ').trim().split('$?');
  if (after === undefined) return undefined;
  const code = lines
    .filter((line) => line.startsWith(before) && line.endsWith(after))
    .map((line) => line.slice(before.length, line.length - after.length))
    .findLast((text) => /^\d{1,3}$/.test(text));
  return code === undefined ? undefined : Number(code);
}

function shown(command: SimpleCommand | undefined): string {
  const { words = [], input = '' } = command ?? {};
  const text = [...words, ...(input ? ['<<', input] : [])].join(' ');
  return text.slice(0, KEPT_COMMAND_CHARS).replace(/\s+/g, ' ').trim();
}
