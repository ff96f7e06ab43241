import type { JSX } from 'preact';
import { capitalised, oneLine } from '../../../views/text.js';

/** Without the punctuation of the sentence around it, or the Korean particle that follows with no space. */
const WEB_ADDRESS = /(\bhttps?:\/\/[\w.~:/?#[\]@!$&()*+,;=%-]*[\w/#=])/i;
/** What follows an address that lost its end, and would lead somewhere else. */
const CUT_SHORT = /^[^\s\w]*…/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes begin with one
const TERMINAL_CODE = /\u001b\[[\d;?]*[a-zA-Z]/g;

/** Text from a user or a worker. Nothing in it becomes markup but its http and https addresses. */
export function Text({ children }: { children: string }): JSX.Element {
  const parts = printable(children).split(WEB_ADDRESS);
  return (
    <bdi class="text">
      {parts.map((part, index) =>
        index % 2 === 1 && URL.canParse(part) && !CUT_SHORT.test(parts[index + 1] ?? '') ? (
          <a href={part} target="_blank" rel="noopener noreferrer">
            {part}
          </a>
        ) : (
          part
        ),
      )}
    </bdi>
  );
}

/** Keeps the lines, their indentation and their tabs, but no terminal code, control or direction override. */
export function printable(text: string): string {
  const cell = (piece: string): string => (piece.match(/^ */)?.[0] ?? '') + oneLine(piece);
  const lines = text.replace(TERMINAL_CODE, '').trimEnd().split('\n');
  return lines.map((line) => line.split('\t').map(cell).join('\t')).join('\n');
}

export function numeral(count: number): string {
  return count.toLocaleString('en');
}

export function sentence(text: string): string {
  return capitalised(text.trim()).replace(/(?<![.?])$/, '.');
}
