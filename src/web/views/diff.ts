import { shorten } from '../../views/text.js';

export interface FileDiff {
  readonly name: string;
  readonly kind: 'added' | 'deleted' | 'renamed' | 'changed';
  /** It is, or holds, tests or the runner's settings. */
  readonly isTest: boolean;
  readonly insertions: number;
  readonly deletions: number;
  /** As git prints them, from the first hunk. A file with no hunk, such as a binary one, has its header. */
  readonly lines: string[];
  readonly isCut: boolean;
}

export type DiffView =
  { readonly files: FileDiff[]; readonly omitted: number } | { readonly problem: string };

const MOST = { files: 1000, lines: 3000, charsOfALine: 500 };

/** `ofTests` is the part of the diff that `--tests` gives. */
export function diffView(whole: string, ofTests: string): DiffView {
  const tests = new Set(filesIn(ofTests).map(({ name }) => name));
  const all = filesIn(whole).map((file) => ({ ...file, isTest: tests.has(file.name) }));
  const files = all.sort((a, b) => Number(b.isTest) - Number(a.isTest)).slice(0, MOST.files);
  const share = fairShare(files.map(({ lines }) => lines.length));
  return {
    files: files.map((file) => ({
      ...file,
      lines: file.lines.slice(0, share).map((line) => shorten(line, MOST.charsOfALine)),
      isCut: file.lines.length > share,
    })),
    omitted: all.length - files.length,
  };
}

/** The most lines that one file may have. What the small files do not use is shared among the large. */
function fairShare(lengths: readonly number[]): number {
  let left = MOST.lines;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return MOST.lines;
}

function filesIn(diff: string): Omit<FileDiff, 'isTest' | 'isCut'>[] {
  return `\n${diff.replace(/\n$/, '')}`
    .split('\ndiff --git ')
    .slice(1)
    .map((part) => {
      const [names = '', ...lines] = part.split('\n');
      const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
      const hunks = firstHunk === -1 ? [] : lines.slice(firstHunk);
      const [, before = names, after = before] =
        /^"?a\/(.*?)"? "?b\/(\1)"?$/.exec(names) ?? /^"?a\/(.*?)"? "?b\/(.*?)"?$/.exec(names) ?? [];
      return {
        name: before === after ? after : `${before} → ${after}`,
        kind: before === after ? kindOf(lines[0] ?? '') : 'renamed',
        insertions: hunks.filter((line) => line.startsWith('+')).length,
        deletions: hunks.filter((line) => line.startsWith('-')).length,
        lines: hunks.length > 0 ? hunks : lines,
      };
    });
}

function kindOf(header: string): FileDiff['kind'] {
  if (header.startsWith('new file')) return 'added';
  return header.startsWith('deleted file') ? 'deleted' : 'changed';
}
