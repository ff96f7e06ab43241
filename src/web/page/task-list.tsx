import type { JSX } from 'preact';
import { parseTaskId } from '../../domain/input/names.js';
import { capitalised } from '../../views/text.js';
import type { Topic } from '../../views/topics.js';
import { TOPIC_LABELS } from '../../views/topics.js';
import { type Filters, isListing, isNarrowed, ROWS_OF_A_PAGE } from '../views/filters.js';
import type { Overview, SectionView } from '../views/overview.js';
import { filtersHref, Link, taskHref } from './navigation.js';
import { Command } from './parts/command.js';
import { Icon } from './parts/icon.js';
import { numeral } from './parts/text.js';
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
        <Listed key={section.topic} section={section} filters={filters} />
      ))}
    </div>
  );
}

const REMARKS: Partial<Record<Topic, string>> = {
  merge_unknown: 'Accepted, but git could not say whether it is merged.',
  closed: 'From the latest events.',
};

function Listed({ section, filters }: { section: SectionView; filters: Filters }): JSX.Element {
  const { topic, total, rows, command } = section;
  return (
    <section class="card group" aria-label={TOPIC_LABELS[topic]}>
      <header data-tone={topic}>
        <h2>
          {capitalised(TOPIC_LABELS[topic])} <span class="count">{numeral(total)}</span>
        </h2>
        {command ? (
          <Command>{command}</Command>
        ) : (
          <p>
            {REMARKS[topic]} {topic === 'closed' && <LookUp q={filters.q} />}
          </p>
        )}
      </header>
      <TaskRows rows={rows} byRepo={topic !== 'closed'} />
      {rows.length < total && (
        <footer>
          {isListing(filters.show) ? (
            <Pages section={section} filters={filters} />
          ) : (
            <Link href={filtersHref(filters, { show: topic })} toLists>
              Show all {numeral(total)}
            </Link>
          )}
        </footer>
      )}
    </section>
  );
}

function Pages({ section, filters }: { section: SectionView; filters: Filters }): JSX.Element {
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
