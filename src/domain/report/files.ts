import type { Block } from './markdown.js';
import {
  filesInSentence,
  isPathLike,
  isSentence,
  MAX_ENTRY_CHARS,
  NOT_A_FILE,
  opensWithPath,
  pathsOpening,
  VERB,
} from './paths.js';
import type { CitedLog, ClaimedArtifact } from './report.js';
import { isDeletionWord } from './words.js';

// Reads the files that a report names: the artifacts that it claims, and the logs that it cites.

const RENAMED = /^(renamed|moved|r|이름 ?변경|이동):? |\((renamed|moved|이름 ?변경|이동)\)/i;

/** One entry of a list of artifacts, in a note or in JSON. */
export function artifactsIn(entry: string): ClaimedArtifact[] {
  const text = entry.slice(0, MAX_ENTRY_CHARS);
  // Of a file that was renamed, only the new name is there to be found.
  const renamed = RENAMED.test(text) ? artifactsInClause(text.match(/(?:→|->|=>| to )(.*)/)?.[1] ?? '') : [];
  return renamed.length > 0 ? renamed : text.split(/; (?=`)/).flatMap(artifactsInClause);
}

function artifactsInClause(entry: string): ClaimedArtifact[] {
  const line = entry.trim().replace(/^(\[[ x]\] |[^ -~À-ɏ가-힣]{1,4} )/i, '');
  const [verb = ''] = line.match(VERB) ?? [];
  const text = line.slice(verb.length);
  let paths = pathsOpening(text);
  // "Report: out/report.md"
  if (paths.length === 0 && !NOT_A_FILE.test(text.replace(/^\*+/, '')))
    paths = pathsOpening(text.match(/^[^:`]{1,40}:\** (.*)/)?.[1] ?? '');

  return paths.map((claimed) => {
    const after = text.slice(text.indexOf(claimed.path) + claimed.path.length).replace(/^[`"*~]+/, '');
    const [, remark = ''] = after.match(/^ ?(?:[([]|[-—–:→] )? ?([^,;:()[\]]*)/) ?? [];
    return { ...claimed, deleted: isDeletionWord(verb) || isDeletionWord(remark) || text.startsWith('~~') };
  });
}

/** Lists, tables and lines of paths. Sentences only if there is nothing else, as they name other files too. */
export function artifactsOf(blocks: readonly Block[]): ClaimedArtifact[] {
  let folder = '';
  const listed = blocks.flatMap((block) => {
    if (block.kind === 'fence') return block.lines.filter((line) => opensWithPath(line)).flatMap(artifactsIn);
    if (block.kind === 'row') return artifactsInRow(block.cells, block.header);
    const isEntry =
      block.kind === 'line' && (block.depth === 1 ? !isSentence(block.text) : opensWithPath(block.text));
    if (!isEntry) return [];
    const artifacts = artifactsIn(block.text);
    // The files of a folder may be listed under it by their names alone.
    if (block.depth > 1)
      return artifacts.map((file) => ({ ...file, spellings: [folder + file.path, ...file.spellings] }));
    folder = artifacts[0]?.path.endsWith('/') ? artifacts[0].path : '';
    return artifacts;
  });
  if (listed.length > 0) return listed;
  const named = blocks.flatMap((block) => (block.kind === 'line' ? filesInSentence(block.text) : []));
  return named.map((file) => ({ ...file, deleted: false }));
}

function artifactsInRow(cells: readonly string[], header: readonly string[]): ClaimedArtifact[] {
  const withPath = cells.flatMap((cell, index) =>
    pathsOpening(cell).some(({ path }) => isPathLike(path)) ? index : [],
  );
  const titled = header.findIndex((title) => /file|path|파일|경로/i.test(title));
  const index = withPath.includes(titled) || withPath.length === 0 ? titled : (withPath[0] ?? -1);
  if (cells.slice(0, Math.max(index, 0)).some((cell) => NOT_A_FILE.test(cell))) return [];
  const deleted = cells.some((cell) => cell.length > 1 && isDeletionWord(cell));
  return artifactsIn(cells[index] ?? '').map((artifact) => ({
    ...artifact,
    deleted: deleted || artifact.deleted,
  }));
}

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
