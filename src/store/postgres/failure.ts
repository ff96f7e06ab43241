import { DatabaseError } from 'pg';
import { messageOf, WatcherError } from '../../domain/errors.js';
import { type Address, locationOf } from './address.js';

export const SQLSTATE = {
  uniqueViolation: '23505',
  readOnly: '25006',
  afterFailedStatement: '25P02',
  lockHeldTooLong: '25P03',
  notAuthorized: '28000',
  wrongPassword: '28P01',
  noSuchDatabase: '3D000',
  notSerializable: '40001',
  noRight: '42501',
  noSuchTable: '42P01',
  tooManyConnections: '53300',
  startingOrStopping: '57P03',
} as const;

const REMEDY_FOR: Readonly<Record<string, string>> = {
  [SQLSTATE.readOnly]: 'name the primary server',
  [SQLSTATE.notAuthorized]: "check the user, sslmode and the server's pg_hba.conf",
  [SQLSTATE.wrongPassword]: 'check the user and the password',
  [SQLSTATE.noSuchDatabase]: 'create it, or correct the address',
  [SQLSTATE.noRight]: 'docs/postgres.md lists the rights that are needed',
  [SQLSTATE.tooManyConnections]: 'try again, or raise max_connections',
};

/** The server owed an answer and gave none in time. */
export class Silence extends Error {}

/** The connection broke while a statement was on it, so the statement may have taken effect. */
export class Interruption extends Error {}

/** The server would have us, but not on the terms of the address. */
export class Unfit extends Error {}

export function sqlStateOf(error: unknown): string | undefined {
  return error instanceof DatabaseError ? error.code : undefined;
}

/** Whether the server ended the session, as opposed to refusing one statement. */
export function endsSession(error: unknown): boolean {
  const state = sqlStateOf(error);
  return state === undefined || /^(08|57P)/.test(state) || state === SQLSTATE.lockHeldTooLong;
}

/** A new error, without the old one as its cause: whatever `pg` hangs on that must not reach a log. */
export function unavailable(verb: string, address: Address, error: unknown, remedy?: string): WatcherError {
  if (error instanceof WatcherError) return error;
  const advice = remedy ?? REMEDY_FOR[sqlStateOf(error) ?? ''] ?? 'check the server and the address';
  // A name with several addresses fails with one error for each, and no message of its own.
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return new WatcherError(
    'store_unavailable',
    `cannot ${verb} the ledger ${locationOf(address)}: ${cause}${cause.includes('; ') && !remedy ? '' : `; ${advice}`}`,
  );
}
