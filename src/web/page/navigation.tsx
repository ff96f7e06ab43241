import type { HTMLAttributes, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Filters, writeFilters } from '../views/filters.js';

// The address is all of the page's state, so that any view can be bookmarked or sent to someone.

export function useAddress(): URL {
  const [href, setHref] = useState(location.href);
  useEffect(() => {
    const update = (): void => setHref(location.href);
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  return new URL(href);
}

export function go(href: string, { replace = false, toTop = false } = {}): void {
  const leavesPage = new URL(href, location.href).pathname !== location.pathname;
  // A task's page leads back to the list with the filters that it was reached through.
  const state = { list: listHref() };
  if (replace) history.replaceState(state, '', href);
  else history.pushState(state, '', href);
  dispatchEvent(new PopStateEvent('popstate'));
  if (leavesPage || toTop) scrollTo(0, 0);
}

export function listHref(): string {
  return location.pathname === '/' ? `/${location.search}` : (history.state?.list ?? '/');
}

export function filtersHref(filters: Filters, change: Partial<Filters>): string {
  return `/${writeFilters({ ...filters, page: 1, ...change })}`;
}

export function taskHref(id: string): string {
  return `/tasks/${encodeURIComponent(id)}`;
}

export function taskIdIn({ pathname }: URL): string | undefined {
  const id = pathname.match(/^\/tasks\/([^/]+)$/)?.[1];
  try {
    return id && decodeURIComponent(id);
  } catch {
    // The server says what is wrong with it.
    return id;
  }
}

interface LinkProps extends Omit<HTMLAttributes<HTMLAnchorElement>, 'role'> {
  readonly href: string;
  /** For a link that replaces the list that it ends. */
  readonly toTop?: boolean;
}

/** A link within the dashboard, which loads no new document unless it is asked to open elsewhere. */
export function Link({ href, toTop, ...props }: LinkProps): JSX.Element {
  const follow = (event: MouseEvent): void => {
    if (event.button !== 0 || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href, { toTop });
  };
  return <a {...props} href={href} onClick={follow} />;
}
