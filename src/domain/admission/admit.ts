import { foldName } from '../tasks/series.js';
import { type Breaker, breakersOf, rowIn, type Surroundings } from './breaker.js';
import { isStrike } from './endings.js';
import { type Hold, holdsIn } from './hold.js';
import { keyOf, type Subject, subjectsOf } from './outcome-history.js';
import { fallbacksFor, type Policy, thresholdsFor } from './policy.js';
import type { Dossiers } from './subject-states.js';

/** The work that someone wants to dispatch. */
export interface Applicant {
  readonly agent?: string;
  readonly series?: string;
  readonly title?: string;
}

export interface Admission {
  admitted: boolean;
  series: string | null;
  /** It is let in to find out whether the trouble is over, and the others wait for its end. */
  probe: boolean;
  /** When to ask again. Null if it is admitted. */
  retry_at: string | null;
  /** An agent that the config allows instead, and that would be admitted. */
  fallback_agent: string | null;
  blocks: Hold[];
}

export interface Judges extends Surroundings {
  readonly policy: Policy;
}

export function admit(applicant: Applicant, dossiers: Dossiers, judges: Judges): Admission {
  const breakers = breakersFacing(applicant, dossiers, judges);
  const blocks = holdsIn(breakers, (id) => dossiers.history.task(id));
  const onlyTheAgent = blocks.length > 0 && blocks.every(({ agent }) => agent !== null);
  return {
    admitted: blocks.length === 0,
    series: applicant.series ?? null,
    probe: blocks.length === 0 && breakers.length > 0,
    retry_at:
      blocks
        .map(({ retry_at }) => retry_at)
        .sort()
        .at(-1) ?? null,
    fallback_agent: (onlyTheAgent ? fallbackFor(applicant, dossiers, judges) : undefined) ?? null,
    blocks,
  };
}

/** All that is held, agents first. A series has the thresholds of the agent that tried it last. */
export function allHolds(troubled: Iterable<Subject>, dossiers: Dossiers, judges: Judges): Hold[] {
  const subjects = new Map([...troubled, ...dossiers.busy()].map((subject) => [keyOf(subject), subject]));
  const breakers = [...subjects.values()].flatMap((subject) => {
    if (dossiers.isBlank(subject)) return [];
    const dossier = dossiers.of(subject);
    const last = rowIn(dossier).at(-1);
    return last ? breakersOf(dossier, thresholdsFor(judges.policy, last.agent), judges) : [];
  });
  const place = ({ agent, series, retry_at, rule }: Hold): string =>
    [agent === null, retry_at, rule, foldName(agent ?? series ?? '')].join(' ');
  return holdsIn(breakers, (id) => dossiers.history.task(id)).sort((a, b) => (place(a) < place(b) ? -1 : 1));
}

function breakersFacing({ agent, series }: Applicant, dossiers: Dossiers, judges: Judges): Breaker[] {
  const thresholds = thresholdsFor(judges.policy, agent);
  return subjectsOf(agent, series).flatMap((subject) => breakersOf(dossiers.of(subject), thresholds, judges));
}

/** Never one that has failed this series since it last succeeded, so work cannot bounce between two agents. */
function fallbackFor(
  { agent = '', series, title }: Applicant,
  dossiers: Dossiers,
  judges: Judges,
): string | undefined {
  const row = series === undefined ? [] : rowIn(dossiers.of({ kind: 'series', name: series }));
  const failed = row.flatMap((ending) => (isStrike(ending.outcome) ? foldName(ending.agent ?? '') : []));
  const names = [series, title].flatMap((name) => name ?? []);
  return fallbacksFor(judges.policy, agent, names).find(
    (other) =>
      !failed.includes(foldName(other)) &&
      breakersFacing({ agent: other, series }, dossiers, judges).every(
        ({ retryAtMs }) => retryAtMs === undefined,
      ),
  );
}
