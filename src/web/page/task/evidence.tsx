import type { JSX } from 'preact';
import type { Verdict as Word } from '../../../domain/ledger/vocabulary.js';
import { capitalised, plural, span } from '../../../views/text.js';
import type { ReceiptView, TaskPage } from '../../views/task-page.js';
import type { Tone } from '../../views/task-row.js';
import type { VerdictView } from '../../views/verdict.js';
import { Card } from '../parts/card.js';
import { Badge } from '../parts/icon.js';
import { printable, Text } from '../parts/text.js';
import { FactList, lines } from './facts.js';
import { Earlier } from './history.js';

const TONES: Record<Word, Tone> = {
  done: 'succeeded',
  zero_source: 'succeeded',
  delegated: 'succeeded',
  partial: 'other',
  needs_review: 'needs_review',
  rejected: 'failed',
  failed: 'failed',
};

const SOURCES: Record<VerdictView['source'], string> = {
  stored: 'The gate stored this verdict.',
  outdated: 'The work has changed since this verdict, so it is to be judged afresh.',
  dry_run: 'A dry run on the files as they are now. Nothing has been stored.',
};

export function Verdict({ page: { verdict, task } }: { page: TaskPage }): JSX.Element {
  if (!verdict) {
    return (
      <Card title="Verdict">
        <p class="quiet">
          {task.verified
            ? `The gate bore the close out, on ${task.rests_on}.`
            : 'No verdict has been stored for this attempt.'}
          {task.open && task.check !== null && ' It has a check, which this page never runs.'}
        </p>
      </Card>
    );
  }
  return (
    <Card title="Verdict" aside={<Badge tone={TONES[verdict.verdict]}>{verdict.verdict}</Badge>}>
      <p class="quiet">
        {SOURCES[verdict.source]}
        {verdict.restsOn && ` It rests on ${verdict.restsOn}.`}
        {verdict.code && (
          <>
            {' '}
            It is about commit <code>{verdict.code.tip.slice(0, 7)}</code>, with{' '}
            {printable(task.changes?.base ?? 'its base')} at <code>{verdict.code.base.slice(0, 7)}</code>.
          </>
        )}
      </p>
      <ul class="reasons">
        {verdict.reasons.map(({ code, message, fix }) => (
          <li key={code + message}>
            <code>{printable(code)}</code> <Text>{message}</Text>
            {fix && <p class="muted">For its worker: {fix}</p>}
          </li>
        ))}
        {verdict.cautions.map(({ code, message }) => (
          <li key={code}>
            <Badge tone="stalled" icon="warning">
              caution
            </Badge>{' '}
            <code>{printable(code)}</code> <Text>{message}</Text>
          </li>
        ))}
      </ul>
      <ol class="runs" aria-label="Runs of the check">
        {verdict.runs.map((run, index) => (
          <Run key={index} run={run} />
        ))}
      </ol>
    </Card>
  );
}

function Run({ run }: { run: VerdictView['runs'][number] }): JSX.Element {
  const { where, command, folder, result, tests, failing_tests, kept, detail } = run;
  const remarks = [
    folder && `in ${printable(folder)}`,
    tests !== undefined && plural(tests, 'test'),
    kept && 'an earlier run',
  ];
  return (
    <li>
      <p class="attempt">
        {capitalised(where)} <code>{printable(command)}</code>
        <span class="muted">{remarks.filter(Boolean).join(' · ')}</span>
        <Badge tone={result === 'passed' ? 'succeeded' : 'failed'}>{result.replace('_', ' ')}</Badge>
      </p>
      {result !== 'passed' && (
        <div class="muted">{lines(failing_tests.length > 0 ? failing_tests : [detail])}</div>
      )}
    </li>
  );
}

export function Evidence({ page: { task, verdict, receipts } }: { page: TaskPage }): JSX.Element {
  const facts = {
    deliverable: task.deliverable_ok ? 'yes' : 'no',
    'pull request': task.pr_url,
    check: task.check && <code>{printable(task.check)}</code>,
    observed: lines(verdict?.observed),
    'only claimed': lines(verdict?.claimed),
    receipts:
      receipts.items.length > 0 &&
      receipts.items.map((receipt) => <Receipt key={receipt.seq} receipt={receipt} />),
  };
  return (
    <Card title="Evidence">
      <FactList facts={facts} />
      <Earlier count={receipts.earlier} noun="receipt" />
    </Card>
  );
}

function Receipt({ receipt }: { receipt: ReceiptView }): JSX.Element {
  const { command, exit_code, tone, duration_ms, output_tail } = receipt;
  return (
    <details class="receipt">
      <summary>
        <code>{printable(command)}</code> <Badge tone={tone}>{`exit ${exit_code}`}</Badge>{' '}
        <span class="muted">{span(duration_ms, Math.ceil)}</span>
      </summary>
      <pre>{printable(output_tail ?? '') || 'It printed nothing.'}</pre>
    </details>
  );
}
