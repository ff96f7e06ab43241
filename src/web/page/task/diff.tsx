import type { JSX } from 'preact';
import { commandFor } from '../../../views/next-command.js';
import { plural } from '../../../views/text.js';
import { describeChanges } from '../../../views/wording.js';
import type { DiffView, FileDiff } from '../../views/diff.js';
import type { TaskPage } from '../../views/task-page.js';
import { useLive } from '../live.js';
import { Card } from '../parts/card.js';
import { Command } from '../parts/command.js';
import { numeral, printable, sentence } from '../parts/text.js';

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
  const tests = data.files.filter(({ isTest }) => isTest);
  const others = data.files.filter(({ isTest }) => !isTest);
  const command = commandFor('review', task.task_id, program);
  return (
    <>
      {tests.length > 0 && (
        <Card title="Changes to tests" aside={<span class="muted">And to the runner's settings</span>}>
          {tests.map((file) => (
            <File key={file.kind + file.name} file={file} command={`${command} --tests`} />
          ))}
        </Card>
      )}
      <Card title={tests.length > 0 ? 'Other changes' : 'Changes'} aside={tests.length === 0 && figures}>
        {others.length === 0 && <p class="quiet">There are none.</p>}
        {others.map((file) => (
          <File key={file.kind + file.name} file={file} command={command} />
        ))}
        {data.omitted > 0 && (
          <More command={`${command} --stat`}>{`And ${plural(data.omitted, 'more file')}.`}</More>
        )}
      </Card>
    </>
  );
}

function More({ command, children }: { command: string; children: string }): JSX.Element {
  return (
    <footer>
      <span>{children}</span>
      <Command>{command}</Command>
    </footer>
  );
}

function File({ file, command }: { file: FileDiff; command: string }): JSX.Element {
  const { name, kind, insertions, deletions, lines, isCut } = file;
  return (
    <details class="diff" open={!isCut && lines.length <= OPEN_LINES}>
      <summary>
        <code>{printable(name)}</code>{' '}
        <small>
          {kind} +{numeral(insertions)} -{numeral(deletions)}
        </small>
      </summary>
      <pre>
        {lines.map((line, index) => (
          <span key={index} data-kind={KINDS[line.charAt(0)]}>
            {`${printable(line)}\n`}
          </span>
        ))}
      </pre>
      {isCut && <More command={command}>This is only its beginning.</More>}
    </details>
  );
}
