import type { Command } from 'commander';
import { closeStatusFor } from '../../domain/ledger/vocabulary.js';
import type { AdjudicateReport } from '../../index.js';
import type { Invocation } from '../command.js';
import { defineCommand, reporting } from '../command.js';
import { verdictLines } from '../screens/verdict-text.js';
import { interruptible } from '../signals.js';
import type { Screen } from '../terminal/terminal.js';
import { REPORT_FLAG, reportSource } from './verify.js';

const SKIPPED: Record<AdjudicateReport['skipped'][number]['reason'], string> = {
  still_at_work: 'its process is still running',
  interrupted:
    'it was interrupted, and its commits may be half of the work; resume it, or judge it by its id',
  no_evidence_asked:
    'it was asked for no evidence, and shows too little to be accepted; read it and close it',
  task_changed: 'it changed while it was being judged',
  other_host: 'its files are on another host, so judge it there',
  git_unavailable: 'git could not be asked about its branch',
};

export function addAdjudicate(program: Command): void {
  defineCommand(
    program,
    'adjudicate',
    'judge tasks, store the verdicts and close by them; exit 1 unless all are accepted',
    ['watcher adjudicate t1', 'watcher adjudicate --all'],
  )
    .argument('[id...]', 'the tasks')
    .option('--all', 'every detected task that was asked for evidence')
    .option('--recheck', 'run the check again, although a verdict on the same code is stored')
    .option(...REPORT_FLAG)
    .action(
      reporting(
        async ({ watcher, flags: { report, ...flags } }: Invocation<{ report?: string }>, ids: string[]) => {
          const source = await reportSource(report);
          return interruptible((signal) => watcher.adjudicate(ids, { ...flags, ...source, signal }));
        },
        describe,
      ),
    );
}

function outcomeOf({
  verdict,
  accepted,
  close_status,
  reasons,
}: AdjudicateReport['results'][number]): string {
  if (close_status)
    return `, closed${accepted || close_status === closeStatusFor(verdict) ? '' : ' earlier'} as ${close_status}`;
  if (verdict === 'needs_review') return ', still open: its owner has to decide';
  if (verdict === 'done') return ', still open: that was of an earlier commit';
  return reasons.every(({ code }) => code === 'pr_checks_pending')
    ? ' for now; nothing is stored'
    : ', still open: send it back to be mended';
}

function describe({ results, skipped, merged }: AdjudicateReport, screen: Screen): string[] {
  const lines = [
    ...results.flatMap((result) => [
      ...verdictLines(result, screen, outcomeOf(result)),
      ...(result.verdict === 'needs_review' && !result.accepted ? [`  Next: ${result.next_command}`] : []),
      ...(result.retry_command ? [`  To give the worker these reasons: ${result.retry_command}`] : []),
    ]),
    ...merged.map((id) => `${id}  recorded as merged`),
    ...skipped.map(({ task_id, reason }) => `${task_id}  not judged: ${SKIPPED[reason]}`),
  ];
  return lines.length > 0 ? lines : ['No task is ready to be judged.'];
}
