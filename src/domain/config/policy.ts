import { nameKey } from '../input/names.js';
import type { Caps } from './admission.js';
import type { Policy } from './config.js';

export type Thresholds = Omit<Policy['breakers'], 'agents' | keyof Caps>;

/** The agent's own, or with no agent those on all work together. */
export function capsOf({ breakers }: Policy, agent: string | undefined): Caps {
  return agent === undefined ? breakers : (exceptionsFor(breakers, agent) ?? {});
}

function exceptionsFor(
  { agents }: Policy['breakers'],
  agent: string | undefined,
): (typeof agents)[string] | undefined {
  return Object.entries(agents).find(([name]) => agent && nameKey(name) === nameKey(agent))?.[1];
}

export function thresholdsFor({ breakers }: Policy, agent: string | undefined): Thresholds {
  const own = exceptionsFor(breakers, agent);
  if (!own) return breakers;
  return {
    ...breakers,
    ...own,
    agent_infra: { ...breakers.agent_infra, ...own.agent_infra },
    agent_evidence: { ...breakers.agent_evidence, ...own.agent_evidence },
    series_failing: { ...breakers.series_failing, ...own.series_failing },
    series_zero_source: { ...breakers.series_zero_source, ...own.series_zero_source },
  };
}

/** The agents to which the owner allows this work to go instead, in the config's order. */
export function fallbacksFor({ fallbacks }: Policy, agent: string, names: readonly string[]): string[] {
  const covers = (pattern: string): boolean => names.some((name) => matches(nameKey(pattern), nameKey(name)));
  return fallbacks
    .filter(({ from, series }) => nameKey(from) === nameKey(agent) && (series?.some(covers) ?? true))
    .map(({ to }) => to);
}

/** A star stands for any text. */
function matches(pattern: string, name: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return name === pattern;
  let position = first.length;
  for (const part of middle) {
    const found = name.indexOf(part, position);
    if (found === -1) return false;
    position = found + part.length;
  }
  return name.startsWith(first) && name.slice(position).endsWith(last);
}
