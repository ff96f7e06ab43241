import type { DiffReport } from '../../index.js';

export interface FileDiff {
  readonly name: string;
  /** As git prints them, from the first hunk. A file with no hunk, such as a renamed one, has its header. */
  readonly lines: string[];
}

export type DiffView = { readonly files: FileDiff[]; readonly isCut: boolean } | { readonly problem: string };

const MOST = { chars: 200_000, lines: 3000 };

export function diffView({ diff }: Pick<DiffReport, 'diff'>): DiffView {
  const start = diff.slice(0, MOST.chars).split('\n', MOST.lines).join('\n');
  const parts = start.split(/^diff --git /m).slice(1);
  return { files: parts.map(fileDiff), isCut: start.length < diff.length };
}

function fileDiff(part: string): FileDiff {
  const [names = '', ...lines] = part.replace(/\n$/, '').split('\n');
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const [, before = names, after = before] =
    /^"?a\/(.*?)"? "?b\/(\1)"?$/.exec(names) ?? /^"?a\/(.*?)"? "?b\/(.*?)"?$/.exec(names) ?? [];
  return {
    name: before === after ? after : `${before} → ${after}`,
    lines: lines.slice(Math.max(firstHunk, 0)),
  };
}
