import * as z from 'zod/mini';

/** The dispatches of one task that the breakers refused on this host, for one reason. */
export interface Refusal {
  task_id: string;
  agent: string | null;
  team: string | null;
  repo: string | null;
  title: string | null;
  /** The breakers that refused it. */
  rules: string[];
  /** What they said the last time. */
  message: string;
  retry_at: string | null;
  times: number;
  first_at: string;
  /** The last time. */
  at: string;
}

const textOrNull = z.nullable(z.string());

export const refusalSchema: z.ZodMiniType<Refusal> = z.object({
  task_id: z.string(),
  agent: textOrNull,
  team: textOrNull,
  repo: textOrNull,
  title: textOrNull,
  rules: z.array(z.string()),
  message: z.string(),
  retry_at: textOrNull,
  times: z.int(),
  first_at: z.iso.datetime(),
  at: z.iso.datetime(),
});

/** Repeats count as one, so that a dispatcher that keeps asking crowds out no other. The latest comes last. */
export function withRepeatsJoined(refusals: readonly Refusal[]): Refusal[] {
  const joined = new Map<string, Refusal>();
  for (const refusal of refusals.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))) {
    const key = JSON.stringify([refusal.task_id, refusal.agent, refusal.rules]);
    const { times, first_at } = joined.get(key) ?? { ...refusal, times: 0 };
    joined.delete(key);
    joined.set(key, { ...refusal, first_at, times: times + refusal.times });
  }
  return [...joined.values()];
}
