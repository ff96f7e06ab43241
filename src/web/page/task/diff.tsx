import type { JSX } from 'preact';
import { commandFor } from '../../../views/next-command.js';
import { describeChanges } from '../../../views/wording.js';
import type { DiffView, FileDiff } from '../../views/diff.js';
import type { TaskPage } from '../../views/task-page.js';
import { useLive } from '../live.js';
import { Card } from '../parts/card.js';
import { Command } from '../parts/command.js';
import { printable, sentence } from '../parts/text.js';

/** A longer one, such as a lock file's, begins folded. */
const OPEN_LINES = 150;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

export function Diff({ page: { task, program } }: { page: TaskPage }): JSX.Element {
  const { data, problem } = useLive<DiffView>(`/data/tasks/${encodeURIComponent(task.task_id)}/diff`);
  const figures = task.changes && <span class="muted">{describeChanges(task.changes)}</span>;
  if (!data || 'problem' in data) {
    return (
      <Card title="Changes" aside={figures}>
        <p class="quiet">
          {data ? printable(sentence(data.problem)) : problem ? 'Not available.' : 'Asking git…'}
        </p>
      </Card>
    );
  }
  return (
    <Card title="Changes" aside={figures}>
      {data.files.length === 0 && <p class="quiet">Nothing has changed.</p>}
      {data.files.map((file) => (
        <File key={file.name} {...file} />
      ))}
      {data.isCut && (
        <footer>
          <span>This is only the beginning.</span>
          <Command>{commandFor('review', task.task_id, program)}</Command>
        </footer>
      )}
    </Card>
  );
}

function File({ name, lines }: FileDiff): JSX.Element {
  return (
    <details class="diff" open={lines.length <= OPEN_LINES}>
      <summary>
        <code>{printable(name)}</code>
      </summary>
      <pre>
        {lines.map((line, index) => (
          <span key={index} data-kind={KINDS[line.charAt(0)]}>
            {`${printable(line)}\n`}
          </span>
        ))}
      </pre>
    </details>
  );
}
