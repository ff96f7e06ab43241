import type { StatusReport, TaskStatus } from '../../index.js';
import { commandAfterDetail } from '../../views/next-command.js';
import { age, oneLine } from '../../views/text.js';
import { adviceFor, describeEvent, failureOf } from '../../views/wording.js';
import { paintedState } from '../terminal/colours.js';
import { wrap } from '../terminal/layout.js';
import { localTime } from '../terminal/local-time.js';
import { displayPath, taskPath } from '../terminal/paths.js';
import type { Screen } from '../terminal/terminal.js';

const LABEL_WIDTH = 12;

/** `watcher status ID`: what the task is, what its files say, what has happened to it, and what to do. */
export function taskDetail(
  task: TaskStatus,
  { history = [], holds }: StatusReport,
  program: string,
  screen: Screen,
): string[] {
  const when = (time: string | null): string | null =>
    time && `${localTime(time)} (${age(time, Date.now())} ago)`;
  const shown = (path: string): string => taskPath(task, path);
  const facts: Record<string, string | null | false | string[]> = {
    title: task.title,
    agent: task.agent,
    team: task.team,
    branch: task.branch,
    series: task.series,
    parent: task.parent,
    diagnoses: task.diagnosis && [
      `the series ${task.diagnosis.series}, last found empty by ${task.diagnosis.last_task_id}`,
      ...task.diagnosis.scope.map(
        (path) => `scope: ${[displayPath(path), task.diagnosis?.pattern].filter(Boolean).join(', ')}`,
      ),
      `newest item: ${when(task.diagnosis.newest_item_at) ?? 'none known'}`,
    ],
    attempt: String(task.attempt),
    dispatched: when(task.dispatched_at),
    deadline: task.deadline_at && localTime(task.deadline_at),
    host: task.host,
    process: task.pid !== null && String(task.pid),
    session: task.session,
    folder: task.work_dir,
    log: task.log_path && shown(task.log_path),
    expects: task.expected_result_paths.map(shown),
    'left over': task.stale_paths.map(displayPath),
    detected: task.detected && [task.status_detected, when(task.marker_at)].filter(Boolean).join(', '),
    delivered: task.deliverable_ok ? 'yes' : 'no',
    crashed: task.crash && 'yes',
    failure: failureOf(task),
    PR: task.pr_url,
    check: task.check,
    verdict: task.verdict && [
      task.verdict + (task.verdict_outdated ? ' (outdated)' : ''),
      ...task.verdict_reasons.map(({ code, message }) => `${code}: ${message}`),
    ],
    read: task.read_path && shown(task.read_path),
    closed:
      task.closed_at &&
      [task.close_status, task.close_kind, task.verified && 'verified', when(task.closed_at)]
        .filter(Boolean)
        .join(', '),
    note: task.close_note,
    held: holds.map(({ message }) => message),
    warning: task.warnings,
  };
  const field = (label: string, value: string): string[] => {
    const lines = wrap(oneLine(value), { ...screen, columns: screen.columns - LABEL_WIDTH }, 0);
    return lines.map(
      (line, index) => screen.paint('dim', (index === 0 ? label : '').padEnd(LABEL_WIDTH)) + line,
    );
  };

  const events = history.map(
    (event) => `${localTime(event.at)}  ${event.type.padEnd(8)}  ${describeEvent(event)}`,
  );
  const next = task.open ? ['', `Next: ${adviceFor(task)}.`, `  ${commandAfterDetail(task, program)}`] : [];
  return [
    ...wrap(`${screen.paint('bold', task.task_id)}  ${paintedState(task, screen)}`, screen),
    '',
    ...Object.entries(facts).flatMap(([label, values]) =>
      [values || []].flat().flatMap((value, index) => field(index === 0 ? label : '', value)),
    ),
    '',
    ...[...events, ...next].flatMap((line) => wrap(line, screen)),
  ];
}
