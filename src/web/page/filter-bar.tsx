import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { nameKey } from '../../domain/input/names.js';
import { type Filters, isNarrowed, isShown } from '../views/filters.js';
import type { Overview } from '../views/overview.js';
import { filtersHref, go, Link } from './navigation.js';
import { numeral, printable } from './parts/text.js';

const TABS = {
  attention: 'Needs attention',
  pending: 'Pending',
  open: 'All open',
  closed: 'Closed',
} as const;

interface Props extends Pick<Overview, 'counts' | 'agents' | 'hosts'> {
  readonly filters: Filters;
}

export function FilterBar({ filters, counts, agents, hosts }: Props): JSX.Element {
  const { show } = filters;
  const current = show === 'open' || show === 'attention' || !isShown(show, 'attention') ? show : 'attention';
  return (
    <div class="filters">
      <nav class="tabs" aria-label="Tasks to show">
        {(Object.keys(TABS) as (keyof typeof TABS)[]).map((tab) => (
          <Link key={tab} href={filtersHref(filters, { show: tab })} aria-current={tab === current && 'page'}>
            {TABS[tab]} {tab !== 'closed' && <span class="count">{numeral(counts[tab])}</span>}
          </Link>
        ))}
      </nav>
      <search>
        {isNarrowed(filters) && (
          <Link href={filtersHref(filters, { agent: '', host: '', q: '' })} class="clear">
            Clear
          </Link>
        )}
        <SearchBox filters={filters} />
        <Choice filters={filters} of="agent" names={agents} />
        {(hosts.length > 1 || filters.host !== '') && <Choice filters={filters} of="host" names={hosts} />}
      </search>
    </div>
  );
}

function SearchBox({ filters }: { filters: Filters }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target === input.current) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search tasks"
      aria-keyshortcuts="/"
      placeholder="Search id or title"
      value={filters.q}
      onInput={({ currentTarget }) => go(filtersHref(filters, { q: currentTarget.value }), { replace: true })}
    />
  );
}

interface ChoiceProps {
  readonly filters: Filters;
  readonly of: 'agent' | 'host';
  readonly names: string[];
}

function Choice({ filters, of, names }: ChoiceProps): JSX.Element {
  const chosen = filters[of];
  // The chosen one is last, so that its spelling wins.
  const options = new Map([...names, chosen].filter(Boolean).map((name) => [nameKey(name), name]));
  return (
    <select
      aria-label={`Filter by ${of}`}
      value={chosen}
      onChange={({ currentTarget }) => go(filtersHref(filters, { [of]: currentTarget.value }))}
    >
      <option value="">All {of}s</option>
      {[...options.values()]
        .sort((a, b) => a.localeCompare(b))
        .map((name) => (
          <option key={name} value={name}>
            {printable(name)}
          </option>
        ))}
    </select>
  );
}
