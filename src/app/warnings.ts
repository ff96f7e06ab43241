import { type Damage, damageWarnings } from '../domain/ledger/damage.js';
import type { Context } from './context.js';
import { lossesOf, lossWarnings } from './ledger/losses.js';

/** The warnings that go with every report. */
export function warningsOf(context: Context, ledger = context.ledger): string[] {
  const { configWarnings, policyError } = context.workspace;
  return [
    ...(policyError ? [policyError.message] : []),
    ...configWarnings,
    ...context.outbox.warnings,
    ...ledgerWarnings(context, ledger.damage()),
  ];
}

/** The warnings about losses and damage, which may have cost tasks. */
export function ledgerWarnings(
  { workspace, options }: Context,
  damage: readonly Damage[],
  program = options.program,
): string[] {
  return [...lossWarnings(lossesOf(workspace), program), ...damageWarnings(damage, program)];
}
