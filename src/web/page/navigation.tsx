import type { HTMLAttributes, JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { type Filters, writeFilters } from '../views/filters.js';

// The address is all of the page's state, so that any view can be bookmarked or sent to someone.

/** What an entry of the browser's history remembers besides its address. */
interface Entry {
  readonly scrollY?: number;
  /** The list through which a task was reached, and how far down that was. */
  readonly list?: { readonly href: string; readonly scrollY: number };
}

/** Of the element that holds the front page's lists. */
export const LISTS_ID = 'tasks';

/** The top bar, and some air under it. */
const BAR_PX = 64;

export function useAddress(): URL {
  const [href, setHref] = useState(location.href);
  useEffect(() => {
    // The browser would scroll before the page that it goes back to is there.
    history.scrollRestoration = 'manual';
    const update = (): void => setHref(location.href);
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  useLayoutEffect(() => {
    const { scrollY } = entry();
    if (scrollY !== undefined) scrollTo(0, scrollY);
  }, [href]);
  return new URL(href);
}

interface Move {
  readonly replace?: boolean;
  /** The default is the top of another page, and on this one where the reader is. */
  readonly scrollY?: number;
}

export function go(href: string, { replace = false, scrollY }: Move = {}): void {
  const leavesPage = new URL(href, location.href).pathname !== location.pathname;
  const next: Entry = { list: lastList(), scrollY: scrollY ?? (leavesPage ? 0 : window.scrollY) };
  if (replace) history.replaceState(next, '', href);
  else {
    history.replaceState({ ...entry(), scrollY: window.scrollY }, '');
    history.pushState(next, '', href);
  }
  dispatchEvent(new PopStateEvent('popstate'));
}

export function lastList(): NonNullable<Entry['list']> {
  if (location.pathname === '/') return { href: `/${location.search}`, scrollY: window.scrollY };
  return entry().list ?? { href: '/', scrollY: 0 };
}

function entry(): Entry {
  return history.state ?? {};
}

export function filtersHref(filters: Filters, change: Partial<Filters>): string {
  return `/${writeFilters({ ...filters, page: 1, ...change })}`;
}

export function taskHref(id: string): string {
  return `/tasks/${encodeURIComponent(id)}`;
}

export function taskIdIn({ pathname }: URL): string | undefined {
  const id = pathname.match(/^\/tasks\/([^/]+)\/?$/)?.[1];
  try {
    return id && decodeURIComponent(id);
  } catch {
    // The server says what is wrong with it.
    return id;
  }
}

/** How far down the card is that a link such as `#holds` leads to. */
function placeOf(href: string): number | undefined {
  const top = href.startsWith('#') ? document.querySelector(href)?.getBoundingClientRect().top : undefined;
  return top === undefined ? undefined : window.scrollY + top - BAR_PX;
}

interface LinkProps extends Omit<HTMLAttributes<HTMLAnchorElement>, 'role'> {
  readonly href: string;
  /** For a link that is gone once it is followed. The reader and the focus move to the top of the lists. */
  readonly toLists?: boolean;
  readonly scrollY?: number;
}

/** A link within the dashboard, which loads no new document unless it is asked to open elsewhere. */
export function Link({ href, toLists, scrollY, ...props }: LinkProps): JSX.Element {
  const follow = (event: MouseEvent): void => {
    if (event.button !== 0 || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href, { scrollY: toLists ? 0 : (scrollY ?? placeOf(href)) });
    if (toLists) document.getElementById(LISTS_ID)?.focus({ preventScroll: true });
  };
  return <a {...props} href={href} onClick={follow} />;
}
