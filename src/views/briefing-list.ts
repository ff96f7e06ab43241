import { isSameHost } from '../domain/input/names.js';
import { agenda, byRepository } from './agenda.js';
import { commandFor, needsItsHost } from './next-command.js';
import { repoNamer } from './repos.js';
import type { SilentHost } from './silent-hosts.js';
import { hostName } from './silent-hosts.js';
import { pathToRead, reasonCodes, type TaskStatus } from './task-status.js';
import { age, capitalised, quote, shellWord, some, wordOrQuote } from './text.js';
import { needsOwner, TOPIC_LABELS } from './topics.js';
import { changesInWords, isDoubted, messageOfLeave, verdictInWords, waitInWords } from './wording.js';

export interface BriefingStyle {
  readonly maxBytes: number;
  readonly nowMs: number;
  readonly workspace: string;
  /** How the reader starts `watcher`. */
  readonly program: string;
  /** The tasks are only those that the reader has not heard of. */
  readonly onlyNews?: boolean;
  /** Whether another session has dispatched the task, and may still deal with it. */
  isAnothers?(task: TaskStatus): boolean;
  /** A path as the reader would type it. */
  shortPath(absolutePath: string): string;
}

/** How much a task's line says: what is the matter; its title and its changes; and what its worker reports. */
type Detail = 'bare' | 'full' | 'with_result';

const MAX_CHARS = { name: 40, title: 80, question: 400, summary: 160, reason: 120, warning: 200, path: 400 };
const MAX_CODES = 6;
/** Stands for each task's id in a heading. */
const ANY_ID = 'ID';

/** A briefing's tasks. Those that call for the same step stand under one heading, which gives that step once. */
export class BriefingList {
  readonly #groups: TaskStatus[][];
  /** In the order in which they are given room. */
  readonly #steps: [TaskStatus, Detail][];
  /** A briefing is tried at many lengths, so each text is worked out once. */
  readonly #texts = new Map<string, string>();
  readonly #silent: readonly SilentHost[];
  readonly #style: BriefingStyle;
  readonly #repoOf: (task: TaskStatus) => string;

