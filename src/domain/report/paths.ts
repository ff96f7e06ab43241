import type { ClaimedPath } from './report.js';
import { beginsWithNothing } from './words.js';

export const MAX_ENTRY_CHARS = 5000;
const MAX_WORDS_IN_A_NAME = 8;
const URL = /^([a-z][\w+.-]{1,20}:\/\/|www\.|git@)/i;
const EXTENSION = /[^\s./]\.[a-z][a-z\d]{0,9}$|(^|\/)\.\w[\w.-]*$/i;
/** Code, quotes and links mark where a name begins and ends. */
const MARKED = /`([^`]+)`|"([^"]+)"|\[[^\]]{0,300}\]\(<?([^)>]+)>?\)/g;
/** A comma, an "and", a remark in brackets. */
const BETWEEN_NAMES = /^(\*\*|~~)? ?(\([^()]*\))?[ ,;&+/·]*((and|및|와|과) +)?(\*\*|~~)?$/i;
const DESCRIPTION = / [-—–→|] | -> |: |—| \(| \[/;
/** Branches, commits and links are listed among files, and with their slashes they look like paths. */
export const NOT_A_FILE = /^(branch|commit|pr|pull request|url|link|브랜치|커밋|링크)(?![\w./-])/i;
/** What a list says was done to a file, git's letters included. */
export const VERB =
  /^(created|added|modified|updated|changed|wrote|generated|new|deleted|removed|[amd]|생성|추가|수정|신규|삭제|제거):? +/i;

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

export function isPathLike(word: string): boolean {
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
  const extensionAt = nearby.findIndex((word) => EXTENSION.test(tidy(word)));
  const last = first + Math.max(extensionAt, 0);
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
    if (!BETWEEN_NAMES.test(text.slice(end, match.index))) break;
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

/** Whether the first path comes only after several words. */
export function isSentence(text: string): boolean {
  const words = text
    .slice(0, MAX_ENTRY_CHARS)
    .replace(/^[^:`]{1,40}:\** /, '')
    .split(' ');
  return words.findIndex((word) => /^[`"[]/.test(word) || isPathLike(tidy(word))) > 3;
}

/** The line is a path, with at most a description set off from it. */
export function opensWithPath(line: string): boolean {
  const [names = ''] = line.slice(0, MAX_ENTRY_CHARS).trim().replace(VERB, '').split(DESCRIPTION, 1);
  const words = names
    .replace(/`[^`]+`|\[[^\]]*\]\([^)]*\)/g, 'x/y.z')
    .split(/[,;]? +/)
    .map(tidy);
  return isPathLike(words[0] ?? '') && isPathLike(words.at(-1) ?? '');
}

/** The files that a sentence names: those set as code or, with no code, those with a folder. */
export function filesInSentence(sentence: string): ClaimedPath[] {
  const text = sentence.slice(0, MAX_ENTRY_CHARS);
  if (NOT_A_FILE.test(text) || beginsWithNothing(text)) return [];
  const code = [...text.matchAll(/`([^`]+)`/g)].map(([, name = '']) => name);
  const names =
    code.length > 0
      ? code
      : text
          .split(' ')
          .filter((word) => word.includes('/'))
          .map(tidy);
  return names.filter((name) => isPathLike(name) && EXTENSION.test(name)).map(exactly);
}
