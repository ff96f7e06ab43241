import type { CloseStatus, Verdict } from '../ledger/vocabulary.js';

// What follows from a verdict. It is apart from the gate, so that a command that judges nothing need not load that.

export function isAccepted(verdict: Verdict): boolean {
  return verdict === 'done' || verdict === 'zero_source' || verdict === 'delegated';
}

/** Undefined for one that closes nothing. */
export function closeStatusFor(verdict: Verdict): CloseStatus | undefined {
  if (verdict === 'rejected' || verdict === 'needs_review') return undefined;
  return verdict === 'failed' ? 'failure' : verdict;
}

export function supports(verdict: Verdict, status: CloseStatus): boolean {
  if (status === 'zero_source') return verdict === 'zero_source';
  return verdict === 'done' || verdict === 'zero_source' || (verdict === 'partial' && status === 'partial');
}
