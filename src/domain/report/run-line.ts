import { commandLikeness } from './commands.js';
import { EXIT, exitCodeIn, isExitLine, type Result, resultOf } from './exit-codes.js';
import type { Run } from './report.js';
import { bare, isHypothetical, tellsOfRerun, tellsOutcome } from './words.js';

// One line that tells of a command: "`npm test` → 12 passed, exit 0".

/** Quoted text is passed over, because a command may hold an arrow of its own. */
const ARROW_OR_QUOTE = /`[^`]{0,4000}`|"[^"]{0,2000}"|(?<!\w)'[^']{0,2000}'|→|--?>|=>/g;
const LEAD_IN =
  /^(\[[ x]\] |[^a-zA-Z가-힣\d`./[("'$]{1,4}|\d{1,2}[.)] |\$ |\**[a-zA-Z가-힣\d ]{1,24}\**:\** +)/;

interface RunLine {
  readonly runs: readonly Run[];
  /** What is left, which is the worker's own words. */
  readonly prose: string;
}

export function readRunLine(line: string, isCode = false): RunLine {
  const runs: Run[] = [];
  let prose = '';
  for (const piece of splitAfterResults(line)) {
    const { run, words } = readOne(piece, isCode);
    const previous = runs.at(-1);
    // "npm test → exit 1, fixed it and re-ran → exit 0"
    const isRerun = run && previous && commandLikeness(run.command) === 'no' && tellsOfRerun(piece);
    if (run) runs.push(isRerun ? { ...run, command: previous.command } : run);
    prose += ` ${words}`;
  }
  return { runs, prose: prose.trim() };
}

export function withoutPrompt(line: string): string {
  return line.trim().replace(/^[$%❯] +/, '');
}

/** "a → exit 0; b → exit 1" tells of two commands. */
function splitAfterResults(line: string): string[] {
  if (!/\d[,;] /.test(line)) return [line];
  const lastArrow = arrowsIn(line).at(-1)?.index ?? -1;
  const ends = [...line.matchAll(EXIT)]
    .map(({ 0: phrase, index }) => index + phrase.length)
    .filter((end) => /^[,;] /.test(line.slice(end, end + 2)));
  const cuts = ends.filter((end) => end < lastArrow);
  // The last command may have been given no result.
  const tail = ends.findLast((end) => end > lastArrow && lastArrow !== -1);
  const hasBareTail = tail !== undefined && isBareCommand(line.slice(tail + 2));
  if (hasBareTail) cuts.push(tail);
  const pieces = [0, ...cuts.map((end) => end + 2)].map((start, index) => line.slice(start, cuts[index]));
  const withResults = hasBareTail ? pieces.slice(0, -1) : pieces;
  return withResults.every((piece) => arrowsIn(piece).length > 0) ? pieces : [line];
}

function isBareCommand(text: string): boolean {
  return text.includes(' ') && commandLikeness(text) === 'sure';
}

function arrowsIn(line: string): RegExpExecArray[] {
  if (!/[→>]/.test(line)) return [];
  return [...line.matchAll(ARROW_OR_QUOTE)].filter(([found]) => !/^[`"']/.test(found));
}

interface Reading {
  readonly run?: Run;
  readonly words: string;
}

/** A line, cut where its result begins. */
interface Halves {
  readonly said: string;
  readonly result?: string;
  /** An arrow or punctuation sets the result off, so it is not just a part of the sentence. */
  readonly isSetOff: boolean;
}

function readOne(line: string, isCode: boolean): Reading {
  let text = line.trim();
  for (let times = 0; times < 3 && LEAD_IN.test(text) && commandLikeness(text) !== 'sure'; times++)
    text = text.replace(LEAD_IN, '');
  const halves = splitAtResult(text);
  const { run, words = line } = readCodeSpan(halves) ?? readBare(halves, isCode);
  return { run: run && isHypothetical(line) ? { ...run, inPassing: true } : run, words };
}

/** In "Ran `npm test` again" the command is the code, and the rest is prose. */
function readCodeSpan({ said, result, isSetOff }: Halves): Partial<Reading> | undefined {
  if (!said.includes('`')) return undefined;
  const span = [...said.matchAll(/`([^`]{1,4000})`/g)].find(([, code = '']) =>
    isCommandInCode(withoutPrompt(code)),
  );
  if (!span || (span.index > 0 && commandLikeness(said.slice(0, span.index)) === 'sure')) return undefined;

  const [lead, rest] = [said.slice(0, span.index), said.slice(span.index + span[0].length)];
  const code = splitAtResult(withoutPrompt(span[1] ?? ''));
  const isSure = commandLikeness(code.said) === 'sure';
  const isAnnounced = /^\** ?[:(—–-]/.test(rest);
  const follows = isSure && (isAnnounced || tellsOutcome(rest)) ? rest.replace(/^\** ?[:—–-]/, '') : '';
  const outcome = resultOf(result ?? (code.result || follows));

  const isListed = lead === '' && (isAnnounced || bare(rest) === '');
  const hasResult = outcome.exitCode !== undefined || outcome.output !== undefined;
  if (!hasResult && !(isListed && isSure)) return {};
  const isSentence = !isListed && !(tellsOfRerun(lead + rest) && (isSetOff || isAnnounced));
  // "`npm test` should pass" tells of no run. A non-zero exit code counts, however the sentence is worded.
  if (isSentence && !outcome.exitCode && isHypothetical(lead + rest + (result ?? ''))) return {};
  return { run: { command: code.said, ...outcome, inPassing: isSentence }, words: lead + rest };
}

function readBare({ said, result, isSetOff }: Halves, isCode: boolean): Partial<Reading> {
  const command = said.replace(/^`(.*)`$/s, '$1');
  const outcome: Result = result === undefined ? {} : resultOf(result);
  const hasExit = outcome.exitCode !== undefined;
  const likeness = commandLikeness(command);
  if (likeness === 'sure' || (likeness === 'maybe' && (isCode || hasExit)))
    return { run: { command, ...outcome }, words: '' };
  // It has an exit code, so it was a step, although it is no command that anyone could repeat.
  return hasExit && isSetOff && command !== '' ? { run: { command, ...outcome } } : {};
}

/** Splits at the arrow or, if there is none, where the exit code is given. */
function splitAtResult(text: string): Halves {
  const [arrow] = arrowsIn(text);
  if (arrow)
    return {
      said: text.slice(0, arrow.index).trim(),
      result: text.slice(arrow.index + arrow[0].length),
      isSetOff: true,
    };
  if (exitCodeIn(text) === undefined) return { said: text, isSetOff: false };

  const masked = text.replace(ARROW_OR_QUOTE, (quoted) =>
    quoted.startsWith('`') && isExitLine(quoted) ? quoted : '_'.repeat(quoted.length),
  );
  const at = masked.search(EXIT);
  if (at === -1) return { said: text, isSetOff: false };
  const before = text.slice(0, at);
  return {
    said: before.replace(/[ (#:,—–*-]{1,6}$| `$/, ''),
    result: text.slice(at),
    isSetOff: /[(:,—–-] ?$/.test(before),
  };
}

/** One word with a dot or a slash is a file's name. */
function isCommandInCode(code: string): boolean {
  const likeness = commandLikeness(code);
  return likeness === 'sure' || (likeness === 'maybe' && (code.includes(' ') || !/[./]/.test(code)));
}
