import type { JSX } from 'preact';
import type { TaskPage as Page } from '../../views/task-page.js';
import { Frame } from '../frame.js';
import { Holds } from '../holds.js';
import { useLive } from '../live.js';
import { Link, listHref } from '../navigation.js';
import { Card } from '../parts/card.js';
import { Command } from '../parts/command.js';
import { Badge, Icon } from '../parts/icon.js';
import { numeral, printable, sentence, Text } from '../parts/text.js';
import { exactly } from '../parts/time.js';
import { Evidence, Verdict } from './evidence.js';
import { Facts } from './facts.js';

export function TaskPage({ id }: { id: string }): JSX.Element {
  const live = useLive<Page>(`/data/tasks/${encodeURIComponent(id)}`);
  const isUnknown = live.problem?.code === 'unknown_task' || live.problem?.code === 'bad_input';
  return (
    <Frame title={id} live={isUnknown ? { data: { workspace: '', warnings: [] } } : live}>
      <Link href={listHref()} class="back">
        <Icon name="back" /> Tasks
      </Link>
      {isUnknown ? (
        <section class="card nothing">
          <h1>No such task</h1>
          <p class="muted">
            The ledger has no task <code>{printable(id)}</code>.
          </p>
        </section>
      ) : (
        live.data && <TaskDetail page={live.data} />
      )}
    </Frame>
  );
}

function TaskDetail({ page }: { page: Page }): JSX.Element {
  const { task, holds } = page;
  return (
    <>
      <div class="headline of-task">
        <p class="muted">
          <Badge tone={page.tone}>{page.state}</Badge> {task.title && <bdi class="id">{task.task_id}</bdi>}
        </p>
        <h1>
          <Text>{task.title ?? task.task_id}</Text>
        </h1>
      </div>
      <section class="card next" data-tone={page.tone} aria-label="Next">
        <p>{sentence(page.advice)}</p>
        <Command>{page.command}</Command>
      </section>
      <div class="columns">
        <div class="stack">
          <Verdict page={page} />
          <Evidence page={page} />
          <History page={page} />
        </div>
        <div class="stack">
          {holds.length > 0 && <Holds holds={holds} />}
          <Facts task={task} />
          <Files page={page} />
        </div>
      </div>
    </>
  );
}

function Files({ page: { files } }: { page: Page }): JSX.Element {
  return (
    <Card title="Files">
      <dl class="facts">
        {files.map(({ role, path, sha256 }) => (
          <div key={path}>
            <dt>{role}</dt>
            <dd>
              <code>{printable(path)}</code>
              {sha256 && <small title={sha256}>sha256 {sha256.slice(0, 12)}</small>}
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function History({ page: { history, earlierEvents } }: { page: Page }): JSX.Element {
  return (
    <Card title="History">
      <ol class="history">
        {history.map(({ seq, atMs, type, text }) => (
          <li key={seq}>
            <time dateTime={new Date(atMs).toISOString()}>{exactly(atMs)}</time>
            <strong>{type}</strong>
            <Text>{text}</Text>
          </li>
        ))}
      </ol>
      {earlierEvents > 0 && (
        <footer>
          <span>
            {numeral(earlierEvents)} earlier: see <code>watcher log</code>
          </span>
        </footer>
      )}
    </Card>
  );
}
