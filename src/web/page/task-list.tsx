import type { JSX } from 'preact';
import { parseTaskId } from '../../domain/input/names.js';
import { ABOUT_GROUP } from '../../views/groups.js';
import { capitalised } from '../../views/text.js';
import { type Filters, isNarrowed, ROWS_OF_A_PAGE } from '../views/filters.js';
import type { Overview, Section } from '../views/overview.js';
import type { TaskRow } from '../views/task-row.js';
import { filtersHref, Link, taskHref } from './navigation.js';
import { Command } from './parts/command.js';
import { Badge, Icon } from './parts/icon.js';
import { numeral, sentence, Text } from './parts/text.js';
import { Ago } from './parts/time.js';

interface Props {
  readonly overview: Overview;
  readonly filters: Filters;
}

export function TaskList({ overview, filters }: Props): JSX.Element {
  const { sections, hosts, show } = overview;
  if (sections.length === 0) return <Nothing overview={overview} filters={filters} />;
  return (
    <div class="stack">
      {sections.map((section) => {
        const { group, total, rows } = section;
        const { label, advice } = ABOUT_GROUP[group];
        return (
          <section class="card group" key={group} aria-label={label}>
            <header data-tone={group}>
              <h2>
                {capitalised(label)} <span class="count">{numeral(total)}</span>
              </h2>
              <p>
                {group === 'closed' ? (
                  <>
                    From the latest events. <LookUp q={filters.q} />
                  </>
                ) : (
                  sentence(advice)
                )}
              </p>
            </header>
            <ul>
              {rows.map((row) => (
                <Row key={row.id} row={row} withHost={hosts.length > 1} />
              ))}
            </ul>
            {rows.length < total && (
              <footer>
                {show === group ? (
                  <Pages section={section} filters={filters} />
                ) : (
                  <Link href={filtersHref(filters, { show: group })} toTop>
                    Show all {numeral(total)}
                  </Link>
                )}
              </footer>
            )}
          </section>
        );
      })}
    </div>
  );
}

function Row({ row, withHost }: { row: TaskRow; withHost: boolean }): JSX.Element {
  return (
    <li class="task">
      <Link href={taskHref(row.id)} class="name">
        <bdi>{row.title || row.id}</bdi>
      </Link>
      <Badge tone={row.tone}>{row.state}</Badge>
      <p class="details">
        {row.title && <bdi class="id">{row.id}</bdi>}
        {row.agent && <bdi>{row.agent}</bdi>}
        {withHost && row.host && <bdi>on {row.host}</bdi>}
        {row.attempt > 1 && <span>attempt {row.attempt}</span>}
        <Ago ms={row.atMs} />
      </p>
      <Command>{row.command}</Command>
      {row.trouble && (
        <p class="trouble">
          <Text>{row.trouble}</Text>
        </p>
      )}
    </li>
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
        <Link href={filtersHref(filters, { page: page - 1 })} toTop>
          Previous
        </Link>
      )}
      {last < total && (
        <Link href={filtersHref(filters, { page: page + 1 })} toTop>
          Next
        </Link>
      )}
    </>
  );
}

function Nothing({ overview: { show, counts }, filters }: Props): JSX.Element {
  const isCalm = show === 'attention' && !isNarrowed(filters);
  return (
    <section class="card nothing">
      {isCalm && <Icon name="done_not_closed" />}
      <h2>{isCalm ? 'All clear' : 'No task matches'}</h2>
      {isCalm && <p class="muted">A task appears here when its worker delivers, fails, crashes or stalls.</p>}
      {show !== 'open' && counts.open > 0 && (
        <Link href={filtersHref(filters, { show: 'open' })}>Show the {numeral(counts.open)} open</Link>
      )}
      {show !== 'closed' && <Link href={filtersHref(filters, { show: 'closed' })}>Show the closed</Link>}
      <LookUp q={filters.q} />
    </section>
  );
}

/** The lists hold only recent tasks, but any id has its page. */
function LookUp({ q }: Pick<Filters, 'q'>): JSX.Element | null {
  const id = parseTaskId(q.trim());
  return id ? <Link href={taskHref(id)}>Look up {id} in the whole ledger</Link> : null;
}
