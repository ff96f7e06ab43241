import { masked, secretsIn } from '../domain/secrets.js';
import { forAMoment } from './for-a-moment.js';

const ownSecrets = forAMoment(() => secretsIn(process.env));

/** Masks the secrets of this process's environment, which its workers inherit. */
export function withoutOwnSecrets(text: string): string {
  return masked(text, ownSecrets());
}
