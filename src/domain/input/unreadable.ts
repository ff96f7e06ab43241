import { messageOf } from '../errors.js';

export function whyNotJson(text: string, error: unknown): string {
  if (text.trim() === '') return 'is empty, which is not valid JSON';
  const notText = whyNotUtf8(text);
  if (notText) return `is not valid JSON: it ${notText}`;
  if (/^\s*(```|~~~)/.test(text)) return 'is not valid JSON: it is inside a Markdown code fence';
  const hasTrailingComma = /,\s*[}\]]/.test(text.replace(/"(?:[^"\\\n]|\\.)*"?/g, '""'));
  return `is not valid JSON${hasTrailingComma ? ': it has a trailing comma' : ''} (${messageOf(error)})`;
}

/** Worded to follow the file's name. Read as UTF-8, UTF-16 has NULs, or starts with a BOM that does not decode. */
export function whyNotUtf8(text = ''): string | undefined {
  return text.includes('\0') || text.startsWith('\ufffd\ufffd')
    ? 'is binary or UTF-16, and must be UTF-8'
    : undefined;
}
