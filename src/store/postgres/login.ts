import type { EventEmitter } from 'node:events';
import type { Address } from './address.js';
import { Unfit } from './failure.js';

const BOUND_SCRAM = 'SCRAM-SHA-256-PLUS';

/**
 * Holds the server to `require_auth` and `channel_binding=require`, which `pg` does not. Call it before connecting:
 * these listeners then come before those of `pg`, and `refuse` can hang up before a password is sent.
 */
export function guardLogin(
  messages: EventEmitter,
  { loginMethods, channel_binding }: Address,
  isEncrypted: boolean,
  refuse: (error: Unfit) => void,
): void {
  const check = (method: string, isBound = false): void => {
    if (!loginMethods.includes(method))
      refuse(new Unfit(`the server's login method is ${method}, which require_auth rules out`));
    else if (channel_binding === 'require' && !isBound)
      refuse(new Unfit('the server offers no channel binding, and channel_binding is require'));
  };
  // SCRAM counts only at its end, where the server proves that it knows the password too.
  let hasLoggedIn = false;
  const onPassword = (method: string) => (): void => {
    check(method);
    hasLoggedIn = true;
  };
  const onAdmitted = (): void => {
    if (!hasLoggedIn) check('none');
  };
  messages
    .on('authenticationCleartextPassword', onPassword('password'))
    .on('authenticationMD5Password', onPassword('md5'))
    .on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) =>
      check('scram-sha-256', isEncrypted && mechanisms.includes(BOUND_SCRAM)),
    )
    .on('authenticationSASLFinal', () => (hasLoggedIn = true))
    .once('readyForQuery', onAdmitted);
}
