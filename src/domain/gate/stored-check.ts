import { hasStandingVerdict } from '../tasks/phase.js';
import type { CheckFinding, Findings } from './findings.js';

/** How the check went when the stored verdict was reached, unless the work is seen to have changed since. */
export function storedCheck(findings: Findings, command: string): CheckFinding | undefined {
  const { task, seen, branch, artifacts, written } = findings;
  const { verdict } = task;
  if (verdict?.basis !== 'check' || !hasStandingVerdict(task, seen, branch?.work)) return undefined;
  const isRewritten = [...artifacts, ...written].some(
    (file) => file.state === 'present' && Math.floor(file.mtimeMs) > Date.parse(verdict.at),
  );
  if (isRewritten) return undefined;
  const state = verdict.reasons.some(({ code }) => code === 'check_failed') ? 'failed' : 'passed';
  return { command, state, detail: `${state} at ${verdict.at}, and was not run again` };
}
