import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../../system/debug.js';
import { type Fields, fields } from './fields.js';

/** What may stand before an object on its line. With the brackets and commas, a list gives its items. */
const LEAD = /[\s[,]*/y;
const BETWEEN_STRINGS = /[^"{}\n]*/y;
/** It stops before an escape that is cut off, so a string can be shortened between any two matches. */
const IN_A_STRING = /[^"\\\n]*(?:\\(?:u.{4}|[^u\n])[^"\\\n]*)*/y;
const LONGEST_ESCAPE = 6;
const PIECE_CHARS = 65_536;

/**
 * Finds the JSON objects in text that comes in pieces, among whatever else is printed, in bounded memory. An object is
 * on one line, or indented over several. A JSON parser would not do: it cannot go on after noise or a cut-off line.
 */
export class JsonObjects {
  readonly #onObject: (object: Fields) => void;
  #open: OpenObject | undefined;
  #isInNoise = false;
  #isAtLineStart = true;
  #heldBack = '';

  constructor(onObject: (object: Fields) => void) {
    this.#onObject = onObject;
  }

  push(text: string): void {
    for (let start = 0; start < text.length; start += PIECE_CHARS) {
      const piece = this.#heldBack + text.slice(start, start + PIECE_CHARS);
      this.#heldBack = '';
      for (let at = 0; at < piece.length; ) at = this.#advance(piece, at);
    }
  }

  /** Like the methods that it calls, it returns where to go on from. */
  #advance(piece: string, at: number): number {
    if (this.#open?.isInString) return this.#inString(this.#open, piece, at);
    if (this.#open) return this.#inObject(this.#open, piece, at);
    if (!this.#isInNoise) return this.#beforeObject(piece, at);
    const lineEnd = piece.indexOf('\n', at);
    this.#isInNoise = lineEnd < 0;
    return lineEnd < 0 ? piece.length : lineEnd + 1;
  }

  #beforeObject(piece: string, from: number): number {
    const at = endOf(LEAD, piece, from);
    if (piece[at] !== '{') {
      this.#isInNoise = at < piece.length;
      return at;
    }
    // Most objects are a whole line, and need no scan.
    const lineEnd = piece.indexOf('\n', at);
    if (lineEnd > at + 2 && this.#emit(piece.slice(at, lineEnd))) return lineEnd + 1;
    this.#open = new OpenObject();
    this.#isAtLineStart = false;
    return at;
  }

  #inObject(open: OpenObject, piece: string, from: number): number {
    // Nothing inside an indented object begins at the margin, so that one was cut off.
    if (this.#isAtLineStart && piece[from] === '{') return this.#giveUp(from);
    const at = endOf(BETWEEN_STRINGS, piece, from);
    const mark = piece[at];
    open.add(piece.slice(from, at + 1));
    this.#isAtLineStart = mark === '\n';
    if (mark === '\n' && !open.isIndented()) return this.#giveUp(at);
    if (mark === '"') open.isInString = true;
    if (mark === '{') open.depth++;
    if (mark === '}' && --open.depth === 0) {
      this.#open = undefined;
      this.#emit(open.text());
    }
    return at + 1;
  }

  #inString(open: OpenObject, piece: string, from: number): number {
    const at = endOf(IN_A_STRING, piece, from);
    open.addToString(piece.slice(from, at));
    if (piece[at] === '"') {
      open.endString();
      return at + 1;
    }
    if (piece.length - at >= LONGEST_ESCAPE || piece.includes('\n', at)) return this.#giveUp(at);
    this.#heldBack = piece.slice(at);
    return piece.length;
  }

  #giveUp(at: number): number {
    this.#open = undefined;
    return at;
  }

  #emit(text: string): boolean {
    const object = orUndefined(() => fields(JSON.parse(text)));
    if (object) this.#onObject(object);
    return object !== undefined;
  }
}

function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  pattern.test(text);
  return pattern.lastIndex;
}

/** The text of an object so far. A very long string loses its middle, since an output's end tells its result. */
class OpenObject {
  depth = 0;
  isInString = false;
  #text = '';
  #isTooLarge = false;
  #isIndented: boolean | undefined;
  #stringChars = 0;
  #stringEnd: string[] = [];

  add(part: string): void {
    this.#isTooLarge ||= this.#text.length > LIMITS.clientEventChars;
    if (!this.#isTooLarge) this.#text += part;
  }

  addToString(part: string): void {
    if (this.#stringChars < LIMITS.clientTextChars) this.add(part);
    else this.#stringEnd.push(part);
    this.#stringChars += part.length;
    while (this.#stringEnd.slice(1).reduce((chars, { length }) => chars + length, 0) >= PIECE_CHARS)
      this.#stringEnd.shift();
  }

  endString(): void {
    this.add(`${this.#stringEnd.join('')}"`);
    this.isInString = false;
    this.#stringChars = 0;
    this.#stringEnd = [];
  }

  /** Ask at the end of each line: the first one decides. */
  isIndented(): boolean {
    this.#isIndented ??= this.#text.trim() === '{';
    return this.#isIndented;
  }

  /** Of an object that is too large only the type is left, which may say that the run has ended. */
  text(): string {
    return this.#isTooLarge ? `${this.#text.match(/^\{\s*"type":\s*"[\w.]+"/)?.[0] ?? '{'}}` : this.#text;
  }
}
