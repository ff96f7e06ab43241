import { RULES } from '../../domain/gate/rules/rules.js';
import type { CheckRun, Trial } from '../../domain/ledger/events.js';
import { closeStatusFor } from '../../domain/ledger/vocabulary.js';
import type { CloseStatus, TaskStatus, Verdict, VerifyReport } from '../../index.js';
import type { NextAction } from '../../views/next-command.js';
import { commandAfterDetail, commandFor } from '../../views/next-command.js';
import { PLACES } from '../../views/verdict-report.js';

export interface VerdictView {
  readonly verdict: Verdict;
  readonly restsOn: string | null;
  /** A dry run is what `verify` says now, and an outdated verdict was stored before the worker wrote again. */
  readonly source: 'stored' | 'outdated' | 'dry_run';
  readonly reasons: { readonly code: string; readonly message: string; readonly fix?: string }[];
  readonly cautions: TaskStatus['verdict_cautions'];
  /** The commits that were checked. */
  readonly code: Trial['code'];
  readonly runs: (CheckRun & { readonly where: string })[];
  readonly observed: string[];
  readonly claimed: string[];
}

export interface NextStep {
  readonly advice: string;
  readonly command: string;
}

/** The actions that presume how the attempt went. */
const TAKES_IT_FOR: Partial<Record<NextAction, CloseStatus>> = {
  close_as_done: 'done',
  close_as_failure: 'failure',
  retry: 'failure',
};

/** The stored verdict while it stands, and otherwise the dry run's. Only a dry run knows the facts behind either. */
export function verdictView(task: TaskStatus, dryRun: VerifyReport | undefined): VerdictView | null {
  const { observed = [], claimed = [] } = dryRun ?? {};
  if (dryRun && (task.verdict === null || task.verdict_outdated))
    return {
      verdict: dryRun.verdict,
      restsOn: dryRun.rests_on,
      source: 'dry_run',
      reasons: dryRun.reasons,
      cautions: dryRun.cautions,
      ...checked(dryRun.trial),
      observed,
      claimed,
    };
  if (task.verdict === null) return null;
  return {
    verdict: task.verdict,
    restsOn: task.rests_on,
    source: task.verdict_outdated ? 'outdated' : 'stored',
    reasons: task.verdict_reasons.map((reason) => ({
      ...reason,
      fix: RULES.find(({ code }) => code === reason.code)?.fix,
    })),
    cautions: task.verdict_cautions,
    ...checked(task.verdict_trial),
    observed,
    claimed,
  };
}

function checked(trial: Trial | null): Pick<VerdictView, 'code' | 'runs'> {
  return {
    code: trial?.code,
    runs: (trial?.runs ?? []).map((run) => ({ ...run, where: PLACES[run.place] })),
  };
}

/** `status` offers its command without asking the gate. Above a verdict, it must not say the opposite. */
export function nextStep(task: TaskStatus, verdict: VerdictView | null, program: string): NextStep {
  const { task_id, next_action } = task;
  if (task.standing === 'rejected' && next_action !== 'retry')
    return { advice: task.advice, command: commandFor('record', task_id, program) };
  const offered = TAKES_IT_FOR[next_action];
  if (offered && verdict?.source === 'dry_run' && closeStatusFor(verdict.verdict) !== offered)
    return {
      advice: `the gate's verdict would be ${verdict.verdict}; read why, then have it stored`,
      command: commandFor('adjudicate', task_id, program),
    };
  return { advice: task.advice, command: commandAfterDetail(task, program) };
}
