import { seriesOfTitle } from '../attempts/series-of-title.js';
import type { DecisionEnv } from '../decision-env.js';
import { WatcherError } from '../errors.js';
import type { Draft, EventOf } from '../ledger/events.js';
import { horizonOf } from '../state/hold-horizon.js';
import { keyOf, type Subject, subjectsOf } from '../state/outcome-history.js';
import type { LedgerState } from '../state/state.js';
import { allHolds } from './admit.js';
import { statesOnDisk } from './subject-states.js';

type Reset = Draft<EventOf<'reset'>>;
/** `repo` is where the command was given, for a series that it names by a title. */
type ResetCommand = Omit<Reset, 'type'> & { repo?: string };

/** Clears an agent's or a series' breakers. An unknown name is refused, or a typo would seem to have worked. */
export function decideReset(state: LedgerState, command: ResetCommand, env: DecisionEnv): Reset[] {
  const { agent, series, at, note, repo } = command;
  const nowMs = Date.parse(at);
  const subjectStates = statesOnDisk(state, env, nowMs);
  const isKnown = (subject: Subject): boolean => {
    const { endings, reset } = state.outcomesOf(subject);
    const isBusy = subjectStates.open.busy().some((busy) => keyOf(busy) === keyOf(subject));
    return endings.length > 0 || reset !== undefined || isBusy;
  };
  const seriesWithTitle = (title: string): Subject[] => {
    const holds = allHolds(state.mayBeHeld(horizonOf(env.policy, Date.parse(env.now()))), subjectStates, env);
    const shownSo = holds.find((hold) => hold.title === title)?.series ?? undefined;
    const keys = [seriesOfTitle(state, { title, at, repo }, env.host), shownSo];
    return keys.flatMap((key) => subjectsOf(undefined, key));
  };
  const subject = [...subjectsOf(agent, series), ...(series ? seriesWithTitle(series) : [])].find(isKnown);
  if (subject) return [{ type: 'reset', at, [subject.kind]: subject.name, note }];
  throw new WatcherError(
    'bad_input',
    `the breakers know no ${agent ? 'agent' : 'series'} ${JSON.stringify(agent ?? series)}; \`watcher breakers\` lists what is held`,
  );
}
