import { withDiagnoses } from '../admission/diagnosis.js';
import { endingOf, kindInEnvelope } from '../admission/endings.js';
import { isNewWork } from '../branch/work.js';
import type { DecisionEnv } from '../decision-env.js';
import type { Draft, EmptyScope, EventOf } from '../ledger/events.js';
import { assertAsJudged, type LedgerState, requireTask } from '../ledger/state.js';
import { evolve } from '../tasks/evolve.js';
import { reportsFailure } from '../tasks/phase.js';
import type { Judgement } from './judge.js';
import { isMergedBranch } from './rules/branch-rules.js';
import { closeStatusFor } from './verdicts.js';

export type HashedArtifact = EventOf<'verdict'>['artifacts'][number];

const STORED_REASONS = 50;

/** A verdict that closes nothing, and that the ledger has already, adds nothing. */
export function decideVerdict(
  state: LedgerState,
  judgement: Judgement,
  artifacts: HashedArtifact[],
  env: DecisionEnv,
): Draft<EventOf<'verdict'>>[] {
  const { verdict, basis, given } = judgement;
  const { seen, branch } = given.findings;
  const task = assertAsJudged(state, given.findings.task);
  const reasons = judgement.reasons.slice(0, STORED_REASONS).map(({ code, message }) => ({ code, message }));
  if (judgement.isUndecided) return [];
  const cautions = judgement.cautions.length > 0 ? judgement.cautions : undefined;
  const work = isNewWork(task, branch?.work) ? branch.work : undefined;
  const earlier = task.verdict;
  const isSame =
    JSON.stringify([earlier?.verdict, earlier?.reasons, earlier?.cautions, earlier?.markerAt]) ===
    JSON.stringify([verdict, reasons, cautions, seen.marker_at]);
  if (!closeStatusFor(verdict) && isSame && !earlier?.sentBack) return [];

  const ofAttempt = { at: env.now(), task_id: task.id, attempt: task.attempt };
  const found = { verdict, basis, reasons, cautions, artifacts, work };
  return [{ type: 'verdict', ...ofAttempt, ...found, marker_at: seen.marker_at }];
}

/** The verdict and the close that follows from it, together. */
export function decideAdjudicate(
  state: LedgerState,
  judgement: Judgement,
  { artifacts, source }: { artifacts: HashedArtifact[]; source?: EmptyScope },
  env: DecisionEnv,
): Draft[] {
  const [judged] = decideVerdict(state, judgement, artifacts, env);
  if (!judged) return [];
  const { findings } = judgement.given;
  const { seen } = findings;
  const task = requireTask(state, judged.task_id);
  const isMerged = judged.verdict === 'done' && isMergedBranch(findings);
  const status = isMerged ? 'merged' : closeStatusFor(judged.verdict);
  if (!status) return [judged];
  // A stored kind would win over the cause.
  const hasCause = endingOf(evolve(task, judged), seen)?.cause !== undefined;
  // A worker that says it has failed has made no false claim, so its own kind stands.
  const kind = reportsFailure(seen) ? kindInEnvelope(seen) : 'evidence';
  const close: Draft<EventOf<'close'>> = {
    type: 'close',
    at: judged.at,
    task_id: task.id,
    attempt: task.attempt,
    status,
    kind: status === 'failure' && !hasCause ? kind : undefined,
    verified: true,
    branch_settled: isMerged || undefined,
    seen,
    source: status === 'zero_source' ? source : undefined,
  };
  return [judged, ...withDiagnoses(state, [close], env)];
}
