import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** A literal with the flag `u`, as in `/…/u.test(text)` and `text.replace(/…/gu, …)`. */
const PATTERN = String.raw`/(?<source>(?:\\.|[^\\/\n[]|\[(?:\\.|[^\\\]\n])*\])+)/(?<flags>g?u)`;
const USES = [
  new RegExp(String.raw`(?<= )${PATTERN}(?=\.test\((?<text>\w+)\))`, 'g'),
  new RegExp(String.raw`(?<= (?<text>\w+)\.replace\()${PATTERN}(?=,)`, 'g'),
];
const PROPERTY = /\\[pP]\{[\w=]+\}/g;
/** A class, or an escape outside of one. */
const PART = /\[(?:\\.|[^\\\]])*\]|\\[pP]\{[\w=]+\}|\\./g;

/** V8 takes a millisecond to compile a class such as `\p{L}`. Text in ASCII is given a twin that has only that part of it. */
export const asciiFirst: Plugin = {
  name: 'ascii-first',
  setup({ onLoad }) {
    onLoad({ filter: /[/\\]src[/\\].*\.ts$/, namespace: 'file' }, ({ path }) => {
      const code = readFileSync(path, 'utf8');
      return code.includes('\\p{') ? { contents: withTwins(code), loader: 'ts' } : undefined;
    });
  },
};

export function withTwins(code: string): string {
  const withTwin = (literal: string, ...found: unknown[]): string => {
    const { source, flags, text } = Object(found.at(-1));
    const twin = source.replace(PART, (part: string) => {
      const members = part.replace(PROPERTY, asciiMembers);
      return members === part || part.startsWith('[') ? members : `[${members}]`;
    });
    return twin === source ? literal : `(/[^\\0-\\x7f]/.test(${text}) ? ${literal} : /${twin}/${flags})`;
  };
  return USES.reduce((changed, use) => changed.replace(use, withTwin), code);
}

function asciiMembers(property: string): string {
  const pattern = new RegExp(property, 'u');
  const codes = [...Array(128).keys()].filter((code) => pattern.test(String.fromCharCode(code)));
  return codes.map((code) => `\\x${code.toString(16).padStart(2, '0')}`).join('');
}
