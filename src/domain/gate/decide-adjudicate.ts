import { withDiagnoses } from '../admission/diagnosis.js';
import type { DecisionEnv } from '../decision-env.js';
import type { Draft, EmptyScope, EventOf } from '../ledger/events.js';
import { closeStatusFor } from '../ledger/vocabulary.js';
import { endingOf, kindInEnvelope } from '../state/endings.js';
import { assertAsJudged, type LedgerState, requireTask } from '../state/state.js';
import { evolveBy } from '../tasks/evolve.js';
import { reportsFailure } from '../tasks/phase.js';
import { isVerdictOutdated } from '../tasks/review.js';
import { ofAttempt } from '../tasks/task.js';
import { newCommits } from '../tasks/work.js';
import type { Judgement } from './judge.js';
import { isMergedBranch } from './rules/branch-rules.js';

export type HashedArtifact = EventOf<'verdict'>['artifacts'][number];

const STORED_REASONS = 50;

/** The commits that were judged, and the verdict. One that the ledger has already adds nothing. */
export function decideVerdict(
  state: LedgerState,
  judgement: Judgement,
  artifacts: HashedArtifact[],
  env: DecisionEnv,
): Draft<EventOf<'commits' | 'verdict'>>[] {
  const { verdict, basis, cautions, given } = judgement;
  const { seen, branch, trial } = given.findings;
  const task = assertAsJudged(state, given.findings.task);
  if (judgement.isUndecided) return [];
  const reasons = judgement.reasons.slice(0, STORED_REASONS).map(({ code, message }) => ({ code, message }));
  const earlier = isVerdictOutdated(task, given.findings) ? undefined : task.review;
  const isKnown =
    JSON.stringify([earlier?.verdict, earlier?.reasons, earlier?.cautions, earlier?.trial]) ===
    JSON.stringify([verdict, reasons, cautions, trial]);
  if (isKnown) return [];

  const now = ofAttempt(task, env.now());
  const found = { verdict, basis, reasons, cautions, trial, artifacts, marker_at: seen.marker_at };
  return [...newCommits(task, branch?.work, now.at), { type: 'verdict', ...now, ...found }];
}

/** The verdict and the close that follows from it, together. */
export function decideAdjudicate(
  state: LedgerState,
  judgement: Judgement,
  { artifacts, source }: { artifacts: HashedArtifact[]; source?: EmptyScope },
  env: DecisionEnv,
): Draft[] {
  const judged = decideVerdict(state, judgement, artifacts, env);
  const { verdict } = judgement;
  const { findings } = judgement.given;
  const isMerged = verdict === 'done' && isMergedBranch(findings);
  const status = isMerged ? 'merged' : closeStatusFor(verdict);
  if (judgement.isUndecided || findings.task.closure || !status) return judged;

  const { seen } = findings;
  const task = evolveBy(requireTask(state, findings.task.id), judged);
  const now = ofAttempt(task, env.now());
  // A stored kind would win over the cause.
  const hasCause = endingOf(task, seen)?.cause !== undefined;
  // A worker that says it has failed has made no false claim, so its own kind stands.
  const kind = reportsFailure(seen) ? kindInEnvelope(seen) : 'evidence';
  const close: Draft<EventOf<'close'>> = {
    type: 'close',
    ...now,
    status,
    kind: status === 'failure' && !hasCause ? kind : undefined,
    verified: true,
    seen,
    source: status === 'zero_source' ? source : undefined,
  };
  const settled: Draft[] = isMerged ? [{ type: 'settle', ...now }] : [];
  return [...judged, ...withDiagnoses(state, [close], env), ...settled];
}
