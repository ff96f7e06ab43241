import { assert } from '../../domain/errors.js';
import type { EventOf } from '../../domain/ledger/events.js';
import type { Hold, LedgerEvent, StatusReport, TaskStatus, VerifyReport } from '../../index.js';
import { commandAfterDetail } from '../../views/next-command.js';
import { oneLine } from '../../views/text.js';
import { adviceFor, describeEvent, failureOf } from '../../views/wording.js';
import { printableHold } from './overview.js';
import { recentAttempts } from './recent.js';
import { openRow, type TaskRow } from './task-row.js';
import { type VerdictView, verdictView } from './verdict.js';

export interface TaskFile {
  readonly role: 'read this' | 'log' | 'left over' | 'judged' | 'expected';
  /** Relative to the workspace if inside it. */
  readonly path: string;
  readonly sha256?: string;
}

interface Step {
  readonly seq: number;
  readonly atMs: number;
  readonly type: string;
  readonly text: string;
}

export interface TaskPage {
  readonly workspace: string;
  readonly task: TaskStatus;
  readonly state: string;
  readonly tone: TaskRow['tone'];
  readonly advice: string;
  readonly command: string;
  readonly failure: string;
  readonly files: TaskFile[];
  /** Of the current attempt. */
  readonly receipts: EventOf<'receipt'>[];
  readonly verdict: VerdictView | null;
  /** The latest first. */
  readonly history: Step[];
  readonly earlierEvents: number;
  readonly holds: Hold[];
  readonly warnings: string[];
}

const MOST = { events: 200, receipts: 50 };

export function taskPage(
  { tasks, history = [], holds, warnings }: StatusReport,
  dryRun: VerifyReport | undefined,
  workspace: string,
  program: string,
): TaskPage {
  const [task] = tasks;
  assert(task, 'the status of one task has that task');
  const ofAttempt = history.filter((event) => 'attempt' in event && event.attempt === task.attempt);
  const { state, tone } = openRow(task);
  const result = task.open
    ? undefined
    : recentAttempts(history).attempts.find(({ isLatest }) => isLatest)?.result;
  return {
    workspace,
    task,
    state,
    tone: result ?? tone,
    advice: adviceFor(task),
    command: commandAfterDetail(task, program),
    failure: failureOf(task),
    files: filesOf(task, ofAttempt, workspace),
    receipts: ofAttempt.filter((event) => event.type === 'receipt').slice(-MOST.receipts),
    verdict: verdictView(task, dryRun),
    history: history
      .slice(-MOST.events)
      .map((event) => ({
        seq: event.seq,
        atMs: Date.parse(event.at),
        type: event.type,
        text: describeEvent(event),
      }))
      .reverse(),
    earlierEvents: Math.max(history.length - MOST.events, 0),
    holds: holds.map(printableHold),
    warnings: [...task.warnings, ...warnings].map(oneLine),
  };
}

/** Each path once, in the role that says most about it. */
function filesOf(task: TaskStatus, events: readonly LedgerEvent[], workspace: string): TaskFile[] {
  const judged = events.findLast((event) => event.type === 'verdict')?.artifacts ?? [];
  const roles: [TaskFile['role'], (string | null)[]][] = [
    ['read this', [task.read_path]],
    ['log', [task.log_path]],
    ['left over', task.stale_paths],
    ['judged', judged.map(({ path }) => path)],
    ['expected', task.expected_result_paths],
  ];
  const files = new Map<string, TaskFile>();
  for (const [role, paths] of roles) {
    for (const given of paths.flatMap((path) => path ?? [])) {
      const path = given.startsWith(`${workspace}/`) ? given.slice(workspace.length + 1) : given;
      const sha256 = judged.find((artifact) => artifact.path === path)?.sha256;
      if (!files.has(path)) files.set(path, { role, path, sha256 });
    }
  }
  return [...files.values()];
}
