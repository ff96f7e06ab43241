import type { DecisionEnv } from '../decision-env.js';
import { WatcherError } from '../errors.js';
import type { Draft, EventOf } from '../ledger/events.js';
import type { LedgerState } from '../ledger/state.js';
import { keyOfTitle } from '../tasks/series.js';
import { type Subject, subjectsOf } from './outcome-history.js';
import { lookingAt, SubjectStates } from './subject-states.js';

type Reset = Draft<EventOf<'reset'>>;

/** Clears an agent's or a series' breakers. An unknown name is refused, or a typo would seem to have worked. */
export function decideReset(state: LedgerState, command: Omit<Reset, 'type'>, env: DecisionEnv): Reset[] {
  const { agent, series, at, note } = command;
  const nowMs = Date.parse(at);
  const subjectStates = new SubjectStates(state, lookingAt(env, nowMs), nowMs);
  const isKnown = (subject: Subject): boolean => {
    const { outcomes, open } = subjectStates.of(subject);
    return outcomes.endings.length > 0 || outcomes.reset !== undefined || open.length > 0;
  };
  const asTitle = series === undefined ? [] : subjectsOf(undefined, keyOfTitle(series));
  const subject = [...subjectsOf(agent, series), ...asTitle].find(isKnown);
  if (subject) return [{ type: 'reset', at, [subject.kind]: subject.name, note }];
  throw new WatcherError(
    'bad_input',
    `the breakers know no ${agent ? 'agent' : 'series'} ${JSON.stringify(agent ?? series)}; \`watcher breakers\` lists what is held`,
  );
}
