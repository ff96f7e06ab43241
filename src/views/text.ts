import type { Basis, Verdict } from '../domain/ledger/vocabulary.js';
import { isAccepted } from '../domain/ledger/vocabulary.js';

// Titles, notes and whatever a worker wrote are data. These functions keep them from acting as anything else.

/** Without controls, line breaks, direction overrides and invisible tags. Joiners stay: scripts and emoji need them. */
export function oneLine(text: string): string {
  return text.replace(/(?:(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}])+/gu, ' ').trim();
}

function isWord(text: string): boolean {
  return /^[\p{L}\p{M}\p{N}._+@#/-]+$/u.test(text);
}

export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const chars = [...text];
  return chars.length > maxChars ? `${chars.slice(0, maxChars - 1).join('')}…` : text;
}

/** A model's context gives meaning to tags, so look-alikes stand in for the brackets. */
export function withoutTags(text: string): string {
  return text.replace(/[<＜]/g, '‹').replace(/[>＞]/g, '›');
}

export function quote(text: string, maxChars: number): string {
  return JSON.stringify(shorten(withoutTags(oneLine(text).replace(/\s+/g, ' ')), maxChars));
}

/** Bare if it is plainly one word or path, else quoted. */
export function wordOrQuote(text: string, maxChars: number): string {
  return text.length <= maxChars && isWord(text) ? text : quote(text, maxChars);
}

/** One argument of a POSIX shell command. A leading `#` would start a comment. */
export function shellWord(text: string): string {
  return isWord(text) && !text.startsWith('#') ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** "a, b, c and 4 more" */
export function some(items: readonly string[], show = oneLine, most = 3): string {
  const named = items.slice(0, most).map((item) => show(item));
  return named.join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** "2026-01-05 18:00:00", in this machine's zone. */
export function localTime(time: string | Date): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

export function age(since: string, nowMs: number): string {
  return span(nowMs - Date.parse(since));
}

/** In one unit: "45s", "9m", "30h", "6d". */
export function span(ms: number, round = Math.floor): string {
  const seconds = Math.max(0, ms / 1000);
  if (seconds < 60) return `${round(seconds)}s`;
  if (seconds < 3600) return `${round(seconds / 60)}m`;
  return seconds < 48 * 3600 ? `${round(seconds / 3600)}h` : `${round(seconds / 86_400)}d`;
}

/** To the minute, and never too short: "45s", "1h 4m", "6d 23h 59m". */
export function timeLeft(ms: number): string {
  if (ms <= 59_000) return span(ms, Math.ceil);
  const minutes = Math.ceil(ms / 60_000);
  const parts = { d: Math.floor(minutes / 1440), h: Math.floor(minutes / 60) % 24, m: minutes % 60 };
  return Object.entries(parts)
    .flatMap(([unit, count]) => (count > 0 ? count + unit : []))
    .join(' ');
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What a verdict of `done` rests on. Of a branch task, nothing that its worker shows is enough. */
export function basisInWords(
  verdict: Verdict | null,
  basis: Basis | null,
  isOfBranch: boolean,
): string | undefined {
  if (verdict !== 'done' || basis === null) return undefined;
  if (basis === 'check') return 'its check';
  if (basis === 'claimed') return "only the worker's word";
  return isOfBranch ? "its pull request's checks, or its merge" : "only the worker's own test";
}

/** To follow a verdict, if that is an accepted one. */
export function basisText(verdict: Verdict | null, basis: Basis | null, restsOn?: string | null): string {
  if (!verdict || !basis || !isAccepted(verdict)) return '';
  return ` (basis: ${basis})${restsOn && basis !== 'check' ? `, on ${restsOn}` : ''}`;
}
