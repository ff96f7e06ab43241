import type { CheckCommand, Trial } from '../ledger/events.js';
import { isVerdictOutdated } from '../tasks/review.js';
import type { Findings } from './findings.js';

/** The trial of the stored verdict, unless the commands or the work are seen to have changed since. */
export function storedTrial(findings: Findings, commands: readonly CheckCommand[]): Trial | undefined {
  const { task, artifacts, written, branch } = findings;
  const { review } = task;
  if (!review?.trial || review.trial.finding === 'not_run' || isVerdictOutdated(task, findings))
    return undefined;
  const isRewritten = [...artifacts, ...written].some(
    (file) => file.state === 'present' && Math.floor(file.mtimeMs) > Date.parse(review.at),
  );
  // The run in the worktree saw what was not committed.
  const wasDirty = review.reasons.some(({ code }) => code === 'uncommitted_changes');
  const isTidied = wasDirty && branch?.uncommitted.length === 0;
  const spelt = (list: readonly CheckCommand[]): string =>
    JSON.stringify(list.map(({ command, folder, source }) => [command, folder, source]));
  return isRewritten || isTidied || spelt(review.trial.commands) !== spelt(commands)
    ? undefined
    : review.trial;
}
