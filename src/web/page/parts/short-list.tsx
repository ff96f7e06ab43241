import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { First } from '../../views/overview.js';
import { numeral } from './text.js';

const SHOWN_AT_FIRST = 4;

interface Props<Item> {
  readonly list: First<Item>;
  /** It lists those that the page lacks. */
  readonly command: string;
  children(item: Item): JSX.Element;
}

/** A card's list, of which only the first few show until the reader asks for the rest. */
export function ShortList<Item>({ list, command, children: rowOf }: Props<Item>): JSX.Element {
  const { items, total } = list;
  const [isExpanded, setExpanded] = useState(false);
  return (
    <>
      <ul>{(isExpanded ? items : items.slice(0, SHOWN_AT_FIRST)).map(rowOf)}</ul>
      {items.length > SHOWN_AT_FIRST && (
        <footer>
          <button
            type="button"
            class="link"
            aria-expanded={isExpanded}
            onClick={() => setExpanded(!isExpanded)}
          >
            {isExpanded ? 'Show fewer' : `Show ${items.length - SHOWN_AT_FIRST} more`}
          </button>
          {total > items.length && (
            <span>
              <code>{command}</code> lists all {numeral(total)}
            </span>
          )}
        </footer>
      )}
    </>
  );
}
