import type { JSX } from 'preact';
import type { TaskPage } from '../../views/task-page.js';
import { Link, taskHref } from '../navigation.js';
import { Card } from '../parts/card.js';
import { Badge } from '../parts/icon.js';
import { numeral, printable, Text } from '../parts/text.js';
import { exactly } from '../parts/time.js';
import { FactList, lines } from './facts.js';

export function Trouble({ page: { task, failure, crash } }: { page: TaskPage }): JSX.Element | null {
  const facts = {
    cause: task.cause && <code>{printable(task.cause)}</code>,
    failure,
    crashed: crash,
    'retry at': !task.waiting && task.retry_at && exactly(Date.parse(task.retry_at)),
  };
  if (!Object.values(facts).some(Boolean)) return null;
  return (
    <Card title="What went wrong">
      <FactList facts={facts} />
    </Card>
  );
}

export function Landing({ page: { task } }: { page: TaskPage }): JSX.Element | null {
  if (!task.landing?.reason) return null;
  const { at, reason, message, files, after } = task.landing;
  const facts = {
    why: message,
    failing: lines(task.failing_tests),
    conflicts: files.length > 1 && lines(files),
    'merged first':
      after.length > 0 &&
      after.map((id) => [
        <Link key={id} href={taskHref(id)}>
          {id}
        </Link>,
        ' ',
      ]),
    when: exactly(Date.parse(at)),
  };
  return (
    <Card title="Not landed" aside={<Badge tone="failed">{reason}</Badge>}>
      <FactList facts={facts} />
    </Card>
  );
}

export function Result({ page }: { page: TaskPage }): JSX.Element | null {
  const { result, task } = page;
  if (!result && !task.summary && !(task.remote && task.deliverable_ok)) return null;
  return (
    <Card title="Result">{result && 'parts' in result ? <Parts {...result} /> : <Unread page={page} />}</Card>
  );
}

export function Deliverables({ page: { deliverables } }: { page: TaskPage }): JSX.Element | null {
  if (deliverables.length === 0) return null;
  return (
    <Card title="Delivered files">
      {deliverables.map(({ path, bytes, start }) => (
        <details class="diff" key={path} open>
          <summary>
            <code>{printable(path)}</code>{' '}
            <small>{`${numeral(bytes)} ${bytes === 1 ? 'byte' : 'bytes'}`}</small>
          </summary>
          {'text' in start ? (
            <pre class="output">{printable(start.text) + (start.isCut ? '…' : '')}</pre>
          ) : (
            <footer>The file {start.problem}.</footer>
          )}
        </details>
      ))}
    </Card>
  );
}

function Parts({ parts, isCut }: Extract<TaskPage['result'], { parts: unknown }>): JSX.Element {
  const labelled = parts.filter(({ label }) => label !== '');
  const notes = parts.flatMap((part) => (part.label === '' ? part.lines : []));
  return (
    <>
      {parts.length === 0 && <p class="quiet">The result is empty.</p>}
      {notes.length > 0 && <div class="note">{lines(notes)}</div>}
      {labelled.length > 0 && (
        <dl class="facts">
          {labelled.map((part, index) => (
            <div key={index}>
              <dt>{printable(part.label)}</dt>
              <dd>{lines(part.lines) ?? <span class="muted">none</span>}</dd>
            </div>
          ))}
        </dl>
      )}
      {isCut && <footer>This is only its beginning. The file has the rest.</footer>}
    </>
  );
}

/** What the ledger has of a result whose file is not to be had. */
function Unread({ page: { result, task } }: { page: TaskPage }): JSX.Element {
  const where = task.remote ? `Its files are on ${printable(task.host ?? '')}.` : 'There is no result file.';
  return (
    <>
      {task.summary && (
        <p class="note">
          <Text>{task.summary}</Text>
        </p>
      )}
      <p class="quiet">{result && 'problem' in result ? `The result ${result.problem}.` : where}</p>
    </>
  );
}
