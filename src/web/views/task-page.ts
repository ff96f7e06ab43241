import { assert } from '../../domain/errors.js';
import { RULES } from '../../domain/gate/rules/rules.js';
import type { EventOf } from '../../domain/ledger/events.js';
import type { Hold, LedgerEvent, StatusReport, TaskStatus, Verdict, VerifyReport } from '../../index.js';
import { commandAfterDetail } from '../../views/next-command.js';
import { oneLine } from '../../views/text.js';
import { adviceFor, describeEvent, failureOf } from '../../views/wording.js';
import { printableHold } from './overview.js';
import { recentAttempts } from './recent.js';
import { openRow, type TaskRow } from './task-row.js';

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

export interface VerdictView {
  readonly verdict: Verdict;
  readonly basis: TaskStatus['verdict_basis'];
  /** A dry run is what `verify` says now, and an outdated verdict was stored before the worker wrote again. */
  readonly source: 'stored' | 'outdated' | 'dry_run';
  readonly reasons: { readonly code: string; readonly message: string; readonly fix?: string }[];
  readonly cautions: TaskStatus['verdict_cautions'];
  readonly observed: string[];
  readonly claimed: string[];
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
    history: history.slice(-MOST.events).map(stepOf).reverse(),
    earlierEvents: Math.max(history.length - MOST.events, 0),
    holds: holds.map(printableHold),
    warnings: [...task.warnings, ...warnings].map(oneLine),
  };
}

function stepOf(event: LedgerEvent): Step {
  return { seq: event.seq, atMs: Date.parse(event.at), type: event.type, text: describeEvent(event) };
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

/** The stored verdict while it stands, and otherwise the dry run's. Only a dry run knows the facts behind either. */
function verdictView(task: TaskStatus, dryRun: VerifyReport | undefined): VerdictView | null {
  const { observed = [], claimed = [] } = dryRun ?? {};
  if (dryRun && (task.verdict === null || task.verdict_outdated))
    return {
      verdict: dryRun.verdict,
      basis: dryRun.basis,
      source: 'dry_run',
      reasons: dryRun.reasons,
      cautions: dryRun.cautions,
      observed,
      claimed,
    };
  if (task.verdict === null) return null;
  return {
    verdict: task.verdict,
    basis: task.verdict_basis,
    source: task.verdict_outdated ? 'outdated' : 'stored',
    reasons: task.verdict_reasons.map((reason) => ({
      ...reason,
      fix: RULES.find(({ code }) => code === reason.code)?.fix,
    })),
    cautions: task.verdict_cautions,
    observed,
    claimed,
  };
}
