import type { ComponentChild, JSX } from 'preact';
import type { TaskPage } from '../../views/task-page.js';
import { Link, taskHref } from '../navigation.js';
import { Card } from '../parts/card.js';
import { printable, Text } from '../parts/text.js';
import { Ago, exactly } from '../parts/time.js';

/** Those without a value are left out. */
export function FactList({ facts }: { facts: Record<string, ComponentChild> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{typeof value === 'string' ? <Text>{value}</Text> : value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Facts({ task }: Pick<TaskPage, 'task'>): JSX.Element {
  const { diagnosis } = task;
  const facts = {
    agent: task.agent,
    host: task.host,
    team: task.team,
    branch: task.branch,
    series: task.series,
    parent: task.parent && <Link href={taskHref(task.parent)}>{task.parent}</Link>,
    diagnoses: diagnosis && (
      <>
        the series <Text>{diagnosis.series}</Text>, last found empty by{' '}
        <Link href={taskHref(diagnosis.last_task_id)}>{diagnosis.last_task_id}</Link>
      </>
    ),
    attempt: task.attempt,
    dispatched: when(task.dispatched_at),
    deadline: task.open && when(task.deadline_at),
    detected: when(task.marker_at),
    closed: when(task.closed_at),
    'closed as': [task.close_status, task.close_kind, task.verified && 'verified'].filter(Boolean).join(', '),
    note: task.close_note,
    process: task.pid,
    session: task.session,
    folder: <code>{printable(task.work_dir)}</code>,
  };
  return (
    <Card title="Details">
      <FactList facts={facts} />
    </Card>
  );
}

function when(time: string | null): ComponentChild {
  if (time === null) return null;
  const ms = Date.parse(time);
  return (
    <>
      {exactly(ms)}{' '}
      <span class="muted">
        (<Ago ms={ms} />)
      </span>
    </>
  );
}
