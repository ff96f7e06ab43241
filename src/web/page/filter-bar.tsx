import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { nameKey } from '../../domain/input/names.js';
import { capitalised } from '../../views/text.js';
import {
  type Filters,
  isListing,
  isNarrowed,
  LISTINGS,
  NO_FILTERS,
  type Show,
  usualShow,
} from '../views/filters.js';
import type { Overview } from '../views/overview.js';
import { filtersHref, go, Link } from './navigation.js';
import { numeral, printable } from './parts/text.js';

const TABS = {
  attention: 'Attention',
  under_way: 'Under way',
  open: 'Open',
  closed: 'Closed',
  all: 'All',
} as const;

interface Props extends Pick<Overview, 'agents' | 'hosts' | 'repos'> {
  readonly filters: Filters;
  readonly counts: Partial<Record<keyof typeof TABS, number>> | undefined;
}

export function FilterBar({ filters, counts, agents, hosts, repos }: Props): JSX.Element {
  const isTab = filters.show in TABS;
  const cleared = {
    agent: '',
    host: '',
    repo: '',
    q: '',
    show: isTab ? showFor('', filters) : NO_FILTERS.show,
  };
  return (
    <div class="filters">
      <nav class="tabs" aria-label="Tasks to show">
        {(Object.keys(TABS) as (keyof typeof TABS)[]).map((tab) => (
          <Link
            key={tab}
            href={filtersHref(filters, { show: tab })}
            aria-current={tab === filters.show && 'page'}
          >
            {TABS[tab]} {counts?.[tab] !== undefined && <span class="count">{numeral(counts[tab])}</span>}
          </Link>
        ))}
      </nav>
      <search>
        <SearchBox filters={filters} />
        <StateChoice filters={filters} />
        <Choice filters={filters} of="agent" names={agents} />
        {(repos.length > 1 || filters.repo !== '') && <Choice filters={filters} of="repo" names={repos} />}
        {(hosts.length > 1 || filters.host !== '') && <Choice filters={filters} of="host" names={hosts} />}
        {(isNarrowed(filters) || !isTab) && (
          <Link href={filtersHref(filters, cleared)} class="clear" toLists>
            Clear
          </Link>
        )}
      </search>
    </div>
  );
}

/** A tab that the reader chose stays. One that came with the search, or with the lack of one, goes with it. */
function showFor(q: string, filters: Filters): Show {
  return filters.show === usualShow(filters.q) ? usualShow(q) : filters.show;
}

function StateChoice({ filters }: { filters: Filters }): JSX.Element {
  const chosen = isListing(filters.show) ? filters.show : '';
  return (
    <select
      aria-label="Filter by state"
      data-chosen={chosen || undefined}
      value={chosen}
      onChange={({ currentTarget }) =>
        go(filtersHref(filters, { show: (currentTarget.value || 'all') as Show }))
      }
    >
      <option value="">Any state</option>
      {[...LISTINGS].map(([listing, label]) => (
        <option key={listing} value={listing}>
          {capitalised(label)}
        </option>
      ))}
    </select>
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
  // A search is one step for Back, however many keys it takes.
  const search = (q: string): void =>
    go(filtersHref(filters, { q, show: showFor(q, filters) }), { replace: filters.q !== '' && q !== '' });
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search tasks"
      aria-keyshortcuts="/"
      placeholder="Search id or title"
      value={filters.q}
      onInput={({ currentTarget }) => search(currentTarget.value)}
    />
  );
}

interface ChoiceProps {
  readonly filters: Filters;
  readonly of: 'agent' | 'host' | 'repo';
  readonly names: string[];
}

function Choice({ filters, of, names }: ChoiceProps): JSX.Element {
  const chosen = filters[of];
  // The chosen one is last, so that its spelling wins.
  const options = new Map([...names, chosen].filter(Boolean).map((name) => [nameKey(name), name]));
  return (
    <select
      aria-label={`Filter by ${of}`}
      data-chosen={chosen || undefined}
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
