import { commandLikeness } from './commands.js';
import { announcedResult, exitCodeIn, isExitLine, resultOf, worstOf } from './exit-codes.js';
import type { Block, Line, Row } from './markdown.js';
import type { Run } from './report.js';
import { readRunLine, withoutPrompt } from './run-line.js';
import { bare, isOffer, saysFailed, tellsOutcome } from './words.js';

const SHELL = /^(sh|bash|zsh|shell|console|terminal|shell-?session|powershell|cmd)$/;
const PLAIN = /^(|text|txt|plain|plaintext)$/;

type Draft = { -readonly [Key in keyof Run]: Run[Key] };

/** Reads the commands of a section, each with its result, which may be on its line or below it. */
export class RunReader {
  readonly prose: string[] = [];
  readonly runs: Draft[] = [];
  /** The latest commands that had no exit code of their own, and the codes told below them since. */
  #waiting: Draft[] = [];
  #codes: number[] = [];
  /** The latest command, if it had an exit code of its own. The output below it is still its own. */
  #coded: Draft | undefined;
  #outputs: string[] = [];
  #expectsResult = false;

  constructor(blocks: readonly Block[]) {
    for (const block of blocks) {
      if (block.kind === 'fence') this.#readFence(block.lines, block.language);
      else if (block.kind === 'row') this.#readRow(block);
      else if (block.kind === 'line') this.#readLine(block);
    }
    this.#settle();
  }

  #readLine({ text, quoted, depth, opens }: Line): void {
    const announced = announcedResult(text);
    const isResult = announced !== undefined || isExitLine(text);
    const { runs, prose } = readRunLine(announced ?? text);
    // "Result: `npm test` → exit 0" names its command; "Result: 3 files, exit 0" does not.
    const named = runs.filter(({ command }) => !isResult || commandLikeness(command) === 'sure');
    if (named.length > 0) {
      this.#add(named, false);
      if (!quoted) this.prose.push(prose);
      return;
    }
    if (!quoted) this.prose.push(text);
    const isTalk = isOffer(text) || (opens && depth === 0 && !quoted && isMereSentence(text));
    if (announced === '') this.#expectsResult = true;
    else if (isTalk && !isResult) this.#expectsResult = false;
    // A line that ends in a colon only introduces the result, which is still to come.
    else if (!text.endsWith(':') && (isResult || this.#expectsResult || depth > 0))
      this.#addResult(announced ?? text, isResult || this.#expectsResult);
  }

  #readFence(fenced: readonly string[], language: string): void {
    const lines = [...logicalLines(fenced)];
    const hasPrompts = lines.some(isPrompted);
    const holdsCommands = hasPrompts || this.#isScript(lines, language);
    let previous: 'nothing' | 'command' | 'output' = 'nothing';
    let isFirst = true;
    for (const line of lines) {
      const isComment = line.startsWith('#');
      if (line === '') previous = 'nothing';
      if (line === '' || (isComment && isFirst)) continue;

      const mayBeCommand =
        holdsCommands && !isComment && (hasPrompts ? isPrompted(line) : previous !== 'output');
      // Even in output, "cmd → exit 1" tells of a step.
      const isTold =
        /→|->/.test(line) && announcedResult(line) === undefined && exitCodeIn(line) !== undefined;
      const { runs = [] } =
        mayBeCommand || isTold
          ? readRunLine(commentAsResult(withoutPrompt(line)), isPrompted(line) || isFirst)
          : {};
      if (runs.length > 0) {
        this.#add(runs, previous === 'command');
        [previous, isFirst] = ['command', false];
      } else {
        this.#addResult(line, isExitLine(announcedResult(line) ?? line));
        if (!isComment) previous = 'output';
      }
    }
  }

