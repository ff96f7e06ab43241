import type { Random } from './random.js';

export const FAULTS = [
  'kill',
  'power cut',
  'short write',
  'full disk',
  'failed sync',
  'dropped pages',
  'I/O error',
  'lock broken wrongly',
] as const;
export type Fault = (typeof FAULTS)[number];

export interface DiskKind {
  /** A failed sync may also drop the pages that it could not write, as on a failing device under Linux. */
  readonly dropsPages?: boolean;
}

/**
 * What can befall a call. In a `pause` before it, or halfway through a `slow write`, other writers run. Neither
 * counts as a fault, but they are how a lock comes to be broken while its holder lives.
 */
export type Mishap = Exclude<Fault, 'lock broken wrongly'> | 'pause' | 'slow write';

const ANYWHERE = ['kill', 'power cut', 'pause'] as const;
const MOSTLY = [...ANYWHERE, 'I/O error'] as const;

export const MISHAPS_AT = {
  open: MOSTLY,
  stat: MOSTLY,
  read: MOSTLY,
  write: [...MOSTLY, 'short write', 'full disk', 'slow write'],
  sync: [...ANYWHERE, 'failed sync', 'dropped pages'],
  close: MOSTLY,
  create: [...MOSTLY, 'full disk'],
  rename: MOSTLY,
  list: MOSTLY,
  remove: MOSTLY,
} as const satisfies Record<string, readonly Mishap[]>;
export type Call = keyof typeof MISHAPS_AT;

const MISHAPS = [...new Set<Mishap>(Object.values(MISHAPS_AT).flat())];

/** Is asked before each I/O call. */
export type Plan = (call: Call) => Mishap | undefined;

export const NO_MISHAPS: Plan = () => undefined;

/**
 * Each history has rates of its own and leaves some mishaps out, since one that is always there hides what the
 * others would do. Writes and syncs are few among the calls, so they are hit harder.
 */
export function randomPlan(random: Random, { dropsPages }: DiskKind): Plan {
  const leftOut = new Set(MISHAPS.filter(() => random.chance(0.25)));
  const rate = random.pick([0.02, 0.06, 0.12]);
  const writeRate = random.pick([0.3, 0.6, 0.9]);
  return (call) => {
    if (!random.chance(call === 'write' || call === 'sync' ? writeRate : rate)) return undefined;
    const mishap = random.pick(MISHAPS_AT[call]);
    if (leftOut.has(mishap)) return undefined;
    return mishap === 'dropped pages' && !dropsPages ? 'failed sync' : mishap;
  };
}
