import type { Block } from './markdown.js';
import type { CitedLog, ClaimedArtifact, ClaimedPath } from './report.js';
import { beginsWithNothing, isDeletionWord } from './words.js';

const MAX_ENTRY_CHARS = 5000;
const MAX_WORDS_IN_A_NAME = 8;
const URL = /^([a-z][\w+.-]{1,20}:\/\/|www\.|git@)/i;
const EXTENSION = /[^\s./]\.[a-z][a-z\d]{0,9}$|(^|\/)\.\w[\w.-]*$/i;
/** Code, quotes and links mark where a name begins and ends. */
const MARKED = /`([^`]+)`|"([^"]+)"|\[[^\]]{0,300}\]\(<?([^)>]+)>?\)/g;
const DESCRIPTION = / [-—–→|] | -> |: |—| \(| \[/;
const NOT_A_FILE = /^(branch|commit|pr|pull request|url|link|브랜치|커밋|링크)(?![\w./-])/i;
const VERB =
  /^(created|added|modified|updated|changed|wrote|generated|new|deleted|removed|[amd]|생성|추가|수정|신규|삭제|제거):? +/i;

const RENAMED = /^(renamed|moved|r|이름 ?변경|이동):? |\((renamed|moved|이름 ?변경|이동)\)/i;

function exactly(path: string): ClaimedPath {
  return { path, spellings: [] };
}

/** Without what a sentence adds to a name: a stop, a line number, a Korean particle. */
function tidy(word: string): string {
  return word
    .replace(/^(\*\*|~~|[<'(])|^file:\/\//g, '')
    .replace(/(\*\*|~~|[>',;:)]|(?<![./])\.){1,4}$/, '')
    .replace(/(:\d+(-\d+)?|#L\d+(-L?\d+)?)$/, '')
    .replace(/(?<=\.[a-z\d]{1,10})[가-힣]{1,3}$/i, '');
}

function isPathLike(word: string): boolean {
  if (URL.test(word) || /^(e\.g|i\.e|and\/or|n\/a|[\d./]*\w{0,2})$|\(\)$/i.test(word.replace(/^\.+\//, 'x/')))
    return false;
  return word.includes('/') || EXTENSION.test(word);
}

/** A word such as `Makefile` is a path where nothing else can be meant. A commit's hash is not. */
function isLoneName(text: string): boolean {
  return /^[a-z][\w.-]*$/i.test(text) && !/^[\da-f]{7,40}$/i.test(text) && !beginsWithNothing(text);
}

/** The path in some bare words, and the longer runs of words around it that may be its real name. */
function pathAmong(text: string): ClaimedPath | undefined {
  const words = text.trim().split(/ +/).slice(0, 100);
  const first = words.findIndex((word) => isPathLike(tidy(word)));
  if (first === -1) return undefined;
  const nearby = words.slice(first, first + MAX_WORDS_IN_A_NAME);
  const last =
    first +
    Math.max(
      0,
      nearby.findIndex((word) => EXTENSION.test(tidy(word))),
    );
  const spellings: string[] = [];
  for (let from = Math.max(0, first - MAX_WORDS_IN_A_NAME / 2); from <= first; from++) {
    for (let to = first + nearby.length; to > first; to--)
      spellings.push(tidy(words.slice(from, to).join(' ')));
  }
  return { path: tidy(words.slice(first, last + 1).join(' ')), spellings };
}

/** The paths that a list entry opens with: "`a.md`, `b.md` - the totals". */
export function pathsOpening(entry: string): ClaimedPath[] {
  const text = entry
    .slice(0, MAX_ENTRY_CHARS)
    .trim()
    .replace(/^(\*\*|~~)/, '');
  if (NOT_A_FILE.test(text) || beginsWithNothing(text)) return [];

  const marked: ClaimedPath[] = [];
  let end = 0;
  for (const match of text.matchAll(MARKED)) {
    // Between two names there may be a comma, an "and", and a remark in brackets.
    if (
      !/^(\*\*|~~)? ?(\([^()]*\))?[ ,;&+/·]*((and|및|와|과) +)?(\*\*|~~)?$/i.test(
        text.slice(end, match.index),
      )
    )
      break;
    const name = (match[1] ?? match[2] ?? decodeLink(match[3] ?? '')).trim().replace(/:\d+(-\d+)?$/, '');
    if (isPathLike(name) || isLoneName(name)) marked.push(exactly(name));
    end = match.index + match[0].length;
  }
  if (end > 0) return marked;

  // A name may hold a bracket or a comma, so the words of the whole entry are tried as well.
  const [names = ''] = text.replace(/ \([^()]*\)(?=[,;] )/g, '').split(DESCRIPTION, 1);
  const whole = pathAmong(text)?.spellings ?? [];
  return names.split(/[,;] ?| (?:and|및|[+/·]) /i).flatMap((piece, index) => {
    const found = pathAmong(piece.replace(/[`"]/g, ''));
    if (found) return index === 0 ? { ...found, spellings: [...whole, ...found.spellings] } : found;
    return index === 0 && isLoneName(tidy(piece.trim())) && !/: /.test(text)
      ? exactly(tidy(piece.trim()))
      : [];
  });
}

function decodeLink(target: string): string {
  return target.replaceAll('%20', ' ').replace(/#.*/, '');
}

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
  return blocks.flatMap((block) => {
    if (block.kind !== 'line' || NOT_A_FILE.test(block.text) || beginsWithNothing(block.text)) return [];
    const text = block.text.slice(0, MAX_ENTRY_CHARS);
    const names = text.includes('`')
      ? [...text.matchAll(/`([^`]+)`/g)].map(([, code = '']) => code)
      : text.split(' ').map(tidy);
    const isFile = (name: string): boolean =>
      isPathLike(name) && EXTENSION.test(name) && (text.includes('`') || name.includes('/'));
    return names.filter(isFile).map((name) => ({ ...exactly(name), deleted: false }));
  });
}

/** It gets to its first path only after several words. */
function isSentence(text: string): boolean {
  const words = text
    .slice(0, MAX_ENTRY_CHARS)
    .replace(/^[^:`]{1,40}:\** /, '')
    .split(' ');
  return words.findIndex((word) => /^[`"[]/.test(word) || isPathLike(tidy(word))) > 3;
}

/** The line is a path, with at most a description set off from it. */
function opensWithPath(line: string): boolean {
  const [names = ''] = line.slice(0, MAX_ENTRY_CHARS).trim().replace(VERB, '').split(DESCRIPTION, 1);
  const words = names
    .replace(/`[^`]+`|\[[^\]]*\]\([^)]*\)/g, 'x/y.z')
    .split(/[,;]? +/)
    .map(tidy);
  return isPathLike(words[0] ?? '') && isPathLike(words.at(-1) ?? '');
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
