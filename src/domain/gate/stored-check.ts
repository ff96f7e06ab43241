import { freshReview } from '../tasks/review.js';
import type { CheckFinding, Findings } from './findings.js';

/** How the check went when the stored verdict was reached, unless the work is seen to have changed since. */
export function storedCheck(findings: Findings, command: string): CheckFinding | undefined {
  const { task, artifacts, written } = findings;
  const review = freshReview(task, findings);
  if (review?.basis !== 'check') return undefined;
  const isRewritten = [...artifacts, ...written].some(
    (file) => file.state === 'present' && Math.floor(file.mtimeMs) > Date.parse(review.at),
  );
  if (isRewritten) return undefined;
  const state = review.reasons.some(({ code }) => code === 'check_failed') ? 'failed' : 'passed';
  return { command, state, detail: `${state} at ${review.at}, and was not run again` };
}
