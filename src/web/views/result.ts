import type { Excerpt } from '../../views/dossier.js';

/** One field of a result. A note, or a result that is no JSON object, is one part with no label. */
export interface ResultPart {
  readonly label: string;
  readonly lines: string[];
}

export type ResultView =
  { readonly parts: ResultPart[]; readonly isCut: boolean } | { readonly problem: string };

/** All that the worker wrote, in its order, and not only what the gate reads of it. */
export function resultView(result: Excerpt): ResultView {
  if ('problem' in result) return result;
  const { text, isCut } = result;
  try {
    return { parts: partsOf(JSON.parse(text, withExactNumbers)), isCut };
  } catch {
    return { parts: [{ label: '', lines: [text] }], isCut };
  }
}

/** A number that would be shown rounded, such as a long id, sends the result the way of plain text. */
function withExactNumbers(_key: string, value: unknown): unknown {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) throw new RangeError('too long a number');
  return value;
}

function partsOf(value: unknown): ResultPart[] {
  if (!isObject(value)) return [{ label: '', lines: linesOf(value) }];
  return Object.entries(value).map(([key, field]) => ({
    label: key === 'result_note' ? '' : key.replaceAll('_', ' '),
    lines: linesOf(field),
  }));
}

function linesOf(value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).map((item) =>
    isObject(item)
      ? Object.entries(item)
          .map(([key, field]) => `${key.replaceAll('_', ' ')}: ${textOf(field)}`)
          .join(' · ')
      : textOf(item),
  );
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
