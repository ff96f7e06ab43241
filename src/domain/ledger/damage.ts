import type { Draft, EventOf } from './events.js';

/** A place where the stored ledger is not as it was written. */
export interface Damage {
  /** Names it in a `repair` event. It does not depend on the line number, which an editor can shift. */
  readonly id: string;
  readonly line: number;
  readonly kind: 'unreadable' | 'altered' | 'duplicate' | 'missing' | 'unfinished';
  /** Worded to follow "line N". */
  readonly problem: string;
}

const NAMED_IN_WARNINGS = 5;
/** Keeps a `repair` event far below the limit on a line. */
const NAMED_IN_A_REPAIR = 1000;

export function describeDamage({ line, problem }: Damage): string {
  return `ledger line ${line} ${problem}`;
}

export function damageWarnings(damage: readonly Damage[], program: string): string[] {
  const advice = `see \`${program} doctor\``;
  const named = damage.slice(0, NAMED_IN_WARNINGS).map((entry) => `${describeDamage(entry)}; ${advice}`);
  const more = damage.length - named.length;
  return more > 0 ? [...named, `${more} more ledger lines are damaged; ${advice}`] : named;
}

export function repairDrafts(
  damage: readonly Damage[],
  cause: EventOf<'repair'>['cause'],
  at: string,
): Draft[] {
  const drafts: Draft[] = [];
  for (let start = 0; start < damage.length; start += NAMED_IN_A_REPAIR) {
    const named = damage.slice(start, start + NAMED_IN_A_REPAIR).map(({ id, line }) => ({ id, line }));
    drafts.push({ type: 'repair', at, cause, damage: named });
  }
  return drafts;
}
