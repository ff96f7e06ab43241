import { oneLine, shorten, withoutTags } from '../views/text.js';

const ANSWER_BYTES = 8000;

const LONGEST_TEXT_CHARS = 1000;
const SHORTEST_TEXT_CHARS = 250;
/** Lists of more are cut before any text is. */
const FEW_ITEMS = 3;

interface Bounds {
  readonly items: number;
  readonly chars: number;
}

/**
 * An answer as JSON of at most `ANSWER_BYTES`. Lists lose their last items, which are the least urgent, and
 * `KEY_omitted` counts them. Text is made one line and loses its tags, as in the briefing.
 */
export function bounded(answer: object): string {
  let json = '';
  for (const bounds of tighterBounds()) {
    json = JSON.stringify(cut(answer, bounds));
    if (Buffer.byteLength(json) <= ANSWER_BYTES) break;
  }
  return json;
}

function* tighterBounds(): Generator<Bounds> {
  for (let items = 100; items > FEW_ITEMS; items = Math.floor(items * 0.9))
    yield { items, chars: LONGEST_TEXT_CHARS };
  for (let items = FEW_ITEMS; items >= 0; items--) {
    for (let chars = LONGEST_TEXT_CHARS; chars >= SHORTEST_TEXT_CHARS; chars /= 2) yield { items, chars };
  }
}

function cut(value: unknown, bounds: Bounds): unknown {
  if (typeof value === 'string') return withoutTags(shorten(oneLine(value), bounds.chars));
  if (Array.isArray(value)) return value.slice(0, bounds.items).map((item) => cut(item, bounds));
  if (typeof value !== 'object' || value === null) return value;

  const fields = Object.fromEntries(Object.entries(value).map(([key, field]) => [key, cut(field, bounds)]));
  for (const [key, field] of Object.entries(value)) {
    if (Array.isArray(field) && field.length > bounds.items)
      fields[`${key}_omitted`] = Number(fields[`${key}_omitted`] ?? 0) + field.length - bounds.items;
  }
  return fields;
}
