import { commandLikeness } from '../commands.js';
import type { Run } from './report.js';
import { bare } from './words.js';

// One line that tells of a command: "`npm test` → 12 passed, exit 0".

const EXIT =
  /(?:\bexit(?:ed|s)?(?: with)?(?:[ _]?(?:code|status))?|\brc|\breturn[ _]?code|종료 ?코드[는가]?)[ :=*`]{0,5}(-?\d{1,10})(?!\d|\.\d)/gi;
/** Quoted text is passed over, because a command may hold an arrow of its own. */
const ARROW_OR_QUOTE = /`[^`]{0,4000}`|"[^"]{0,2000}"|(?<!\w)'[^']{0,2000}'|→|--?>|=>/g;
const LEAD_IN =
  /^(\[[ x]\] |[^a-zA-Z가-힣\d`./[("'$]{1,4}|\d{1,2}[.)] |\$ |\**[a-zA-Z가-힣\d ]{1,24}\**:\** +)/u;
const RESULT_LABEL = /^[^a-zA-Z가-힣\d`]{0,4}(실행 ?결과|결과|출력|results?|outputs?|stdout)\**(:\**|$) */i;

/** No wording turns a failure into a success, so of several codes one that is not 0 counts. */
export function exitCodeIn(text: string): number | undefined {
  if (text.search(EXIT) === -1) return undefined;
  const codesIn = (part: string): number[] => [...part.matchAll(EXIT)].map(([, code]) => Number(code));
  // "exit 0 (it was exit 1 before the fix)"
  const outsideRemarks = codesIn(text.replace(/\([^()]{0,200}\)/g, ''));
  return worstOf(outsideRemarks.length > 0 ? outsideRemarks : codesIn(text));
}

export function worstOf(codes: readonly number[]): number | undefined {
  return codes.find((code) => code !== 0) ?? codes[0];
}

export function resultOf(text: string): Pick<Run, 'exitCode' | 'output'> {
  return { exitCode: exitCodeIn(text), output: bare(text.replace(EXIT, '')) || undefined };
}

/** "Result: OK" and "→ OK" give "OK". Undefined if the line does not announce a result. */
export function announcedResult(line: string): string | undefined {
  const [label] = line.match(RESULT_LABEL) ?? line.match(/^(→|--?>|=>) */) ?? [];
  return label === undefined ? undefined : line.slice(label.length);
}

/** Whether a line is about an exit code and little else. */
export function isExitLine(line: string): boolean {
  return (
    line.length < 200 &&
    exitCodeIn(line) !== undefined &&
    /^[^a-zA-Z가-힣]{0,6}((all|both|모두) )?$/i.test(line.slice(0, line.search(EXIT)))
  );
}

export interface RunLine {
  readonly runs: readonly Run[];
  /** What is left, which is the worker's own words. */
  readonly prose: string;
}

export function readRunLine(line: string, isCode = false): RunLine {
  const pieces = splitAfterResults(line).map((piece) => readOne(piece, isCode));
  return {
    runs: pieces.flatMap(({ runs }) => runs),
    prose: pieces
      .map(({ prose }) => prose)
      .join(' ')
      .trim(),
  };
}

/** "a → exit 0; b → exit 1" tells of two commands. */
function splitAfterResults(line: string): string[] {
  if (!/\d[,;] /.test(line)) return [line];
  const lastArrow = arrowsIn(line).at(-1)?.index ?? -1;
  const cuts = [...line.matchAll(EXIT)]
    .map(({ 0: phrase, index }) => index + phrase.length)
    .filter((end) => end < lastArrow && /^[,;] /.test(line.slice(end, end + 2)));
  const pieces = [0, ...cuts.map((end) => end + 2)].map((start, index) => line.slice(start, cuts[index]));
  return pieces.every((piece) => arrowsIn(piece).length > 0) ? pieces : [line];
}

function arrowsIn(line: string): RegExpExecArray[] {
  if (!/[→>]/.test(line)) return [];
  return [...line.matchAll(ARROW_OR_QUOTE)].filter(([found]) => !/^[`"']/.test(found));
}

function readOne(line: string, isCode: boolean): RunLine {
  let text = line.trim();
  for (let times = 0; times < 3 && LEAD_IN.test(text) && commandLikeness(text) !== 'sure'; times++)
    text = text.replace(LEAD_IN, '');
  const [said, result] = splitAtResult(text);
  const outcome = resultOf(result ?? '');

  // In "Ran `npm test` again" the command is the code, and the rest is prose.
  const span = [...said.matchAll(/`([^`]{1,4000})`/g)].find(
    ([, code = '']) => commandLikeness(withoutPrompt(code)) !== 'no' && !isFileName(code),
  );
  if (span && (span.index === 0 || commandLikeness(said.slice(0, span.index)) !== 'sure')) {
    const rest = said.slice(span.index + span[0].length);
    const inner = readOne(withoutPrompt(span[1] ?? ''), true).runs[0];
    const announced = /^\** ?[:(—–-]/.test(rest) ? resultOf(rest.replace(/^\** ?[:—–-]/, '')) : {};
    const run = {
      command: inner?.command ?? span[1] ?? '',
      ...definedOf(inner),
      ...definedOf(announced),
      ...definedOf(outcome),
    };
    const isListed = span.index === 0 && bare(rest) === '' && commandLikeness(run.command) === 'sure';
    const hasResult =
      run.exitCode !== undefined ||
      (run.output !== undefined && (result !== undefined || commandLikeness(run.command) === 'sure'));
    if (isListed || hasResult) return { runs: [run], prose: said.slice(0, span.index) + rest };
    return { runs: [], prose: line };
  }

  const command = said.replace(/^`(.*)`$/s, '$1');
  const likeness = commandLikeness(command);
  if (likeness === 'sure' || (likeness === 'maybe' && (isCode || outcome.exitCode !== undefined))) {
    return { runs: [{ command, ...outcome }], prose: '' };
  }
  // Whatever it was that ended with this code, it was a step. It is not a command that anyone could repeat.
  const isStep =
    outcome.exitCode !== undefined &&
    command !== '' &&
    (arrowsIn(text).length > 0 ||
      (isExitLine(result ?? '') && /[(:,—–-] ?$/.test(text.slice(0, text.length - (result?.length ?? 0)))));
  return { runs: isStep ? [{ command, ...outcome }] : [], prose: line };
}

/** At the arrow; with none, where the exit code is told. */
function splitAtResult(text: string): [string, string?] {
  const [arrow] = arrowsIn(text);
  if (arrow) return [text.slice(0, arrow.index).trim(), text.slice(arrow.index + arrow[0].length)];
  const masked = text.replace(ARROW_OR_QUOTE, (quoted) =>
    quoted.startsWith('`') && isExitLine(quoted) ? quoted : '_'.repeat(quoted.length),
  );
  const at = masked.search(EXIT);
  if (at === -1) return [text];
  return [text.slice(0, at).replace(/[ (#:,—–*-]{1,6}$| `$/, ''), text.slice(at)];
}

export function withoutPrompt(line: string): string {
  return line.trim().replace(/^[$%❯] +/, '');
}

function isFileName(code: string): boolean {
  return !code.includes(' ') && /[./]/.test(code) && commandLikeness(code) !== 'sure';
}

function definedOf(result: Partial<Run> = {}): Partial<Run> {
  return Object.fromEntries(Object.entries(result).filter(([, value]) => value !== undefined));
}
