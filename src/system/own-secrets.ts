import { writeFileSync } from 'node:fs';
import { LIMITS } from '../domain/limits.js';
import { masked, maskedEvenIfCut, secretsIn } from '../domain/secrets.js';
import { despiteFailure } from './debug.js';
import { readText } from './files/read.js';
import { forAMoment } from './for-a-moment.js';

const ownSecrets = forAMoment(() => secretsIn(process.env));

/** For a message, in which a quote may have been cut in the middle of a secret. */
export function withoutPartsOfOwnSecrets(text: string): string {
  return maskedEvenIfCut(text, ownSecrets());
}

/** For a worker's file that later commands will quote, whose environments may not have these secrets. */
export function maskInPlace(path: string): void {
  despiteFailure(`masking ${path}`, () => {
    const { text } = readText(path, LIMITS.workerFileBytes) ?? {};
    if (text && withoutOwnSecrets(text) !== text) writeFileSync(path, withoutOwnSecrets(text));
  });
}

/** Masks the secrets of this process's environment, which its workers inherit. */
export function withoutOwnSecrets(text: string): string {
  return masked(text, ownSecrets());
}
