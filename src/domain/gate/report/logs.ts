import type { Block } from './markdown.js';
import { isSentence, MAX_ENTRY_CHARS, opensWithPath, pathsOpening } from './paths.js';
import type { CitedLog } from './report.js';

/** `PATH:LINE "QUOTE"`, of which the line and the quote are optional. */
export function logIn(entry: string): CitedLog | undefined {
  const text = entry.slice(0, MAX_ENTRY_CHARS).trim();
  const [quoted = '', , quote] =
    text.match(/(?<=\S)[ :—–-]*(?<![\w\u0080-\uffff])(["'`])(.+)\1[.)]?$/s) ?? [];
  const place = text.slice(0, text.length - quoted.length);
  const [numbered = '', line] = place.match(/(?::|#L|,? \(?line )(\d{1,9})(?:-L?\d+)?\)?(?=`|$| )/i) ?? [];
  const [claimed] = pathsOpening(place.replace(numbered, ''));
  return claimed && { ...claimed, line: line === undefined ? undefined : Number(line), quote };
}

export function logsOf(blocks: readonly Block[]): CitedLog[] {
  return blocks.flatMap((block) => {
    if (block.kind === 'row') return logIn(block.cells.join(' ')) ?? [];
    if (block.kind !== 'line' || block.quoted) return [];
    const isEntry =
      block.depth > 0 ? !isSentence(block.text) : opensWithPath(block.text.split(/ ["']/, 1)[0] ?? '');
    return (isEntry && logIn(block.text)) || [];
  });
}
