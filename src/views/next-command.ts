import type { Group } from './groups.js';
import { oneLine, shellWord } from './text.js';

/** What can be offered as a task's next step. */
export type NextAction =
  | 'answer'
  | 'adjudicate'
  | 'verify'
  | 'close_as_done'
  | 'close_as_failure'
  | 'record'
  | 'retry'
  | 'resume'
  | 'cancel'
  | 'inspect'
  | 'wait'
  | 'review'
  | 'land'
  | 'init'
  | 'read_log';

export const ANSWER_PLACEHOLDER = 'TEXT';

const COMMANDS: Record<NextAction, (id: string) => string> = {
  answer: (id) => `answer ${id} ${ANSWER_PLACEHOLDER}`,
  adjudicate: (id) => `adjudicate ${id}`,
  verify: (id) => `verify ${id}`,
  close_as_done: (id) => `close ${id} --status done`,
  close_as_failure: (id) => `close ${id} --status failure`,
  record: (id) => `record ${id}`,
  retry: (id) => `retry ${id}`,
  resume: () => 'resume',
  cancel: (id) => `cancel ${id}`,
  inspect: (id) => `status ${id}`,
  wait: (id) => `wait ${id} --timeout 10m`,
  review: (id) => `diff ${id}`,
  land: (id) => `land ${id}`,
  init: () => 'init',
  read_log: (id) => `log ${id}`,
};

/** The part of a task's status that says what is offered. */
interface Offer {
  readonly task_id: string;
  readonly group: Group;
  readonly next_action: NextAction;
  readonly next_command: string;
  readonly remote: boolean;
  readonly host: string | null;
}

/** `program` is how the reader starts `watcher`. */
export function commandFor(
  action: NextAction,
  taskId: string,
  program: string,
  flags: readonly string[] = [],
): string {
  return [program, COMMANDS[action](shellWord(taskId)), ...flags].join(' ');
}

/** For a reader from whose folder `program` alone would find another workspace. */
export function withWorkspace(program: string, root: string): string {
  return `${program} -C ${shellWord(root)}`;
}

/** The gate and git work only on the task's own host. */
export function needsItsHost(offer: Pick<Offer, 'next_action'>): boolean {
  return isLeftToGate(offer) || offer.next_action === 'review' || offer.next_action === 'land';
}

export function isLeftToGate({ next_action }: Pick<Offer, 'next_action'>): boolean {
  return next_action === 'verify' || next_action === 'adjudicate';
}

/** The next command, for a person. A gate command is annotated with the host on which it must run. */
export function commandToCopy(task: Offer): string {
  return task.next_command + (task.remote && needsItsHost(task) ? ` # on ${oneLine(task.host ?? '')}` : '');
}

/** For the page that shows one task, where `inspect` would lead back to that page. */
export function commandAfterDetail(task: Offer, program: string): string {
  if (task.next_action !== 'inspect' || task.group === 'closed') return commandToCopy(task);
  return commandFor(task.group === 'needs_answer' ? 'read_log' : 'record', task.task_id, program);
}