  constructor(tasks: readonly TaskStatus[], silent: readonly SilentHost[], style: BriefingStyle) {
    this.#silent = silent;
    this.#style = style;
    this.#repoOf = repoNamer(tasks, style.workspace);
    const groups = new Map<string, TaskStatus[]>();
    for (const task of agenda(tasks).flatMap((section) => section.tasks)) {
      // An id that the shell needs quoted cannot be put in the place of `ID`.
      const id = shellWord(task.task_id) === task.task_id ? ANY_ID : task.task_id;
      const key = [task.topic, task.advice, this.#next(task, id)].join();
      const group = groups.get(key) ?? [];
      groups.set(key, group);
      group.push(task);
    }
    this.#groups = [...groups.values()];
    this.#steps = stepsFor(this.#groups);
  }

  get steps(): number {
    return this.#steps.length;
  }

  /** The list as it is after so many steps, each of which adds a task or says more of one. */
  after(steps: number): { lines: string[]; ids: string[] } {
    const details = new Map(this.#steps.slice(0, steps));
    const shown = this.#groups.map((group) =>
      byRepository(
        group.filter((task) => details.has(task)),
        this.#repoOf,
      ),
    );
    return {
      lines: shown.flatMap((group) => this.#linesOf(group, details)),
      ids: shown.flat().map(({ task_id }) => task_id),
    };
  }

  #linesOf(group: readonly TaskStatus[], details: ReadonlyMap<TaskStatus, Detail>): string[] {
    const [first, second] = group;
    if (!first) return [];
    const heading = `${capitalised(TOPIC_LABELS[first.topic])} (${first.advice})`;
    const line = (task: TaskStatus, ...more: (string | undefined)[]): string =>
      [this.#describe(task, details.get(task)), ...more].filter(Boolean).join('; ');
    if (!second) return [`${heading}:`, line(first, this.#read(first), this.#next(first, first.task_id))];

    const paths = new Set(group.map((task) => this.#read(task, ANY_ID)));
    const [read] = paths.size === 1 ? paths : [];
    return [
      [heading, read, this.#next(first, ANY_ID)].filter(Boolean).join('; '),
      ...group.map((task) => line(task, read ? undefined : this.#read(task))),
    ];
  }

  #next(task: TaskStatus, id: string): string {
    const { program } = this.#style;
    const canLand = task.topic === 'can_land';
    const action = canLand ? 'land' : task.next_action;
    const command =
      canLand && id === ANY_ID ? `${program} land` : commandFor(action, id, program, task.next_flags);
    return `next${task.remote && needsItsHost(task) ? ', there' : ''}: ${command}`;
  }

  #read(task: TaskStatus, id = task.task_id): string | undefined {
    const path = pathToRead(task);
    if (path === null) return undefined;
    return this.#once(`read ${id} ${task.task_id}`, () => {
      const short = task.remote ? path : this.#style.shortPath(path);
      const named = short.replace(`/${task.task_id}.`, () => `/${id}.`);
      return `read ${wordOrQuote(named, MAX_CHARS.path)}${task.remote ? ' there' : ''}`;
    });
  }

  #describe(task: TaskStatus, detail: Detail = 'bare'): string {
    return this.#once(`${detail} ${task.task_id}`, () =>
      this.#factsOf(task, detail).filter(Boolean).join('; '),
    );
  }

  #once(key: string, workOut: () => string): string {
    const text = this.#texts.get(key) ?? workOut();
    this.#texts.set(key, text);
    return text;
  }

  #factsOf(task: TaskStatus, detail: Detail): Words {
    const { nowMs, isAnothers } = this.#style;
    const isFull = detail !== 'bare';
    const repo = this.#repoOf(task);
    const host = task.remote ? task.host : null;
    const about = [
      repo && `in ${name(repo)}`,
      task.agent === null ? 'no agent' : name(task.agent),
      `${age(task.dispatched_at, nowMs)} old`,
      task.stalled && task.last_activity_at && `last active ${age(task.last_activity_at, nowMs)} ago`,
      task.attempt > 1 && `attempt ${task.attempt}`,
      host && `on ${hostName(host)}`,
      isAnothers?.(task) && "another session's",
    ].filter(Boolean);
    const title = isFull && task.title && quote(task.title, MAX_CHARS.title);
    const isSilent = host && this.#silent.some((each) => isSameHost(each.host, host));
    return [
      `- ${task.task_id} (${about.join(', ')})${title ? ` ${title}` : ''}`,
      task.question && `asks ${quote(task.question, MAX_CHARS.question)}`,
      detail === 'with_result' && task.summary && `says ${quote(task.summary, MAX_CHARS.summary)}`,
      isFull ? changesInWords(task) : task.changes?.conflicts && 'conflicts',
      ...ofVerdict(task),
      ...ofTrouble(task),
      isSilent && 'its host is silent, so this may be out of date',
    ];
  }
}

type Words = (string | false | null | undefined)[];

/**
 * Every task that needs someone is named before any is described, and the groups take turns, so that a long one
 * pushes no other out. Work under way can be hundreds of tasks that ask for nothing, so it comes after that.
 */
function stepsFor(groups: readonly TaskStatus[][]): [TaskStatus, Detail][] {
  const inTurns = groups
    .flatMap((group) => group.map((task, turn) => ({ task, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ task }) => task);
  const urgent = inTurns.filter(({ topic }) => needsOwner(topic));
  const underWay = inTurns.filter(({ topic }) => !needsOwner(topic));
  const reporting = inTurns.filter(({ summary, question }) => summary && question === null);
  const at = (detail: Detail, tasks: TaskStatus[]): [TaskStatus, Detail][] =>
    tasks.map((task) => [task, detail]);
  return [
    ...at('bare', urgent),
    ...at('full', urgent),
    ...at('full', underWay),
    ...at('with_result', reporting),
  ];
}

function ofVerdict(task: TaskStatus): Words {
  const { standing, verdict, verdict_outdated, rests_on, failing_tests, landing } = task;
  const message = messageOfLeave(task);
  const mended = task.detected
    ? `${verdict === 'rejected' ? 'rejected' : 'judged'} earlier, and to be judged afresh`
    : 'sent back to be mended';
  return [
    (['judged', 'needs_review'].includes(standing) || isDoubted(task)) && verdictInWords(task),
    standing === 'rejected' && `rejected for ${reasonCodes(task).slice(0, MAX_CODES).map(name).join(', ')}`,
    !task.open && rests_on && task.verdict_basis !== 'check' && `accepted on ${rests_on}`,
    landing?.reason &&
      `left for ${landing.reason}${landing.files.length > 0 ? ` in ${some(landing.files, name)}` : ''}`,
    message && quote(message, MAX_CHARS.warning),
    failing_tests.length > 0 && `failing ${some(failing_tests, (test) => quote(test, MAX_CHARS.title))}`,
    ...task.verdict_cautions.slice(0, MAX_CODES).map(({ code }) => `caution ${name(code)}`),
    verdict_outdated && (task.open ? mended : 'changed since it was accepted'),
  ];
}

function ofTrouble(task: TaskStatus): Words {
  const { kind, reason, exit_code } = task.failure ?? {};
  const {
    cause,
    warnings: [warning],
  } = task;
  return [
    task.open && task.crash && !cause && 'crashed',
    task.state === 'done+failure' && 'marked both done and failed',
    cause && !reasonCodes(task).includes(cause) && `cause ${name(cause)}`,
    task.waiting ? waitInWords(task.waiting, String) : task.retry_at && `retry at ${task.retry_at}`,
    reason && `reason ${quote(reason, MAX_CHARS.reason)}`,
    kind && `kind ${quote(kind, MAX_CHARS.name)}`,
    typeof exit_code === 'number' && `exit code ${exit_code}`,
    warning && task.topic !== 'merge_unknown' && `warning ${quote(warning, MAX_CHARS.warning)}`,
  ];
}

function name(text: string): string {
  return wordOrQuote(text, MAX_CHARS.name);
}
