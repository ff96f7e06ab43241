import { commandLikeness } from '../commands.js';
import type { Block, Line, Row } from './markdown.js';
import type { Run } from './report.js';
import {
  announcedResult,
  exitCodeIn,
  isExitLine,
  readRunLine,
  resultOf,
  withoutPrompt,
  worstOf,
} from './run-line.js';
import { bare } from './words.js';

const SHELL = /^(sh|bash|zsh|shell|console|terminal|shell-?session|powershell|cmd)$/;
const PLAIN = /^(|text|txt|plain|plaintext)$/;

interface Draft {
  command: string;
  exitCode?: number;
  output?: string;
}

/** Reads the commands of a section, each with its result, which may be on its line or below it. */
export class RunReader {
  readonly prose: string[] = [];
  readonly #runs: Draft[] = [];
  /** The latest commands that had no exit code of their own, and the codes told below them since. */
  #waiting: Draft[] = [];
  #codes: number[] = [];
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

  get runs(): readonly Run[] {
    return this.#runs;
  }

  #readLine({ text, quoted, depth }: Line): void {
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
    if (announced === '') this.#expectsResult = true;
    // A line that ends in a colon leads up to something, and later paragraphs are only talk.
    else if (!text.endsWith(':') && (isResult || this.#expectsResult || depth > 0))
      this.#addResult(announced ?? text, isResult || this.#expectsResult);
  }

  #readFence(lines: readonly string[], language: string): void {
    const hasPrompts = lines.some((line) => withoutPrompt(line) !== line.trim());
    const first = readRunLine(lines.find((line) => !/^\s*(#|$)/.test(line)) ?? '').runs[0];
    const isOwed = this.#waiting.length > 0 && this.#codes.length + this.#outputs.length === 0;
    const opensWithCommand = first !== undefined && commandLikeness(first.command) === 'sure';
    const holdsCommands =
      hasPrompts ||
      (opensWithCommand ? SHELL.test(language) || PLAIN.test(language) : SHELL.test(language) && !isOwed);

    let previous: 'nothing' | 'command' | 'output' = 'nothing';
    let isFirst = true;
    for (const line of logicalLines(lines)) {
      if (line.trim() === '') {
        previous = 'nothing';
        continue;
      }
      const prompted = withoutPrompt(line) !== line.trim();
      const { runs } = readRunLine(
        withoutPrompt(line).replace(/ +# *(→|--?>|=>)/, ' →'),
        prompted || isFirst,
      );
      const mayBeCommand =
        holdsCommands && !line.trim().startsWith('#') && (hasPrompts ? prompted : previous !== 'output');
      // Even in output, "cmd → exit 1" tells of a step.
      const isTold =
        /→|->/.test(line) && announcedResult(line.trim()) === undefined && runs[0]?.exitCode !== undefined;
      if (runs.length > 0 && (mayBeCommand || isTold)) {
        this.#add(runs, previous === 'command');
        [previous, isFirst] = ['command', false];
      } else if (!line.trim().startsWith('#') || !isFirst) {
        this.#addResult(line.trim(), isExitLine(announcedResult(line.trim()) ?? line.trim()));
        if (!line.trim().startsWith('#')) previous = 'output';
      }
    }
  }

  #readRow({ cells, header }: Row): void {
    const column = (name: RegExp): number => header.findIndex((title) => name.test(bare(title)));
    const named = column(/command|cmd|명령/i);
    const index = named !== -1 ? named : cells.findIndex((cell) => readRunLine(cell).runs.length > 0);
    const exitColumn = column(/exit|^rc$|^code$|종료/i);
    const command = cells[index]?.replace(/^`(.*)`$/, '$1');
    const result = cells.map((cell, at) =>
      at === exitColumn && /^-?\d+$/.test(bare(cell)) ? `exit ${bare(cell)}` : cell,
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
    for (const run of runs) {
      const draft = { ...run };
      this.#runs.push(draft);
      if (draft.exitCode === undefined) this.#waiting.push(draft);
    }
    this.#expectsResult = true;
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
    const [worst, output] = [worstOf(this.#codes), this.#outputs.join('\n') || undefined];
    for (const [index, run] of this.#waiting.entries()) {
      run.exitCode = inOrder ? this.#codes[index] : worst;
      run.output ??= output;
    }
    [this.#waiting, this.#codes, this.#outputs] = [[], [], []];
  }
}

/** Joins a line that ends in a backslash to the next, and leaves out the body of a here-document. */
function* logicalLines(lines: readonly string[]): Generator<string> {
  let delimiter: string | undefined;
  for (const line of lines.join('\n').replaceAll('\\\n', ' ').split('\n')) {
    if (delimiter === undefined) {
      yield line;
      delimiter = line.match(/<<-? ?['"]?(\w{1,20})/)?.[1];
    } else if (line.trim() === delimiter) delimiter = undefined;
  }
}
