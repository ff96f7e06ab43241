import { Fragment, type JSX } from 'preact';
import type { TaskRow } from '../views/task-row.js';
import { Link, taskHref } from './navigation.js';
import { Command } from './parts/command.js';
import { Badge } from './parts/icon.js';
import { Text } from './parts/text.js';
import { Ago, dayAndClock } from './parts/time.js';

/** If they are in the order of their repositories, each of those is named once, above its tasks. */
export function TaskRows({ rows, byRepo }: { rows: readonly TaskRow[]; byRepo?: boolean }): JSX.Element {
  return (
    <ul class="rows">
      {rows.map((row, index) => (
        <Fragment key={row.id}>
          {byRepo && row.repo !== (rows[index - 1]?.repo ?? '') && (
            <li class="repo">
              <h3>{row.repo || 'No repository'}</h3>
            </li>
          )}
          <Row row={byRepo ? { ...row, repo: '' } : row} />
        </Fragment>
      ))}
    </ul>
  );
}

function Row({ row }: { row: TaskRow }): JSX.Element {
  return (
    <li class="task">
      <Link href={taskHref(row.id)} class="name">
        <bdi>{row.title || row.id}</bdi>
      </Link>
      <Badge tone={row.tone}>{row.state}</Badge>
      <p class="details">
        {row.title && <bdi class="id">{row.id}</bdi>}
        {row.agent && <bdi>{row.agent}</bdi>}
        {row.repo && <bdi class="place">in {row.repo}</bdi>}
        {row.host && <bdi class="place">on {row.host}</bdi>}
        {row.attempt > 1 && <span>attempt {row.attempt}</span>}
        {row.basis && <span>basis: {row.basis}</span>}
        {row.cost && <span>{row.cost}</span>}
        <Ago ms={row.atMs} />
        {row.activeMs !== null && (
          <span>
            active <Ago ms={row.activeMs} />
          </span>
        )}
      </p>
      {row.command && <Command>{row.command}</Command>}
      {row.question && (
        <p class="remark" data-tone="needs_answer">
          <Text>{row.question}</Text>
        </p>
      )}
      {row.trouble && (
        <p class="remark trouble">
          <Text>{row.trouble}</Text>
          {row.retryAtMs !== null && <span class="muted"> · retry at {dayAndClock(row.retryAtMs)}</span>}
        </p>
      )}
      {(row.summary || row.changes) && (
        <p class="remark">
          <Text>{row.summary}</Text> <span class="muted">{row.changes}</span>
        </p>
      )}
      {row.waiting && (
        <p class="remark">
          Waiting for {row.waiting.awaited}
          {row.waiting.untilMs !== null && `, until ${dayAndClock(row.waiting.untilMs)}`}
        </p>
      )}
      {row.note && (
        <p class="remark">
          <span class="muted">Note:</span> <Text>{row.note}</Text>
        </p>
      )}
      {row.cautions.length > 0 && (
        <p class="remark" data-tone="stalled">
          Caution: <code>{row.cautions.join(', ')}</code>
        </p>
      )}
    </li>
  );
}
