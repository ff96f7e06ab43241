import type { JSX } from 'preact';
import { parseTaskId } from '../../domain/input/names.js';
import { capitalised } from '../../views/text.js';
import { about, type Filters, isNarrowed, ROWS_OF_A_PAGE } from '../views/filters.js';
import type { Overview, Section } from '../views/overview.js';
import { filtersHref, Link, taskHref } from './navigation.js';
import { Icon } from './parts/icon.js';
import { numeral, sentence } from './parts/text.js';
import { TaskRows } from './task-rows.js';

interface Props {
  readonly overview: Overview;
  readonly filters: Filters;
}

export function TaskList({ overview, filters }: Props): JSX.Element {
  const { sections, isInstead } = overview;
  return (
    <div class="stack answer">
      {sections.length === 0 ? <Nothing filters={filters} /> : isInstead && <Instead filters={filters} />}
      {sections.map((section) => (
        <Listed key={section.listing} section={section} filters={filters} />
      ))}
    </div>
  );
}

function Listed({ section, filters }: { section: Section; filters: Filters }): JSX.Element {
  const { listing, total, rows } = section;
  const { label, advice } = about(listing);
  return (
    <section class="card group" aria-label={label}>
      <header data-tone={listing}>
        <h2>
          {capitalised(label)} <span class="count">{numeral(total)}</span>
        </h2>
        <p>
          {listing === 'closed' ? (
            <>
              From the latest events. <LookUp q={filters.q} />
            </>
          ) : (
            sentence(advice)
          )}
        </p>
      </header>
      <TaskRows rows={rows} />
      {rows.length < total && (
        <footer>
          {filters.show === listing ? (
            <Pages section={section} filters={filters} />
          ) : (
            <Link href={filtersHref(filters, { show: listing })} toLists>
              Show all {numeral(total)}
            </Link>
          )}
        </footer>
      )}
    </section>
  );
}

function Pages({ section, filters }: { section: Section; filters: Filters }): JSX.Element {
  const { skipped, rows, total } = section;
  const page = skipped / ROWS_OF_A_PAGE + 1;
  const last = skipped + rows.length;
  return (
    <>
      <span>
        {numeral(skipped + 1)} to {numeral(last)} of {numeral(total)}
      </span>
      {page > 1 && (
        <Link href={filtersHref(filters, { page: page - 1 })} toLists>
          Previous
        </Link>
      )}
      {last < total && (
        <Link href={filtersHref(filters, { page: page + 1 })} toLists>
          Next
        </Link>
      )}
    </>
  );
}

function Instead({ filters }: Pick<Props, 'filters'>): JSX.Element {
  return isNarrowed(filters) ? (
    <p class="notice" data-tone="other">
      None in the chosen state. These match in the others.
    </p>
  ) : (
    <p class="notice" data-tone="succeeded">
      <Icon name="done_not_closed" />
      No task waits for you. One moves up here when its worker asks, delivers, fails, crashes or stalls.
    </p>
  );
}

function Nothing({ filters }: Pick<Props, 'filters'>): JSX.Element {
  const isSearch = isNarrowed(filters);
  return (
    <section class="card nothing">
      <h2>{isSearch ? 'No task matches' : 'No task is in this state'}</h2>
      {isSearch && <p class="muted">That is, none that is open or was closed lately.</p>}
      <Link href={filtersHref(filters, { show: 'all', agent: '', host: '', repo: '', q: '' })} toLists>
        Show all tasks
      </Link>
      <LookUp q={filters.q} />
    </section>
  );
}

/** The lists hold only recent tasks, but any id has its page. */
function LookUp({ q }: Pick<Filters, 'q'>): JSX.Element | null {
  const id = parseTaskId(q.trim());
  return id ? <Link href={taskHref(id)}>Look up {id} in the whole ledger</Link> : null;
}