  /** A fence with no prompts holds commands or output, and only its language and its place tell which. */
  #isScript(lines: readonly string[], language: string): boolean {
    const [first] = readRunLine(lines.find((line) => line !== '' && !line.startsWith('#')) ?? '').runs;
    if (first && commandLikeness(first.command) === 'sure')
      return SHELL.test(language) || PLAIN.test(language);
    const isResultOwed = this.#waiting.length > 0 && this.#codes.length + this.#outputs.length === 0;
    return SHELL.test(language) && !isResultOwed;
  }

  #readRow({ cells, header }: Row): void {
    const column = (name: RegExp): number => header.findIndex((title) => name.test(bare(title)));
    const named = column(/command|cmd|명령/i);
    const index = named !== -1 ? named : cells.findIndex((cell) => readRunLine(cell).runs.length > 0);
    const exitColumn = column(/exit|^rc$|^code$|종료/i);
    const command = cells[index]?.replace(/^`(.*)`$/, '$1');
    const result = cells.map((cell, at) =>
      at === exitColumn ? cell.replace(/^[^a-z가-힣\d-]{0,6}(?=-?\d)/i, 'exit ') : cell,
    );
    const outcome = resultOf(result.filter((_, at) => at > index || at === exitColumn).join(' '));
    if (command && (commandLikeness(command) !== 'no' || outcome.exitCode !== undefined)) {
      this.#add([{ command: withoutPrompt(command), ...outcome }], false);
    } else if (this.#waiting.length > 0) {
      this.#addResult(result.join(' '), true);
    }
    this.prose.push(cells.filter((_, at) => at !== index).join(' '));
  }

  /** Commands that follow each other in one fence share the result below it. */
  #add(runs: readonly Run[], continuesGroup: boolean): void {
    if (!continuesGroup) this.#settle();
    for (const { command, exitCode, output, inPassing } of runs) {
      const draft = { command, exitCode, output, inPassing };
      this.runs.push(draft);
      if (draft.exitCode === undefined) this.#waiting.push(draft);
      this.#coded = draft.exitCode === undefined ? undefined : draft;
    }
    this.#expectsResult = runs.at(-1)?.output === undefined;
  }

  #addResult(text: string, mayTellExit: boolean): void {
    const code = mayTellExit ? exitCodeIn(text) : undefined;
    if (code !== undefined) this.#codes.push(code);
    const { output } = resultOf(text);
    if (output !== undefined) this.#outputs.push(output);
    this.#expectsResult = false;
  }

  #settle(): void {
    const inOrder = this.#codes.length === this.#waiting.length;
    const worst = worstOf(this.#codes);
    const output = this.#outputs.join('\n') || undefined;
    this.#waiting.forEach((run, index) => {
      run.exitCode = inOrder ? this.#codes[index] : worst;
      run.output ??= output;
    });
    if (this.#coded) this.#coded.output ??= output;
    this.#coded = undefined;
    this.#waiting = [];
    this.#codes = [];
    this.#outputs = [];
  }
}

/** In a paragraph of its own, a sentence is a command's result only if it tells of one. */
function isMereSentence(text: string): boolean {
  const tellsResult =
    tellsOutcome(text) || saysFailed(text) || /\d|\b(errors?|clean|green|success\w*)\b/i.test(text);
  return !tellsResult && /\S+ \S+ .*[.!?]$/.test(text.slice(-200));
}

function isPrompted(line: string): boolean {
  return withoutPrompt(line) !== line;
}

/** "npm test  # 41 passed" */
function commentAsResult(line: string): string {
  // A # before the last quote may be inside it.
  const start = line.indexOf(' #', Math.max(line.lastIndexOf('"'), line.lastIndexOf("'")));
  if (start === -1) return line;
  const [, arrow, text = ''] = /^ # ?(→|--?>|=>)?(.*)/s.exec(line.slice(start)) ?? [];
  return arrow || tellsOutcome(text) ? `${line.slice(0, start)} → ${text}` : line;
}

/** Joins continued lines, leaves out the body of a here-document, and reads `echo $?` as the exit code that it shows. */
function* logicalLines(lines: readonly string[]): Generator<string> {
  let delimiter: string | undefined;
  let showsExit = false;
  for (const line of lines.join('\n').replaceAll('\\\n', ' ').split('\n')) {
    const text = line.trim();
    if (delimiter !== undefined) {
      if (text === delimiter) delimiter = undefined;
    } else if (showsExit && /^\d{1,3}$/.test(text)) {
      showsExit = false;
      yield `exit ${text}`;
    } else {
      const command = text.includes('$?') ? text.replace(/(^(\$ )?|; ?)echo [^;|]{0,40}\$\?"?$/, '') : text;
      showsExit = command !== text || (showsExit && !isPrompted(text));
      delimiter = text.match(/<<-? ?['"]?(\w{1,20})/)?.[1];
      yield command;
    }
  }
}
