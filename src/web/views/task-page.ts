import { hasFailed } from '../../domain/gate/last-runs.js';
import type { EventOf } from '../../domain/ledger/events.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { LIMITS } from '../../domain/limits.js';
import type { StatusReport, TaskStatus, VerifyReport } from '../../index.js';
import type { Dossier } from '../../views/dossier.js';
import { describeEvent } from '../../views/event-words.js';
import { oneLine } from '../../views/text.js';
import { failureOf } from '../../views/wording.js';
import { type EarlierAttemptView, earlierAttemptView } from './earlier-attempt.js';
import type { TaskFile } from './files.js';
import { type HoldView, holdView } from './holds.js';
import { eventsOfAttempt, taskIn } from './one-task.js';
import { pastAttempts } from './recent.js';
import { type ResultView, resultView } from './result.js';
import { rowOf, type TaskRow } from './task-row.js';
import { type NextStep, nextStep, type VerdictView, verdictView } from './verdict.js';

interface Step {
  readonly seq: number;
  readonly atMs: number;
  readonly type: string;
  readonly text: string;
}

export interface ReceiptView extends EventOf<'receipt'> {
  readonly tone: TaskRow['tone'];
}

/** The end of a list that may be long. */
export interface Latest<Item> {
  readonly items: Item[];
  readonly earlier: number;
}

export interface TaskPage extends NextStep, Pick<Dossier, 'log' | 'checkLog' | 'deliverables'> {
  readonly workspace: string;
  readonly program: string;
  readonly task: TaskStatus;
  readonly state: string;
  readonly tone: TaskRow['tone'];
  readonly failure: string;
  readonly crash: string;
  readonly result: ResultView | undefined;
  readonly files: (TaskFile & { readonly isMissing: boolean })[];
  /** Of the current attempt. */
  readonly receipts: Latest<ReceiptView>;
  readonly verdict: VerdictView | null;
  readonly earlierAttempts: Latest<EarlierAttemptView>;
  readonly delegate: TaskRow | undefined;
  readonly children: TaskRow[];
  /** It may have older children than those. */
  readonly hasManyChildren: boolean;
  readonly history: Latest<Step>;
  readonly holds: HoldView[];
  readonly warnings: string[];
}

interface Sources {
  readonly workspace: string;
  readonly program: string;
  readonly report: StatusReport;
  readonly files: readonly TaskFile[];
  readonly dossier: Dossier;
  readonly dryRun: VerifyReport | undefined;
}

const MOST = { events: 200, receipts: 50, attempts: 20 };

export function taskPage({ workspace, program, report, files, dossier, dryRun }: Sources): TaskPage {
  const { history = [], holds, warnings } = report;
  const task = taskIn(report);
  const earlier = pastAttempts(history).filter(({ isLatest }) => !isLatest);
  const { state, tone } = rowOf(task);
  const verdict = verdictView(task, dryRun);
  const receipts = eventsOfAttempt(report).filter((event) => event.type === 'receipt');
  return {
    workspace,
    program,
    task,
    state,
    tone,
    ...nextStep(task, verdict, program),
    failure: failureOf(task),
    crash: task.crash ? (dossier.crash ?? whyCrashed(task)) : '',
    result: dossier.result && resultView(dossier.result),
    log: dossier.log,
    checkLog: dossier.checkLog,
    deliverables: dossier.deliverables,
    files: files.map((file) => ({ ...file, isMissing: dossier.missingPaths.includes(file.path) })),
    receipts: latest(receipts, MOST.receipts, receiptView),
    verdict,
    earlierAttempts: latest(earlier, MOST.attempts, earlierAttemptView),
    delegate: dossier.delegate && rowOf(dossier.delegate),
    children: dossier.children.map((child) => rowOf(child)),
    hasManyChildren: dossier.children.length >= LIMITS.childrenOfATask,
    history: latest(history, MOST.events, stepOf),
    holds: holds.map((hold) => holdView(hold, program)),
    warnings: [...task.warnings, ...warnings].map(oneLine),
  };
}

function latest<Item, View>(
  items: readonly Item[],
  most: number,
  viewOf: (item: Item) => View,
): Latest<View> {
  return { items: items.slice(-most).map(viewOf), earlier: Math.max(items.length - most, 0) };
}

/** For a crash of which this machine has no marker. */
function whyCrashed({ remote, host }: TaskStatus): string {
  return remote ? `see its files on ${host}` : 'its process ended, and left no marker to say how';
}

function stepOf(event: StoredEvent): Step {
  return { seq: event.seq, atMs: Date.parse(event.at), type: event.type, text: describeEvent(event) };
}

/** Red only for what the gate takes as a failure, which a search that found nothing is not. */
function receiptView(event: EventOf<'receipt'>): ReceiptView {
  const receipt = { command: event.command, exitCode: event.exit_code, okExits: event.ok_exit ?? [] };
  if (hasFailed({ ...receipt, receipt, verifies: false })) return { ...event, tone: 'failed' };
  return { ...event, tone: event.exit_code === 0 ? 'succeeded' : 'other' };
}
