import { withoutShell } from '../../domain/testing/shell-line.js';
import { oneLine, shorten } from '../../views/text.js';
import type { Onlooker, ToolCall, ToolResult, Transcript } from './transcript.js';

const HEADLINE_CHARS = 200;
const RESULT_LINES = 3;
/** What clients add to a command's output, for the model. */
const TRAILER =
  /^(Exit [cC]ode:? \d+$|Command exited with code|<shellId: |(Signal|Error): \(none\)|Process Group PGID: |Directory: \(root\))/;

/** Words what a client does, in the same way for every client. */
export class Narrator implements Onlooker {
  readonly #print: (line: string) => void;
  /** The headlines of the calls that have not returned. */
  readonly #running = new Set<string>();
  #lastHeadline: string | undefined;
  #lastAnswer: string | undefined;
  #lastError: string | undefined;
  #unfinishedLine = '';
  #hasSpoken = false;

  constructor(print: (line: string) => void) {
    this.#print = print;
  }

  saying(text: string): void {
    const lines = (this.#unfinishedLine + text).split('\n');
    this.#unfinishedLine = lines.pop() ?? '';
    for (const line of lines) this.#print(line);
    [this.#hasSpoken, this.#lastHeadline] = [true, undefined];
  }

  began(call: ToolCall): void {
    this.#running.add(headlineOf(call));
    this.#announce(call);
  }

  used(call: ToolCall, result: ToolResult): void {
    const headline = headlineOf(call);
    const lines = resultLines(call, result);
    const wasAnnounced = this.#running.delete(headline);
    // Calls run side by side, and a result must not seem to be another's.
    if (!wasAnnounced || (lines.length > 0 && headline !== this.#lastHeadline)) this.#announce(call);
    for (const line of lines) this.#print(`  ${shorten(line, HEADLINE_CHARS)}`);
  }

  /** Call it after each event, for what a client tells only by how its run stands. */
  catchUp({ hasEnded, answer, error, trouble }: Transcript): void {
    if (hasEnded && answer && answer !== this.#lastAnswer && !this.#hasSpoken) this.saying(answer);
    if (hasEnded) this.#lastAnswer = answer;
    const problem = error ?? trouble;
    if (hasEnded || problem) this.finishLine();
    const said =
      problem && (problem.text ?? (problem.wasBlocked ? 'its prompt was blocked' : 'it gave no reason'));
    if (said && said !== this.#lastError) this.#print(`error: ${oneLine(said)}`);
    this.#lastError = said;
  }

  finishLine(): void {
    if (this.#unfinishedLine) this.saying('\n');
  }

  #announce(call: ToolCall): void {
    this.finishLine();
    [this.#hasSpoken, this.#lastHeadline] = [false, headlineOf(call)];
    this.#print(this.#lastHeadline);
  }
}

function headlineOf({ kind, name, command = '', paths, subject }: ToolCall): string {
  const headline =
    kind === 'shell' ? `$ ${withoutShell(command)}` : `> ${name} ${paths?.join(' ') ?? subject ?? ''}`;
  return shorten(oneLine(headline), HEADLINE_CHARS);
}

/** The end of what a command printed, or of why a tool failed. What a tool has read is of no interest. */
function resultLines(
  { kind }: ToolCall,
  { output = '', exitCode, isError, wasRefused }: ToolResult,
): string[] {
  const failure = wasRefused ? '(refused)' : exitCode ? `(exit ${exitCode})` : isError && '(failed)';
  const printed =
    kind === 'shell' || failure
      ? output.split('\n').filter((line) => line.trim() && !TRAILER.test(line))
      : [];
  return [...printed.slice(-RESULT_LINES), ...(failure ? [failure] : [])];
}
