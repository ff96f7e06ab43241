import type { JSX } from 'preact';
import type { TaskPage as Page } from '../../views/task-page.js';
import { Frame } from '../frame.js';
import { Holds } from '../holds.js';
import { useLive } from '../live.js';
import { Link, lastList } from '../navigation.js';
import { Card } from '../parts/card.js';
import { Command } from '../parts/command.js';
import { Badge, Icon } from '../parts/icon.js';
import { printable, sentence, Text } from '../parts/text.js';
import { TaskRows } from '../task-rows.js';
import { Deliverables, Landing, Result, Trouble } from './delivery.js';
import { Diff } from './diff.js';
import { Evidence, Verdict } from './evidence.js';
import { Facts } from './facts.js';
import { EarlierAttempts, History } from './history.js';
import { Output } from './output.js';

export function TaskPage({ id }: { id: string }): JSX.Element {
  const live = useLive<Page>(`/data/tasks/${encodeURIComponent(id)}`);
  const isUnknown = live.problem?.code === 'unknown_task' || live.problem?.code === 'bad_input';
  return (
    <Frame
      title={id}
      question={live.data?.task.question}
      live={isUnknown ? { data: { workspace: '', warnings: [] } } : live}
    >
      <Link {...lastList()} class="back">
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
  const isRunning = task.open && !task.detected && !task.crash;
  // While it grows it is above the diff, which would push it away.
  const log = <Output title="Log" excerpt={page.log} isGrowing={isRunning} />;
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
        <p>
          {sentence(page.advice)
            .split('`')
            .map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}
        </p>
        <Command>{page.command}</Command>
      </section>
      <div class="columns">
        <div class="stack">
          {task.question && (
            <Card title="Question" id="question">
              <p class="note">
                <Text>{task.question}</Text>
              </p>
            </Card>
          )}
          <Trouble page={page} />
          <Landing page={page} />
          {page.delegate && (
            <Card title="Delegated to">
              <TaskRows rows={[page.delegate]} />
            </Card>
          )}
          <Verdict page={page} />
          <Result page={page} />
          <Deliverables page={page} />
          {isRunning && log}
          {(task.changes || task.base) && <Diff page={page} />}
          <Output
            title="Output of the check"
            excerpt={page.checkLog}
            remark={task.verdict_outdated && 'Of the work before it changed'}
          />
          {!isRunning && log}
          <Children page={page} />
          <EarlierAttempts page={page} />
          <Evidence page={page} />
        </div>
        <div class="stack">
          {holds.length > 0 && <Holds holds={{ items: holds, total: holds.length }} />}
          <Facts task={task} />
          <Files page={page} />
          <History page={page} />
        </div>
      </div>
    </>
  );
}

function Children({ page: { children, hasManyChildren } }: { page: Page }): JSX.Element | null {
  if (children.length === 0) return null;
  return (
    <Card title="Children" aside={hasManyChildren && <span class="muted">The latest {children.length}</span>}>
      <TaskRows rows={children} />
    </Card>
  );
}

function Files({ page: { files } }: { page: Page }): JSX.Element {
  return (
    <Card title="Files">
      <dl class="facts">
        {files.map(({ role, path, sha256, isMissing }) => (
          <div key={path} class={isMissing ? 'missing' : undefined}>
            <dt>{role}</dt>
            <dd>
              <code>{printable(path)}</code> {isMissing && <span class="tag">not there</span>}
              {sha256 && <small title={sha256}>sha256 {sha256.slice(0, 12)}</small>}
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
