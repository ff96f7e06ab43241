import { shortPath } from '../../system/workspace/find-workspace.js';
import type { Group } from '../../views/groups.js';
import type { TaskStatus } from '../../views/task-status.js';
import { oneLine } from '../../views/text.js';
import type { Colour, Screen } from './terminal.js';

export function taskPath({ remote, host }: TaskStatus, path: string): string {
  return oneLine(remote ? `${host}:${path}` : shortPath(process.cwd(), path));
}

export const COLOURS: Record<Group, Colour> = {
  needs_answer: 'yellow',
  crashed_with_deliverable: 'magenta',
  needs_review: 'yellow',
  awaiting_adjudication: 'cyan',
  failed_or_crashed: 'red',
  done_not_closed: 'green',
  stalled: 'yellow',
  not_started: 'yellow',
  waiting: 'dim',
  pending: 'dim',
  closed: 'dim',
};

export function paintedState(task: TaskStatus, screen: Screen): string {
  return screen.paint(COLOURS[task.group], task.state);
}
