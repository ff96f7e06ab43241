import type { TaskStatus } from '../../index.js';
import type { Group } from '../../views/groups.js';
import { stateOf } from '../../views/wording.js';
import type { Colour, Screen } from './terminal.js';

export const COLOURS: Record<Group, Colour> = {
  crashed_with_deliverable: 'magenta',
  awaiting_adjudication: 'cyan',
  failed_or_crashed: 'red',
  done_not_closed: 'green',
  stalled: 'yellow',
  not_started: 'yellow',
  pending: 'dim',
  closed: 'dim',
};

export function paintedState(task: TaskStatus, screen: Screen): string {
  return screen.paint(COLOURS[task.group], stateOf(task));
}
