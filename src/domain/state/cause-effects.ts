import type { FailureKind } from '../ledger/vocabulary.js';
import type { Cause } from '../tasks/causes.js';

/** What a failure means to the breakers. */
export interface Effects {
  /** How statistics and stored facts name it. */
  readonly kind: FailureKind;
  /** With `strike`, its kind says for which rule. With `runs`, the agent has shown that it works. */
  readonly agent: 'held' | 'strike' | 'nothing' | 'runs';
  readonly series: 'strike' | 'nothing';
}

// biome-ignore format: a table
export const EFFECTS_OF_CAUSE: Record<Cause, Effects> = {
  usage_limit:   { kind: 'transient', agent: 'held',    series: 'nothing' },
  auth:          { kind: 'infra',     agent: 'held',    series: 'nothing' },
  overload:      { kind: 'transient', agent: 'strike',  series: 'nothing' },
  not_started:   { kind: 'infra',     agent: 'strike',  series: 'strike' },
  setup_failed:  { kind: 'infra',     agent: 'nothing', series: 'nothing' },
  interrupted:   { kind: 'infra',     agent: 'nothing', series: 'nothing' },
  killed:        { kind: 'infra',     agent: 'strike',  series: 'strike' },
  idle:          { kind: 'infra',     agent: 'strike',  series: 'strike' },
  no_answer:     { kind: 'infra',     agent: 'strike',  series: 'strike' },
  denied:        { kind: 'infra',     agent: 'strike',  series: 'strike' },
  timeout:       { kind: 'infra',     agent: 'nothing', series: 'strike' },
  turn_limit:    { kind: 'infra',     agent: 'nothing', series: 'strike' },
  context_limit: { kind: 'infra',     agent: 'nothing', series: 'strike' },
  check_failed:  { kind: 'evidence',  agent: 'runs',    series: 'strike' },
};

/** For a failure that has a kind of its own, or no known cause. */
export const EFFECTS_OF_KIND: Record<FailureKind, Effects> = {
  infra: { kind: 'infra', agent: 'strike', series: 'strike' },
  evidence: { kind: 'evidence', agent: 'strike', series: 'strike' },
  transient: { kind: 'transient', agent: 'strike', series: 'nothing' },
};
