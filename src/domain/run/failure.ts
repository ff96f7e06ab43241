import type { FailureKind } from '../ledger/events.js';

/** The content of a failure envelope that we write ourselves. */
export interface Envelope {
  readonly reason: string;
  readonly kind?: FailureKind;
  readonly exit_code?: number;
  readonly stderr_tail?: string;
}

const TRANSIENT =
  /rate.?limit|too many requests|overload|resource.?exhausted|usage limit|high demand|\b(429|503|529)\b/i;

/** For an agent client's own error text. In other output these words and numbers could mean anything. */
export function kindOfApiError(text: string): FailureKind | undefined {
  return TRANSIENT.test(text) ? 'transient' : undefined;
}
