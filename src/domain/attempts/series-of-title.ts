import type { ThisHost } from '../hosts/hosts.js';
import type { LedgerState } from '../state/state.js';
import { IN_REPO, keyOfTitle } from '../tasks/series.js';
import type { DatedTitle } from '../tasks/task.js';
import { keyByFirstRule } from '../titles/first-title-rule.js';

export interface TitledWork extends DatedTitle {
  readonly repo?: string;
}

/** The series that a title stands for in this ledger. `record`, `run` and `admit` all ask here. */
export function seriesOfTitle(state: LedgerState, work: TitledWork, host: ThisHost): string {
  const key = keyOfTitle(work.title, work.at);
  if (key === '') return key;
  // The first repository keeps the bare keys, so that a second one changes no series.
  const [repo, first] = [work.repo, state.firstRepo].map((path) => path && knownAs(path, host));
  if (repo && first && repo !== first) return `${key}${IN_REPO}${repo}`;
  return unendedFirstSeries(state, work, key) ?? key;
}

/** Hosts that share a ledger keep one repository in different places. */
function knownAs(repo: string, { signsTasks }: ThisHost): string {
  return signsTasks ? repo.slice(repo.lastIndexOf('/') + 1) : repo;
}

/** Work that was failing under the first release's key stays there until it succeeds, or an upgrade would lift its hold. */
function unendedFirstSeries(state: LedgerState, { title, at }: TitledWork, key: string): string | undefined {
  const name = keyByFirstRule(title);
  if (name === key) return undefined;
  const last = state.outcomesOf({ kind: 'series', name }).endings.at(-1);
  if (!last || last.outcome === 'success') return undefined;
  const lastTitle = state.task(last.taskId)?.assignment.title;
  return lastTitle !== undefined && keyOfTitle(lastTitle, at) === key ? name : undefined;
}
